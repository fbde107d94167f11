// The splitters. What the reader chose is remembered; what is applied shrinks to fit the window.
const KEY = "proofbook-columns";
const MIDDLE = 360, SIDE = 200, STEP = 16, LONG_STEP = 64;
const USUAL = { left: 300, right: 360 };
const panes = { left: document.getElementById("tasks"), right: document.getElementById("inspector"), top: document.getElementById("overview") };
const splitters = [...document.querySelectorAll(".splitter")];
const style = document.documentElement.style;
const chosen = {};
try {
  for (const [name, size] of Object.entries(JSON.parse(localStorage.getItem(KEY)))) if (Number.isFinite(size)) chosen[name] = size;
} catch {
  // Nothing is stored yet, or storage is forbidden.
}

const inRow = (name) => splitters.some((splitter) => splitter.dataset.size === name && splitter.offsetParent);
const measure = (name) => (!inRow(name) ? 0 : name === "top" ? panes.top.offsetHeight : panes[name].offsetWidth);
const room = () => document.documentElement.clientWidth - MIDDLE - 2;
const limits = (name) => (name === "top" ? [0, panes.top.scrollHeight] : [SIDE, Math.max(SIDE, room() - measure(name === "left" ? "right" : "left"))]);

function apply() {
  const sides = ["left", "right"].filter(inRow);
  const spare = (name) => Math.max(0, (chosen[name] ?? USUAL[name]) - SIDE);
  const scale = Math.min(1, Math.max(0, room() - sides.length * SIDE) / (sides.reduce((sum, name) => sum + spare(name), 0) || 1));
  for (const name of sides) style.setProperty(`--${name}`, `${Math.floor(SIDE + spare(name) * scale)}px`);
  style.setProperty("--top", "top" in chosen ? `${chosen.top}px` : "");
  for (const splitter of splitters) {
    const [least, most] = limits(splitter.dataset.size);
    Object.assign(splitter, { ariaValueMin: least, ariaValueMax: most, ariaValueNow: measure(splitter.dataset.size) });
  }
}

function resize(name, size) {
  const [least, most] = limits(name);
  if (size === undefined) delete chosen[name];
  else chosen[name] = Math.round(Math.min(most, Math.max(least, size)));
  apply();
  try {
    localStorage.setItem(KEY, JSON.stringify(chosen));
  } catch {
    // The sizes then last for this page only.
  }
}

for (const splitter of splitters) {
  const name = splitter.dataset.size;
  const [axis, keys] = name === "top" ? ["clientY", { ArrowUp: -1, ArrowDown: 1 }] : ["clientX", { ArrowLeft: -1, ArrowRight: 1 }];
  const sign = name === "right" ? -1 : 1;
  let grip;
  splitter.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    splitter.focus();
    splitter.setPointerCapture(event.pointerId);
    grip = measure(name) - sign * event[axis];
  });
  splitter.addEventListener("pointermove", (event) => splitter.hasPointerCapture(event.pointerId) && resize(name, grip + sign * event[axis]));
  splitter.addEventListener("dblclick", () => resize(name));
  splitter.addEventListener("keydown", (event) => {
    if (!(event.key in keys)) return;
    event.preventDefault();
    resize(name, measure(name) + sign * keys[event.key] * (event.shiftKey ? LONG_STEP : STEP));
  });
}
addEventListener("resize", apply);
apply();

// The inspector, where it floats
const columns = document.querySelector(".columns");
const opener = document.getElementById("show-inspector"), closer = document.getElementById("hide-inspector");
function inspect(open) {
  opener.setAttribute("aria-expanded", columns.classList.toggle("inspecting", open));
  (open ? closer : opener).focus();
}
opener.addEventListener("click", () => inspect(true));
closer.addEventListener("click", () => inspect(false));
addEventListener("keydown", ({ key }) => key === "Escape" && columns.matches(".inspecting") && inspect(false));
