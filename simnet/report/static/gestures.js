// Turns the mouse, fingers and keys into moves of a view, and into points to look at.

const SCROLL_MILLISECONDS = 250;
const DRAG_PIXELS = 4;
const KEY_MOVES = {
  "+": [1.5],
  "=": [1.5],
  "-": [1 / 1.5],
  0: [0],
  ArrowLeft: [1, undefined, [60, 0]],
  ArrowRight: [1, undefined, [-60, 0]],
  ArrowUp: [1, undefined, [0, 60]],
  ArrowDown: [1, undefined, [0, -60]],
};

function attachGestures(view, { hover, choose, enter }) {
  const { canvas } = view;
  const pressed = new Map();
  const at = (event) => [event.offsetX, event.offsetY];
  let [travelled, scrolled] = [0, -Infinity];

  const grip = () => {
    const [first, second = first] = pressed.values();
    const centre = [(first[0] + second[0]) / 2, (first[1] + second[1]) / 2];
    return { centre, spread: Math.hypot(first[0] - second[0], first[1] - second[1]) || 1 };
  };

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    travelled = pressed.size ? Infinity : 0;
    pressed.set(event.pointerId, at(event));
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!pressed.has(event.pointerId)) return hover(at(event));
    const before = grip();
    pressed.set(event.pointerId, at(event));
    const after = grip();
    const shift = [after.centre[0] - before.centre[0], after.centre[1] - before.centre[1]];
    travelled += Math.hypot(...shift);
    view.move(after.spread / before.spread, before.centre, shift);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && travelled < DRAG_PIXELS) choose(at(event));
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => hover(null));
  canvas.addEventListener("dblclick", (event) => view.move(2, at(event)));

  // A reader who is scrolling through the page should not be caught by the picture.
  addEventListener("wheel", (event) => event.defaultPrevented || (scrolled = event.timeStamp), { passive: true });
  canvas.addEventListener("wheel", (event) => {
    const passing = event.timeStamp - scrolled < SCROLL_MILLISECONDS || (event.deltaY > 0 && view.zoom <= 1);
    if (passing && !event.ctrlKey) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 4 : 1);
    view.move(Math.exp(-Math.min(Math.max(pixels, -300), 300) / 350), at(event));
  }, { passive: false });

  canvas.addEventListener("keydown", (event) => {
    if (event.key === "Escape") choose(null);
    if (event.key === "Enter") enter();
    if (!Object.hasOwn(KEY_MOVES, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    view.move(...KEY_MOVES[event.key]);
  });
}
