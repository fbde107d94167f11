// Shows one panel of a set. Other scripts send `tab` to choose one, and hear `tabbed` when the reader does.
function choose(tabs, wanted) {
  const panels = [...tabs.querySelectorAll(":scope > [data-panel]")];
  const name = panels.some((panel) => panel.dataset.panel === wanted) ? wanted : tabs.dataset.first;
  for (const panel of panels) panel.hidden = panel.dataset.panel !== name;
  for (const button of tabs.firstElementChild.children) button.setAttribute("aria-pressed", button.dataset.tab === name);
}
for (const tabs of document.querySelectorAll(".tabs")) choose(tabs);
document.addEventListener("tab", ({ target, detail }) => choose(target, detail), true);
document.addEventListener("click", ({ target }) => {
  const name = target.closest("[data-tab]")?.dataset.tab;
  if (!name) return;
  choose(target.closest(".tabs"), name);
  target.closest(".tabs").dispatchEvent(new CustomEvent("tabbed", { detail: name, bubbles: true }));
});
