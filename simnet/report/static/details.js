// The panel beside the large picture: the chosen row's values, and its neighbours.

const NOUN = byId("explore").dataset.noun;
const MOST_NEIGHBOURS = 200;

// `visit` is called with a neighbour that the reader chooses.
function details({ network, paint }, focus, visit) {
  if (!focus) return [element("p", { className: "note" }, `Choose a ${NOUN} in the picture, or find one by name, to see its values and its neighbours here.`)];
  const { node, around } = focus;
  const { cast, degrees } = network;
  const names = namesOf(cast);
  const color = (one) => swatch(paint.colors[paint.codes[one]]);
  const neighbour = ({ node: other, weight }) => {
    const content = [color(other), element("span", {}, names[other]), element("small", {}, rounded(weight, 3))];
    return element("li", {}, element("button", { type: "button", onclick: () => visit(other) }, ...content));
  };
  const listed = around.slice(0, MOST_NEIGHBOURS);
  const count = (listed.length < degrees[node] ? `${whole(listed.length)} of its ` : "") + counted(degrees[node], "neighbour");
  return [
    element("header", {}, element("h3", {}, color(node), names[node]), ...whereabouts(cast, node)),
    element("h4", {}, "Values"),
    element("dl", { tabIndex: 0, ariaLabel: "Values" }, ...values(cast, node, paint.column)),
    element("h4", {}, element("span", {}, count), element("span", {}, listed.length ? "similarity" : "")),
    element("ol", { ariaLabel: "Neighbours" }, ...listed.map(neighbour)),
  ];
}

// Says how to find a row that has only a number.
function whereabouts(cast, node) {
  if (!("keys" in cast)) return [];
  const id = keysOf(cast)[node];
  const place = cast.file ? `of ${cast.file}, as a spreadsheet numbers it` : "of the table, counted from 1";
  return [element("p", { className: "note" }, `${place}; id ${id} in Python and in graph files`)];
}

// What colours the picture comes first, and what was computed last.
function values({ columns, omitted }, node, shown) {
  const place = (column) => (column === shown ? 0 : ["Statistics", "Other scales"].includes(column.heading) ? 2 : 1);
  const line = (column) => element("div", {}, element("dt", {}, column.title), element("dd", {}, cellText(column, node)));
  const more = omitted ? [element("div", { className: "note" }, `${whole(omitted)} more are left out, for size`)] : [];
  return [...[...columns].sort((a, b) => place(a) - place(b)).map(line), ...more];
}
