// Draws a network on a canvas. Nodes and edges are painted on two hidden layers, a batch in each
// frame. Meanwhile the last finished layers are shown moved and scaled, so nothing ever waits.

const NODES_IN_FRAME = 8000;
const EDGES_IN_FRAME = 20000;
const EDGES_IN_PATH = 250;
const SETTLE_MILLISECONDS = 120;
const DEEPEST_ZOOM = 400;
const OUTLINED_RADIUS = 2.5;
const MARGIN = 0.06;
const DIMMED = "#dfe3e8";

class View {
  constructor(canvas) {
    this.canvas = canvas;
    this.layers = {};
    // What is drawn on top of the layers, and called whenever they move.
    this.overlay = () => {};
    new ResizeObserver(() => this.resize()).observe(canvas);
  }

  show(network, paint) {
    Object.assign(this, { network, paint, only: null, layers: {}, width: 0 });
    this.resize();
  }

  // `only` is the one code to bring forward, or null for all.
  recolor(paint, only = null) {
    Object.assign(this, { paint, only });
    this.repaint();
  }

  resize() {
    const { canvas, network } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (!network || !width || !height || (width === this.width && height === this.height)) return;
    const [centre, zoom] = this.width ? [this.centre, this.zoom] : [[0, 0], 1];
    Object.assign(this, { width, height, ratio: Math.min(devicePixelRatio, 2) });
    canvas.width = Math.round(width * this.ratio);
    canvas.height = Math.round(height * this.ratio);
    const margin = 2 * MARGIN * Math.min(width, height);
    this.fitted = Math.min((width - margin) / (network.width || 1e-3), (height - margin) / (network.height || 1e-3));
    this.look(...centre, zoom);
    this.repaint();
    // A canvas is wiped when it is resized, and a page may be printed before the next frame.
    this.compose();
  }

  get zoom() {
    return this.camera.scale / this.fitted;
  }

  // The point of the network that is in the middle of the canvas.
  get centre() {
    const { scale, left, top } = this.camera;
    return [(this.width / 2 - left) / scale, (this.height / 2 - top) / scale];
  }

  get radius() {
    const area = this.fitted * Math.sqrt(Math.max(this.network.width * this.network.height, 0.3));
    const atRest = (0.7 + 0.0095 * area) * (150 / this.network.x.length) ** 0.33;
    return Math.min(Math.max(atRest, 0.55) * this.zoom ** 0.55, 6.5);
  }

  // Where a node is on the canvas.
  place(node) {
    const { scale, left, top } = this.camera;
    return [this.network.x[node] * scale + left, this.network.y[node] * scale + top];
  }

