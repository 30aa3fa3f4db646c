// The networks and their columns, unpacked from the page.

const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// Text only ever enters the page through here, as text.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function swatch(background) {
  const made = element("i");
  made.style.background = background;
  return made;
}

const whole = (count) => count.toLocaleString("en");
const rounded = (value, digits) => String(Number(value.toPrecision(digits))).replace(/^-/, "−");

function unpack([type, text]) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new ARRAYS[type](bytes.buffer);
}

// Points lie within 0 to 1, with y downwards as on a canvas. Each edge is listed once.
function unpackNetwork(packed) {
  const [points, counts, targets] = [packed.points, packed.counts, packed.targets].map(unpack);
  const [x, y] = [0, 1].map((axis) => Float32Array.from(counts, (_, node) => points[2 * node + axis] / 65535));
  const [width, height] = [x, y].map((values) => values.reduce((a, b) => Math.max(a, b), 0));
  const sources = new Uint32Array(targets.length);
  let start = 0;
  counts.forEach((count, node) => sources.fill(node, start, (start += count)));
  const { edges, length, pieces } = packed;
  const cast = data.casts[packed.cast];
  return { x, y: y.map((up) => height - up), width, height, sources, targets, cast, edges, length, pieces };
}

const networks = data.networks.map(unpackNetwork);

function neighbours({ sources, targets }, node) {
  const found = [];
  for (let edge = 0; edge < sources.length; edge++) {
    if (sources[edge] === node) found.push(targets[edge]);
    else if (targets[edge] === node) found.push(sources[edge]);
  }
  return found;
}

// A painting gives each node a code, and each code a colour. Code 0 is for a missing value.
function painting(cast, column) {
  if (!column) return { codes: new Uint8Array(cast.count), colors: data.plain };
  return (column.painting ??= column.names ? paintCategories(column) : paintNumbers(column));
}

function paintCategories(column) {
  const codes = unpack(column.codes);
  const names = ["(none)", ...column.names];
  const sizes = new Uint32Array(names.length);
  for (const code of codes) sizes[code]++;
  const colors = [data.grey, ...column.colors];
  return { column, codes, colors, names, sizes, text: (node) => names[codes[node]] };
}

function paintNumbers(column) {
  const values = unpack(column.values);
  const scaled = column.logarithmic ? Math.log : Number;
  const [low, high] = [scaled(column.low), scaled(column.high)];
  const level = (value) => Math.min(Math.max((scaled(value) - low) / (high - low) || 0, 0), 1);
  const code = (value) => (Number.isFinite(value) ? 1 + Math.round(level(value) * (data.ramp.length - 1)) : 0);
  return {
    column,
    codes: Uint8Array.from(values, code),
    colors: [data.grey, ...data.ramp],
    text: (node) => (Number.isNaN(values[node]) ? "(none)" : rounded(values[node], 6)),
  };
}

// The items of a legend. `entry` makes the content of one category's item.
function legendItems({ column, colors, names, sizes }, most, entry) {
  if (!column) return [];
  const title = element("li", { className: "title" }, column.title, column.logarithmic ? " (log scale)" : "");
  if (!names) {
    const [below, above] = column.clipped;
    const ends = [(below ? "≤ " : "") + rounded(column.low, 3), (above ? "≥ " : "") + rounded(column.high, 3)];
    const labels = element("div", {}, ...ends.map((end) => element("span", {}, end)));
    const ramp = swatch(`linear-gradient(to right, ${data.ramp})`);
    return [title, element("li", { className: "ramp" }, ramp, labels)];
  }
  const used = [...names.keys()].filter((code) => sizes[code]);
  const largest = used.sort((a, b) => sizes[b] - sizes[a]).slice(0, most);
  const items = largest
    .sort((a, b) => (a || Infinity) - (b || Infinity))
    .map((code) => element("li", {}, entry(code, swatch(colors[code]), element("span", {}, names[code]))));
  const more = used.length > most ? [element("li", {}, `and ${whole(used.length - most)} smaller`)] : [];
  return [title, ...items, ...more];
}
