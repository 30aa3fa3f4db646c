// The large picture: its menus, its legend, and the row that is pointed at.

const MOST_IN_LEGEND = 300;

class Explorer {
  constructor() {
    this.view = new View(byId("canvas"));
    this.view.overlay = (context) => this.spotlight(context);
    const nodeAt = (point) => point && this.view.nodeAt(point);
    attachGestures(this.view, {
      hover: (point) => this.attend(nodeAt(point), this.pinned),
      choose: (point) => this.attend(null, nodeAt(point)),
    });
    byId("network").onchange = ({ target }) => this.open(Number(target.value));
    byId("color").onchange = () => this.recolor();
    byId("find").oninput = ({ target }) => this.find(target);
    byId("zoom-in").onclick = () => this.view.move(2);
    byId("zoom-out").onclick = () => this.view.move(0.5);
    byId("zoom-reset").onclick = () => this.view.move(0);
  }

  open(index) {
    const network = networks[index];
    const { cast, sources, edges, pieces } = network;
    if (cast !== this.cast) {
      Object.assign(this, { cast, pinned: null });
      this.listColumns();
    }
    byId("network").value = index;
    byId("drawn").textContent = [
      `${whole(cast.count)} rows and ${whole(edges)} edges.`,
      sources.length < edges ? `Each row’s strongest are drawn: ${whole(sources.length)} in all.` : "",
      pieces > 1 ? `The network has ${whole(pieces)} separate pieces, and the distances between them mean nothing.` : "",
    ].join(" ");
    this.view.show(network, painting(cast));
    this.focus = null;
    this.recolor();
    this.attend(null, this.pinned);
  }

  listColumns() {
    const { columns, omitted } = this.cast;
    const menus = new Map(columns.map(({ heading }) => [heading, element("optgroup", { label: heading })]));
    columns.forEach(({ heading, title }, value) => menus.get(heading).append(element("option", { value }, title)));
    const note = omitted ? [element("option", { disabled: true }, `${whole(omitted)} more are left out, for size`)] : [];
    byId("color").replaceChildren(...menus.values(), ...note);
  }

  recolor() {
    const paint = painting(this.cast, this.cast.columns[byId("color").value]);
    const entry = (code, ...content) => {
      const size = element("small", {}, whole(paint.sizes[code]));
      const button = element("button", { type: "button", title: paint.names[code], ariaPressed: false }, ...content, size);
      button.onclick = () => {
        const only = this.view.only === code ? null : code;
        for (const other of byId("legend").querySelectorAll("button")) other.ariaPressed = other === button && only !== null;
        this.view.recolor(paint, only);
      };
      return button;
    };
    byId("legend").replaceChildren(...legendItems(paint, MOST_IN_LEGEND, entry));
    this.view.recolor(paint);
    this.describe();
  }

  name(node) {
    return this.cast.ids ? this.cast.ids[node] : String(node);
  }

  // Goes to the row with this id, or else to the first whose id contains the text.
  find(input) {
    const wanted = input.value.trim().toLowerCase();
    const names = (this.cast.folded ??= Array.from(this.view.network.x, (_, node) => this.name(node).toLowerCase()));
    let node = wanted ? names.indexOf(wanted) : -1;
    if (wanted && node < 0) node = names.findIndex((name) => name.includes(wanted));
    input.ariaInvalid = Boolean(wanted) && node < 0;
    if (node < 0) this.attend(null, null);
    else this.visit(node);
  }

  // Comes close enough to tell a row's neighbours apart.
  visit(node) {
    const { network, fitted, width, height } = this.view;
    const { x, y } = network;
    const lengths = neighbours(network, node).map((other) => Math.hypot(x[other] - x[node], y[other] - y[node]));
    const typical = lengths.sort((a, b) => a - b)[lengths.length >> 1] ?? 1 / Math.sqrt(x.length);
    this.view.look(x[node], y[node], Math.min(width, height) / (6 * typical * fitted));
    this.attend(null, node);
  }

  // A row under the pointer takes the place of the one that was chosen, until the pointer leaves.
  attend(hovered, pinned) {
    const node = hovered ?? pinned;
    const same = node === (this.focus?.node ?? null) && pinned === this.pinned;
    this.pinned = pinned;
    this.view.canvas.classList.toggle("pointing", hovered !== null);
    if (same) return;
    this.focus = node === null ? null : { node, around: neighbours(this.view.network, node) };
    this.describe();
    this.view.refresh();
  }

  describe() {
    byId("tooltip").hidden = !this.focus;
    if (!this.focus) return;
    const { node, around } = this.focus;
    const { network, paint } = this.view;
    const line = (name, ...value) => element("div", {}, element("span", {}, name), ...value);
    const columns = [...new Set([this.cast.columns[0], paint.column])].filter(Boolean);
    const lines = columns.map((column) => {
      const { colors, codes, text } = painting(this.cast, column);
      return line(column.title, swatch(colors[codes[node]]), text(node));
    });
    const count = line(network.sources.length < network.edges ? "neighbours drawn" : "neighbours", whole(around.length));
    const name = element("b", {}, this.cast.ids ? this.name(node) : `Row ${node}`);
    byId("tooltip").replaceChildren(name, ...lines, count);
  }

  spotlight(context) {
    if (!this.focus) return;
    const { view } = this;
    const { node, around } = this.focus;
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
    this.placeTooltip(x, y);
  }

  placeTooltip(x, y) {
    const { style, offsetWidth, offsetHeight } = byId("tooltip");
    const { width, height } = this.view;
    const beside = (at, size, side) => Math.max(at + 24 + size < side ? at + 20 : at - 20 - size, 4);
    style.left = `${beside(x, offsetWidth, width)}px`;
    style.top = `${beside(y, offsetHeight, height)}px`;
    style.visibility = x < 0 || y < 0 || x > width || y > height ? "hidden" : "";
  }
}
