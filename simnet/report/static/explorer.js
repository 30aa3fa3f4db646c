// The large picture: its menus, its legend, and the row that is chosen or pointed at.

const MOST_IN_LEGEND = 300;

class Explorer {
  constructor() {
    this.view = new View(byId("canvas"));
    this.view.overlay = (context) => this.spotlight(context);
    const nodeAt = (point) => point && this.view.nodeAt(point);
    attachGestures(this.view, {
      hover: (point) => this.attend(nodeAt(point), this.pinned),
      choose: (point) => this.attend(null, nodeAt(point)),
      enter: () => {
        this.attend(null, this.view.nodeAt([this.view.width / 2, this.view.height / 2], Infinity));
        byId("details").focus();
      },
    });
    byId("network").onchange = ({ target }) => this.open(Number(target.value));
    byId("color").onchange = ({ target }) => this.recolor(Number(target.value));
    byId("find").oninput = () => this.find(0);
    byId("find").onkeydown = ({ key, shiftKey }) => key === "Enter" && this.find(shiftKey ? -1 : 1);
    byId("zoom-in").onclick = () => this.view.move(2);
    byId("zoom-out").onclick = () => this.view.move(0.5);
    byId("zoom-reset").onclick = () => this.view.move(0);
  }

  // Without a `column`, the nodes keep their colours if the network has the same ones.
  open(index, column) {
    const network = networks[index];
    const { cast, sources, edges, pieces, outliers } = network;
    if (cast !== this.cast) {
      Object.assign(this, { cast, pinned: null, column: 0 });
      this.listColumns();
      byId("find").value = byId("matches").textContent = "";
      byId("find").placeholder = cast.count ? `such as ${namesOf(cast)[0]}` : "";
    }
    this.index = index;
    byId("drawn").textContent = [
      `${counted(cast.count, NOUN)} and ${counted(edges, "edge")}${this.sampled ? ", of a sample of the table" : ""}.`,
      sources.length < edges ? `Each ${NOUN}’s strongest are drawn: ${whole(sources.length)} in all.` : "",
      pieces > 1 ? `The network has ${whole(pieces)} separate pieces, and the distances between them mean nothing.` : "",
      outliers ? `Drawn nearer than the layout has them: ${counted(outliers, `outlying ${NOUN}`)}.` : "",
    ].join(" ");
    this.view.show(network, painting(cast));
    this.focus = null;
    this.recolor(column ?? this.column);
    this.attend(null, this.pinned);
  }

  get sampled() {
    return "sampled" in byId("explore").dataset && this.cast === data.casts[0];
  }

  // Sets the menus to what is drawn, and notes that for a reader who leaves and comes back.
  remember() {
    const { index, column } = this;
    byId("network").value = index;
    byId("color").value = column;
    history.replaceState({ index, column }, "");
  }

  listColumns() {
    const { columns, omitted } = this.cast;
    const menus = new Map(columns.map(({ heading }) => [heading, element("optgroup", { label: heading })]));
    columns.forEach(({ heading, title }, value) => menus.get(heading).append(element("option", { value }, title)));
    const note = omitted ? [element("option", { disabled: true }, `${whole(omitted)} more are left out, for size`)] : [];
    byId("color").replaceChildren(...menus.values(), ...note);
  }

  recolor(column) {
    this.column = column;
    this.remember();
    const paint = painting(this.cast, this.cast.columns[column]);
    const dimmed = element("li", { hidden: true }, swatch(DIMMED), "(all others)");
    const entry = (code, ...content) => {
      const size = element("small", {}, whole(paint.sizes[code]));
      const button = element("button", { type: "button", title: paint.names[code], ariaPressed: false }, ...content, size);
      button.onclick = () => {
        const only = this.view.only === code ? null : code;
        for (const other of byId("legend").querySelectorAll("button")) other.ariaPressed = other === button && only !== null;
        dimmed.hidden = only === null;
        this.view.recolor(paint, only);
      };
      return button;
    };
    byId("legend").replaceChildren(...legendItems(paint, MOST_IN_LEGEND, entry), dimmed);
    this.view.recolor(paint);
    this.describe();
  }

