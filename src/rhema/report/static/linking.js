// Links an essay's text with its map, feedback and rubric. Pointing highlights, and a click keeps the highlight.

function findLinked(source) {
  const ids = source.dataset.part?.split(" ") ?? [];
  const ranges = [...(source.dataset.ranges ?? "").matchAll(/(\d+)-(\d+)/g)];
  const isLinked = ({ dataset }) =>
    ids.includes(dataset.part) || ranges.some(([, start, end]) => +start <= +dataset.offset && +dataset.offset < +end);
  return [...source.closest(".essay").querySelectorAll(".prose [data-offset], .node")].filter(isLinked);
}

function highlight(target, className) {
  const source = target.closest?.(".essay :is([data-part], [data-ranges])");
  for (const element of document.querySelectorAll(`.essay .${className}`)) element.classList.remove(className);
  const linked = source ? findLinked(source) : [];
  for (const element of linked) element.classList.add(className);
  return linked.filter((element) => element !== source);
}

document.addEventListener("pointerover", (event) => highlight(event.target, "lit"));
document.addEventListener("focusin", (event) => highlight(event.target, "lit"));
document.addEventListener("click", (event) => {
  if (!getSelection().isCollapsed) return; // The reader is selecting words.
  for (const element of highlight(event.target, "chosen").reverse()) element.scrollIntoView({ block: "nearest" });
});
