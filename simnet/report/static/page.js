// Brings the page to life.

const MOST_IN_GALLERY_LEGEND = 30;
const explorer = new Explorer();
const views = [explorer.view];
const options = [];

for (const gallery of document.querySelectorAll(".gallery")) {
  const legends = new Map();
  for (const figure of gallery.querySelectorAll("figure")) {
    const [index, column] = [figure.dataset.network, figure.dataset.column].map(Number);
    const { cast } = networks[index];
    const paint = painting(cast, cast.columns[column]);
    views.push(new View(figure.querySelector("canvas")));
    views.at(-1).show(networks[index], paint);
    figure.querySelector("a").onclick = () => explorer.open(index, column);
    const methods = [...figure.querySelectorAll("code")].map((code) => code.textContent);
    if (figure.querySelector(".choice")) options[index] = [figure.querySelector("b").textContent, ...methods].join(" · ");
    const items = legendItems(paint, MOST_IN_GALLERY_LEGEND, (_, ...content) => element("span", {}, ...content));
    legends.set(figure, { items, key: JSON.stringify([paint.column?.title, paint.names]) });
  }
  const figures = [...legends.keys()].map((figure) => networks[figure.dataset.network]);
  // Flat layouts get low pictures.
  const tallest = Math.max(...figures.map(({ width, height }) => height / (width || 1)), 0.4);
  gallery.style.setProperty("--shape", 1 / Math.min(tallest + 0.1, 1));
  gallery.querySelector(".panels + .note").hidden = figures.every(({ sources, edges }) => sources.length === edges);
  // Panels share one legend only if their colours mean the same.
  const distinct = new Map([...legends.values()].map(({ key, items }) => [key, items]));
  if (distinct.size === 1) gallery.querySelector(".legend").append(...[...distinct.values()][0]);
  else for (const [figure, { items }] of legends) figure.append(element("ul", { className: "legend" }, ...items));
}
byId("network").append(...networks.map((_, value) => element("option", { value }, options[value] ?? "This network")));
byId("network").parentElement.hidden = networks.length === 1;

// The page may have been written anew since the reader was last here.
const { index, column } = history.state ?? {};
if (networks[index]?.cast.columns[column]) explorer.open(index, column);
else explorer.open(0);
for (const event of ["pageshow", "hashchange"]) addEventListener(event, () => explorer.remember());

addEventListener("beforeprint", () => {
  for (const view of views) view.finish();
  for (const folded of document.querySelectorAll("details")) folded.open = true;
});

for (const link of document.querySelectorAll("[data-row]")) {
  link.onclick = () => {
    explorer.open(0);
    explorer.visit(Number(link.dataset.row));
  };
}

byId("unfold")?.addEventListener("click", ({ target }) => {
  target.ariaExpanded = !document.querySelector(".ranking").classList.toggle("folded");
  [target.textContent, target.dataset.other] = [target.dataset.other, target.textContent];
});

for (const button of document.querySelectorAll("[data-copy]")) {
  button.onclick = async () => {
    const text = button.closest(".copyable").querySelector(".copied");
    try {
      await navigator.clipboard.writeText(text.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(text);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
}