  // Centres a point of the network, as far as the network stays in view.
  look(x, y, zoom) {
    const scale = this.fitted * Math.min(Math.max(zoom, 1), DEEPEST_ZOOM);
    const offset = (centre, extent, side) => {
      const slack = (extent / 2) * Math.min(2 * (1 - this.fitted / scale), 1);
      return side / 2 - scale * Math.min(Math.max(centre, extent / 2 - slack), extent / 2 + slack);
    };
    const { width, height } = this.network;
    this.camera = { scale, left: offset(x, width, this.width), top: offset(y, height, this.height) };
    this.canvas.classList.toggle("zoomed", scale > this.fitted);
    if (this.network.sources.length + this.network.x.length < EDGES_IN_FRAME / 4) return this.repaint();
    // A large network is painted again only once the movement has stopped.
    this.job = null;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.repaint(), SETTLE_MILLISECONDS);
    this.refresh();
  }

  // Zooms about a point of the canvas, and then moves by some pixels.
  move(factor, [x, y] = [this.width / 2, this.height / 2], [right, down] = [0, 0]) {
    const { scale, left, top } = this.camera;
    const zoom = Math.min(Math.max(this.zoom * factor, 1), DEEPEST_ZOOM);
    const centre = (at, offset, side, shift) => (at - offset) / scale + (side / 2 - at - shift) / (zoom * this.fitted);
    this.look(centre(x, left, this.width, right), centre(y, top, this.height, down), zoom);
  }

  // The visible node nearest to a point of the canvas, or null if none is close.
  nodeAt([x, y], reach = this.radius + 8) {
    const { scale, left, top } = this.camera;
    const { network, only, paint } = this;
    let [best, least] = [null, reach ** 2];
    for (let node = 0; node < network.x.length; node++) {
      const distance = (network.x[node] * scale + left - x) ** 2 + (network.y[node] * scale + top - y) ** 2;
      if (distance < least && (only === null || paint.codes[node] === only)) [best, least] = [node, distance];
    }
    return best;
  }

  refresh() {
    this.canvas.ariaBusy = true;
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.job?.next().done) this.job = null;
      this.compose();
      this.canvas.ariaBusy = Boolean(this.job || this.timer);
      if (this.job) this.refresh();
    });
  }

  // Does at once what is left to paint, as printing needs.
  finish() {
    if (this.timer) this.repaint();
    while (this.job && !this.job.next().done);
    if (this.width) this.compose();
  }

  repaint() {
    if (!this.width) return;
    clearTimeout(this.timer);
    this.timer = null;
    this.job = this.paintLayers();
    this.refresh();
  }

  compose() {
    const context = this.canvas.getContext("2d");
    context.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    context.clearRect(0, 0, this.width, this.height);
    for (const layer of [this.layers.edges, this.layers.nodes].filter(Boolean)) {
      const growth = this.camera.scale / layer.camera.scale;
      const left = this.camera.left - layer.camera.left * growth;
      const top = this.camera.top - layer.camera.top * growth;
      context.drawImage(layer.context.canvas, left, top, layer.width * growth, layer.height * growth);
    }
    this.overlay(context);
  }

  newLayer() {
    const { canvas, camera, width, height, ratio } = this;
    const hidden = element("canvas", { width: canvas.width, height: canvas.height });
    const context = hidden.getContext("2d", { willReadFrequently: true });
    context.scale(ratio, ratio);
    return { context, camera, width, height };
  }

  // Tiny dots of a pale colour need an edge to be seen on white.
  shadowed({ context: { canvas } }) {
    const layer = this.newLayer();
    Object.assign(layer.context, { shadowColor: "#1b243066", shadowBlur: 1.2 });
    layer.context.drawImage(canvas, 0, 0, this.width, this.height);
    return layer;
  }

  *paintLayers() {
    const nodes = this.newLayer();
    yield* this.paintNodes(nodes.context);
    this.layers.nodes = this.radius < 1.6 && this.only === null ? this.shadowed(nodes) : nodes;
    if (this.layers.edges?.camera === this.camera) return;
    const edges = this.newLayer();
    yield* this.paintEdges(edges.context);
    this.layers.edges = edges;
  }

  *paintNodes(context) {
    const { network, paint, only, radius } = this;
    const count = network.x.length;
    // A prime stride mixes the order, or the table's last category would cover the others.
    const stride = count % 7919 ? 7919 : 7907;
    const passes = only === null ? [null] : [false, true];
    let drawn = 0;
    for (const chosen of passes) {
      for (let step = 0; step < count; step++) {
        const node = (step * stride) % count;
        const [x, y] = this.place(node);
        if (x < -radius || y < -radius || x > this.width + radius || y > this.height + radius) continue;
        if (chosen !== null && (paint.codes[node] === only) !== chosen) continue;
        const color = chosen === false ? DIMMED : paint.colors[paint.codes[node]];
        dot(context, x, y, chosen ? Math.max(radius, 2) : radius, color);
        if (++drawn % NODES_IN_FRAME === 0) yield* flushed(context);
      }
    }
  }

  *paintEdges(context) {
    const { x, y, sources, targets } = this.network;
    const { scale, left, top } = this.camera;
    const { width, height } = this;
    // The more often the edges would cover each pixel, the paler each is.
    const area = Math.max(this.network.width * this.network.height, 0.1) * scale * this.ratio;
    const opacity = 0.17 * (area / this.network.length) ** 0.75;
    context.strokeStyle = `rgb(160 168 178 / ${Math.min(Math.max(opacity, 0.035), 0.55)})`;
    context.lineWidth = 1 / this.ratio;
    let [drawn, work] = [0, 0];
    for (let edge = 0; edge < sources.length; edge++) {
      const x1 = x[sources[edge]] * scale + left, y1 = y[sources[edge]] * scale + top;
      const x2 = x[targets[edge]] * scale + left, y2 = y[targets[edge]] * scale + top;
      if (Math.max(x1, x2) < 0 || Math.max(y1, y2) < 0 || Math.min(x1, x2) > width || Math.min(y1, y2) > height) continue;
      const length = Math.abs(x1 - x2) + Math.abs(y1 - y2);
      // So short an edge lies wholly under its two nodes.
      if (length < 1.5) continue;
      context.moveTo(x1, y1);
      context.lineTo(x2, y2);
      work += 1 + Math.min(length, width) / 25;
      if (++drawn % EDGES_IN_PATH) continue;
      context.stroke();
      context.beginPath();
      if (work > EDGES_IN_FRAME) {
        work = 0;
        yield* flushed(context);
      }
    }
    context.stroke();
  }
}

// A browser puts drawing off until the pixels are read, which would pile it into one long frame.
function* flushed(context) {
  context.getImageData(0, 0, 1, 1);
  yield;
}

function dot(context, x, y, radius, color, outline = "#fff") {
  context.fillStyle = color;
  if (radius < 1.2) return context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
  if (radius < OUTLINED_RADIUS) return;
  context.strokeStyle = outline;
  context.lineWidth = radius / 6;
  context.stroke();
}
