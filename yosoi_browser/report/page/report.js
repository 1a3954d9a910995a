// The heat map: one tab stop, arrow keys inside it, and a dialog of evidence for each cell.
// Whatever came from a crawled page is set as text, never as markup.
const LAYERS = ["skeleton", "semantic", "identity", "ax", "network", "endpoint"];
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const { labels, pairs } = JSON.parse(document.getElementById("data").textContent);
const heatMap = document.getElementById("heat-map");
const dialog = document.getElementById("evidence");

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function layerRow(name, similarity) {
  const layer = similarity[name];
  const scores = ["jaccard", "weighted", "containment", "threshold"];
  const [vote, colour] = similarity.abstained.includes(name) ? ["abstain", ""]
    : layer.passed ? ["pass", "fresh"] : ["veto", "stale"];
  const features = (list = []) =>
    element("td", "", ...list.map((feature) => element("div", "", element("code", "", feature))));
  return element(
    "tr", "",
    element("th", "", name),
    ...scores.map((score) => element("td", "", layer ? layer[score].toFixed(2) : "–")),
    element("td", "", element("span", `pill ${colour}`, vote)),
    features(layer?.only_left),
    features(layer?.only_right),
  );
}

function verdict({ degenerate, same_shape, vetoed }) {
  if (degenerate) return "Not the same shape: a page has too little structure to compare.";
  if (same_shape) return "The same shape: every layer that voted reached its threshold.";
  return `Not the same shape: vetoed by ${vetoed.join(", ")}.`;
}

heatMap?.addEventListener("click", (event) => {
  const pair = event.target.dataset.pair;
  if (!pair) return;
  const names = pair.split(",").map((index) => labels[index]);
  document.getElementById("evidence-title").textContent = names.join(" and ");
  document.getElementById("evidence-verdict").textContent = verdict(pairs[pair]);
  dialog.querySelector("tbody").replaceChildren(...LAYERS.map((name) => layerRow(name, pairs[pair])));
  dialog.showModal();
});

heatMap?.addEventListener("focusin", (event) => {
  heatMap.querySelector("[tabindex='0']").tabIndex = -1;
  event.target.tabIndex = 0;
});

heatMap?.addEventListener("keydown", (event) => {
  if (!(event.key in STEPS)) return;
  event.preventDefault();
  const [down, right] = STEPS[event.key];
  const cell = event.target.closest("td");
  const row = heatMap.rows[cell.parentElement.rowIndex + down];
  row?.cells[cell.cellIndex + right]?.querySelector("button")?.focus();
});

// Each chosen slot replaces or adds one part of the `extract` command.
const correction = document.getElementById("correction");
const command = document.getElementById("command");

document.getElementById("fields")?.addEventListener("change", () => {
  const parts = JSON.parse(command.dataset.parts);
  const chosen = document.querySelectorAll("#fields :checked[data-place]");
  for (const { dataset } of chosen) parts[dataset.place] = dataset.text;
  command.textContent = parts.filter(Boolean).join(" ");
  correction.hidden = !chosen.length;
});

correction?.querySelector("button").addEventListener("click", () => {
  getSelection().selectAllChildren(command);
  navigator.clipboard?.writeText(command.textContent);
});
