// Draws each card's figure once it is near the window, and again when a control changes.

const packed = Uint8Array.from(atob(document.getElementById("payload").textContent), (c) => c.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
const { config, height, figures } = await new Response(unpacked).json();

const ERRORS_ONLY = 1; // Vega warns of each empty layer, such as bands with one seed
const learners = [...document.querySelectorAll("#learners label")];
const cards = [...document.querySelectorAll(".card")];
const nearby = new Set();
const views = new Map();
const references = new Map();

const isLog = (channel) => document.getElementById(`log-${channel}`).checked;

function rowsOf(columns, hidden) {
  const names = Object.keys(columns);
  return columns[names[0]]
    .map((_, index) => Object.fromEntries(names.map((name) => [name, columns[name][index]])))
    .filter((row) => !hidden.has(row.label));
}

function specOf(card) {
  const { layout, linear, data } = figures[card.dataset.figure];
  const hidden = new Set(learners.filter((row) => !row.control.checked).map((row) => row.dataset.label));
  const spec = structuredClone({ height, config, ...layout });
  for (const channel of Object.keys(linear)) {
    if (!isLog(channel)) spec.encoding[channel] = linear[channel];
  }
  spec.params.push({ name: "log_y", value: isLog("y") });
  const menu = spec.params.find((param) => param.name === "reference");
  if (menu?.bind.options.includes(references.get(card))) menu.value = references.get(card);
  spec.datasets = Object.fromEntries(
    Object.entries(data).map(([name, columns]) => [name, rowsOf(columns, hidden)]),
  );
  return { ...spec, width: card.clientWidth, autosize: { type: "fit-x", contains: "padding" } };
}

async function draw(card) {
  card.dataset.state = "drawing";
  views.get(card)?.finalize();
  const chart = card.querySelector(".chart");
  chart.style.minHeight = `${chart.querySelector("svg") ? chart.clientHeight : 0}px`;
  const spec = specOf(card);
  const { view } = await vegaEmbed(chart, spec, {
    mode: "vega-lite",
    renderer: "svg",
    actions: false,
    logLevel: ERRORS_ONLY,
    // The list of learners beside the page is the legend of every chart but those of assets.
    patch: (compiled) => ("assets" in spec.datasets ? compiled : { ...compiled, legends: [] }),
  });
  chart.style.minHeight = "";
  view.addEventListener("pointerover", (_, item) => focusOn(item?.datum?.label, [card]));
  view.addEventListener("pointerout", () => focusOn("", [card]));
  if (spec.params.some((param) => param.name === "reference")) {
    view.addSignalListener("reference", (_, label) => references.set(card, label));
  }
  views.set(card, view);
  if (card.dataset.state === "drawing") card.dataset.state = "drawn";
}

// One chart at a time, with a pause for the browser between them.
let busy = false;
async function drawNearby() {
  if (busy) return;
  busy = true;
  for (let card; (card = cards.find((c) => nearby.has(c) && !c.dataset.state)); ) {
    await draw(card).catch((error) => {
      card.querySelector(".chart").textContent = `This chart could not be drawn: ${error.message}`;
      console.error(error);
    });
    await new Promise((resume) => setTimeout(resume));
  }
  busy = false;
}

function redraw(changed = cards) {
  for (const card of changed) delete card.dataset.state;
  drawNearby();
}

function focusOn(label = "", among = nearby) {
  for (const row of learners) row.classList.toggle("focus", row.dataset.label === label);
  for (const card of among) views.get(card)?.signal("focus", label).runAsync();
}

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) nearby[isIntersecting ? "add" : "delete"](target);
    drawNearby();
  },
  { rootMargin: "400px" },
);

for (const card of cards) {
  observer.observe(card);
  card.querySelector(".variant")?.addEventListener("change", ({ target }) => {
    card.dataset.figure = card.querySelector("figcaption").textContent = target.value;
    redraw([card]);
  });
}
for (const row of learners) {
  row.addEventListener("pointerenter", () => focusOn(row.control.checked ? row.dataset.label : ""));
  row.addEventListener("pointerleave", () => focusOn("", cards));
}
for (const button of document.querySelectorAll("button[data-first]")) {
  button.addEventListener("click", () => {
    learners.forEach((row, place) => (row.control.checked = place < Number(button.dataset.first)));
    redraw();
  });
}
document.querySelector("aside").addEventListener("change", () => redraw());
let resizing;
window.addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(redraw, 200);
});
