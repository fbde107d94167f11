const root = document.documentElement;

// Light and dark
const schemeSwitch = document.getElementById("scheme");
const isDark = () => (root.dataset.scheme ? root.dataset.scheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
schemeSwitch?.setAttribute("aria-pressed", isDark());
schemeSwitch?.addEventListener("click", () => {
  root.dataset.scheme = isDark() ? "light" : "dark";
  schemeSwitch.setAttribute("aria-pressed", isDark());
  try {
    localStorage.setItem("proofbook-scheme", root.dataset.scheme);
  } catch {
    // The choice then lasts for this page only.
  }
});

// Copy buttons
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Pages served over plain http have no clipboard API.
    const field = document.body.appendChild(Object.assign(document.createElement("textarea"), { value: text, className: "unseen" }));
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    return copied;
  }
}
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const label = button.lastElementChild;
  label.dataset.rest ??= label.textContent;
  label.textContent = (await copy(button.dataset.copy)) ? document.body.dataset.copied : document.body.dataset.notCopied;
  button.focus();
  setTimeout(() => (label.textContent = label.dataset.rest), 2000);
});

// A button that opens many folds
document.addEventListener("click", ({ target }) => {
  if (target.dataset.unfold) for (const fold of document.querySelectorAll(target.dataset.unfold)) fold.open = true;
});

// A link opens the folds round its target, and those of a criterion
function reveal(hash) {
  let target;
  try {
    target = document.getElementById(decodeURIComponent(hash.slice(1)));
  } catch {
    return;
  }
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  for (const fold of target?.querySelectorAll(":scope:is(article) details") ?? []) fold.open = true;
  target?.scrollIntoView();
}
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("DOMContentLoaded", () => reveal(location.hash));
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link && !event.defaultPrevented && link.hash === location.hash) reveal(link.hash);
});

// The reader's own time, on hover
document.addEventListener("mouseover", ({ target }) => {
  if (target.matches("time[datetime*='+']")) target.title ||= new Date(target.dateTime).toLocaleString(root.lang, { timeZoneName: "short" });
});

// Printing opens the folds, also in browsers where the style sheet cannot
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const fold of folded) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of folded) fold.open = false;
});
