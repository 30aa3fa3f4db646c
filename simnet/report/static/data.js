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
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

// Rounds to some significant digits, but never before the decimal point, and never up to 1.
function rounded(value, digits) {
  const large = Math.abs(value) >= 10 ** digits && Math.abs(value) < 1e21;
  const shown = large ? Math.round(value) : Number(value.toPrecision(digits));
  return shown === 1 && value < 1 - 1e-12 ? `>0.${"9".repeat(digits)}` : String(shown).replace(/^-/, "−");
}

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
  const [weights, degrees] = [packed.weights, packed.degrees].map(unpack);
  const cast = data.casts[packed.cast];
  return { ...packed, x, y: y.map((up) => height - up), width, height, sources, targets, weights, degrees, cast };
}

const networks = data.networks.map(unpackNetwork);

// A node's neighbours with their similarities, the most similar first.
function neighbours({ sources, targets, weights }, node) {
  const found = [];
  for (let edge = 0; edge < sources.length; edge++) {
    if (sources[edge] === node) found.push({ node: targets[edge], weight: weights[edge] });
    else if (targets[edge] === node) found.push({ node: sources[edge], weight: weights[edge] });
  }
  return found.sort((a, b) => b.weight - a.weight);
}

// Of numbers that follow one another, only the first is given.
const unpackRun = (run, length) => (Array.isArray(run) ? unpack(run) : Array.from({ length }, (_, at) => run + at));
// A row without an id goes by its number.
const namesOf = (cast) => (cast.ids ??= Array.from(unpackRun(cast.numbers, cast.count), (number) => `Row ${number}`));
const keysOf = (cast) => (cast.unpackedKeys ??= unpackRun(cast.keys, cast.count));
const cellsOf = (column) => (column.cells ??= unpack(column.codes ?? column.values));

function cellText(column, node) {
  const cell = cellsOf(column)[node];
  if (column.names ? !cell : Number.isNaN(cell)) return `(${column.grey})`;
  return column.names ? column.names[cell - 1] : rounded(cell, column.digits);
}

// A painting gives each node a code, and each code a colour. Code 0 is for a missing value.
function painting(cast, column) {
  if (!column) return { codes: new Uint8Array(cast.count), colors: data.plain };
  return (column.painting ??= column.names ? paintCategories(column) : paintNumbers(column));
}

function paintCategories(column) {
  const codes = cellsOf(column);
  const names = [`(${column.grey})`, ...column.names];
  const sizes = new Uint32Array(names.length);
  for (const code of codes) sizes[code]++;
  const colors = [data.grey, ...column.colors];
  return { column, codes, colors, names, sizes };
}

function paintNumbers(column) {
  const values = cellsOf(column);
  const scaled = column.logarithmic ? Math.log : Number;
  const [low, high] = [scaled(column.low), scaled(column.high)];
  const level = (value) => Math.min(Math.max((scaled(value) - low) / (high - low) || 0, 0), 1);
  const code = (value) => (Number.isFinite(value) ? 1 + Math.round(level(value) * (data.ramp.length - 1)) : 0);
  return { column, codes: Uint8Array.from(values, code), colors: [data.grey, ...data.ramp] };
}

// The items of a legend. `entry` makes the content of one category's item.
function legendItems({ column, codes, colors, names, sizes }, most, entry) {
  if (!column) return [];
  const title = element("li", { className: "title" }, column.title, column.logarithmic ? " (log scale)" : "");
  if (!names) {
    const labels = element("div", {}, ...column.ends.map((end) => element("span", {}, end.replace(/(^| )-/, "$1−"))));
    const ramp = swatch(`linear-gradient(to right, ${data.ramp})`);
    const grey = codes.includes(0) ? [element("li", {}, swatch(data.grey), `(${column.grey})`)] : [];
    return [title, element("li", { className: "ramp" }, ramp, labels), ...grey];
  }
  const item = (code) => element("li", {}, entry(code, swatch(colors[code]), element("span", {}, names[code])));
  const used = [...names.keys()].filter((code) => code && sizes[code]);
  const largest = used.sort((a, b) => sizes[b] - sizes[a]).slice(0, most).sort((a, b) => a - b);
  const more = used.length > most ? [element("li", {}, `and ${whole(used.length - most)} smaller`)] : [];
  return [title, ...largest.map(item), ...more, ...(sizes[0] ? [item(0)] : [])];
}
