// The workflow view shows one node at a time. Its state lives in the hash: node and tab.
const holder = document.querySelector(".node-panels");
const panelOf = (place) => document.getElementById(`node-${place}`);

function show(place, tab) {
  const panel = panelOf(place);
  if (!panel) return;
  for (const each of holder.children) each.hidden = each !== panel;
  for (const link of document.querySelectorAll("[data-node]")) link.ariaCurrent = link.dataset.node === place ? "true" : null;
  for (const drawing of document.querySelectorAll(".iteration")) {
    const { iteration } = panel.dataset;
    drawing.classList.toggle("drawn", iteration ? drawing.dataset.iteration === iteration : drawing.matches(".latest"));
  }
  panel.querySelector(":scope > .tabs")?.dispatchEvent(new CustomEvent("tab", { detail: tab }));
  holder.dataset.shown = place;
  const box = document.querySelector(".graph [aria-current]")?.getBoundingClientRect(), frame = document.querySelector(".canvas .scroll");
  const around = frame.getBoundingClientRect();
  if (box && (box.left < around.left || box.right > around.right)) frame.scrollLeft += box.left + box.width / 2 - around.left - around.width / 2;
}

function follow() {
  const state = new URLSearchParams(location.hash.slice(1).replace("node-", "node="));
  show(panelOf(state.get("node")) ? state.get("node") : holder.dataset.first, state.get("tab"));
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-node]");
  if (!link) return;
  event.preventDefault();
  history.replaceState(null, "", `#node=${link.dataset.node}`);
  follow();
  // Beside the graph the panel stays in sight by itself; on a narrow screen it is above it.
  if (getComputedStyle(holder).position === "static") holder.scrollIntoView();
  else if (!link.closest(".graph")) document.querySelector(".graph [aria-current]")?.scrollIntoView({ block: "nearest" });
}, true);
holder.addEventListener("tabbed", ({ target, detail }) => {
  if (target.parentElement.matches(".node-panel")) history.replaceState(null, "", `#node=${holder.dataset.shown}&tab=${detail}`);
});
addEventListener("hashchange", follow);
follow();