  // Goes to the row of this name, or else to those whose names contain the text, `step` at a time.
  find(step) {
    const typed = byId("find").value.trim();
    const folded = (text) => text.toLowerCase().replace(/\s+/g, " ");
    const names = (this.cast.folded ??= namesOf(this.cast).map(folded));
    const wanted = folded(typed);
    const number = wanted.match(/^(?:row ?)?([\d,]+)$/)?.[1].replaceAll(",", "");
    const matching = (test) => [...names.keys()].filter((node) => test(names[node]));
    let found = matching((name) => name === wanted);
    if (!found.length && number) found = matching((name) => name === number || name === `row ${number}`);
    const id = "keys" in this.cast && wanted.match(/^id ?(\d+)$/)?.[1];
    if (id) found = [keysOf(this.cast).indexOf(Number(id))].filter((node) => node >= 0);
    // Row 29 is not a likeness of row 296.
    if (!found.length && wanted && !(number && "keys" in this.cast)) found = matching((name) => name.includes(wanted));
    this.match = step && found.length ? (this.match + step + found.length) % found.length : 0;
    const none = `No ${NOUN} matches “${typed}”${this.sampled ? " in this sample" : ""}.`;
    const several = `Match ${whole(this.match + 1)} of ${whole(found.length)}. Enter goes to the next.`;
    byId("matches").textContent = !wanted || found.length === 1 ? "" : found.length ? several : none;
    byId("find").ariaInvalid = Boolean(wanted) && !found.length;
    if (!found.length) return this.attend(null, null);
    this.visit(found[this.match]);
    if (step && found.length === 1) byId("details").focus();
  }

  // Comes as close to a row as keeps all its neighbours in view.
  visit(node) {
    const { network, fitted, width, height } = this.view;
    const nodes = [node, ...neighbours(network, node).map((other) => other.node)];
    const [across, down] = [network.x, network.y].map((axis) => {
      const places = nodes.map((one) => axis[one]).sort((a, b) => a - b);
      const length = Math.max(places.at(-1) - places[0], 0.5 / Math.sqrt(axis.length));
      return { middle: (places[0] + places.at(-1)) / 2, length };
    });
    this.view.look(across.middle, down.middle, (0.7 * Math.min(width / across.length, height / down.length)) / fitted);
    this.attend(null, node);
  }

  // A row under the pointer is shown until one is chosen.
  attend(hovered, pinned) {
    const node = pinned ?? hovered;
    const same = node === (this.focus?.node ?? null) && pinned === this.pinned;
    this.pinned = pinned;
    this.view.canvas.classList.toggle("pointing", hovered !== null);
    if (same) return;
    this.focus = node === null ? null : { node, around: neighbours(this.view.network, node) };
    this.describe();
    this.view.refresh();
  }

  describe() {
    const visit = (node) => {
      this.visit(node);
      byId("details").focus({ preventScroll: true });
    };
    byId("details").replaceChildren(...details(this.view, this.focus, visit));
  }

  spotlight(context) {
    if (!this.focus) return;
    const { view } = this;
    const [node, around] = [this.focus.node, this.focus.around.map((other) => other.node)];
    const [x, y] = view.place(node);
    const color = (one) => view.paint.colors[view.paint.codes[one]];
    const radius = Math.max(view.radius, 3);
    // Only a chosen row dims the rest; under a moving pointer that would flicker.
    context.fillStyle = "#ffffff80";
    if (this.pinned !== null) context.fillRect(0, 0, view.width, view.height);
    context.beginPath();
    for (const other of around) {
      context.moveTo(x, y);
      context.lineTo(...view.place(other));
    }
    context.strokeStyle = "#1b243099";
    context.lineWidth = 1;
    context.stroke();
    for (const other of around) dot(context, ...view.place(other), radius, color(other), "#1b2430");
    dot(context, x, y, radius + 3, color(node), "#1b2430");
  }
}
