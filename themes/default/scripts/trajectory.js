// The trajectory view. Its state lives in the hash: rollout, step, tab, and the filters.
const columns = document.querySelector(".columns");
const [tasks, middle, timeline, inspected] = ["tasks", "middle", "timeline", "inspected"].map((id) => document.getElementById(id));
const links = [...(tasks?.querySelectorAll("[data-id]") ?? [])];
const filters = [...(tasks?.querySelectorAll("[name]") ?? [])];
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const state = () => new URLSearchParams(location.hash.slice(1));
let rollout = timeline.querySelector(".timeline")?.dataset.rollout;
let loaded = new Map();

function remember(changes, method = "replaceState") {
  const next = state();
  for (const [name, value] of Object.entries(changes)) value ? next.set(name, value) : next.delete(name);
  history[method](null, "", `#${next}`);
}

// A script element is the only way to load anything from file://.
function load(name) {
  const cache = loaded;
  if (!cache.has(name)) {
    const script = element("script", { src: `trace-pages/${rollout}/${name}` });
    cache.set(name, new Promise((resolve) => {
      script.onload = script.onerror = () => {
        script.remove();
        if (script.html === undefined) cache.delete(name);
        resolve(script.html === undefined ? null : element("template", { innerHTML: script.html }).content);
      };
    }));
    document.head.append(script);
  }
  return cache.get(name);
}

// Gives `use` a file's content, unless the reader has moved on. A failure shows in `place`, with a way to try again.
async function fill(place, name, use) {
  const cache = loaded;
  const content = await load(name);
  if (cache !== loaded) return false;
  if (content) {
    use(content);
  } else {
    const retry = element("button", { type: "button", textContent: columns.dataset.retry, onclick: () => fill(place, name, use) });
    place.replaceChildren(element("span", { className: "gap", role: "alert", textContent: `${columns.dataset.failed} ` }));
    place.firstChild.append(retry);
  }
  return Boolean(content);
}

const bodyIn = (content, step) => content.querySelector(`[data-step="${step.dataset.step}"]`).cloneNode(true);

async function openStep(step) {
  const body = step.querySelector("[data-waiting]");
  if (!body) return;
  body.replaceChildren(element("span", { className: "muted small", textContent: columns.dataset.loading }));
  await fill(body, `steps-${step.dataset.part}.js`, (content) => {
    body.replaceChildren(...bodyIn(content, step).children);
    delete body.dataset.waiting;
  });
}

function listMore(link) {
  const place = link.parentElement;
  return fill(place, `heads-${link.dataset.heads}.js`, (content) => {
    place.replaceWith(content);
    watchEnd();
  });
}

// More steps are listed as the reader nears the end.
const end = new IntersectionObserver((seen) => seen.forEach(({ isIntersecting, target }) => isIntersecting && listMore(target)), { root: middle, rootMargin: "600px" });
function watchEnd() {
  end.disconnect();
  for (const link of timeline.querySelectorAll("[data-heads]")) end.observe(link);
}

function lengthen(button) {
  const field = button.closest(".field"), step = button.closest(".step");
  const place = [...(step ?? inspected).querySelectorAll(".field")].indexOf(field);
  fill(button.parentElement, button.dataset.more, (content) => {
    const longer = (step ? bodyIn(content, step) : content.querySelector(".tabs")).querySelectorAll(".field")[place].cloneNode(true);
    const scrolled = field.firstElementChild.scrollTop;
    field.replaceWith(longer);
    longer.firstElementChild.scrollTop = scrolled;
    longer.firstElementChild.focus({ preventScroll: true });
  });
}

async function followStep(place) {
  const find = () => timeline.querySelector(`[data-step="${place}"]`);
  for (let link; !find() && (link = timeline.querySelector("[data-heads]")); ) if (!(await listMore(link))) return;
  const step = find();
  if (!step) return;
  step.open = true;
  await openStep(step);
  middle.scrollTop = step.offsetTop - 8;
}

const showTab = () => inspected.firstElementChild?.dispatchEvent(new CustomEvent("tab", { detail: state().get("tab") }));

async function select(link) {
  tasks.querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "true");
  link.scrollIntoView({ block: "nearest" });
  [rollout, loaded] = [link.dataset.id, new Map()];
  timeline.replaceChildren(element("p", { className: "invitation", textContent: columns.dataset.loading }));
  inspected.replaceChildren();
  await fill(timeline, "heads-1.js", (content) => {
    timeline.replaceChildren(content.querySelector(".timeline"));
    inspected.replaceChildren(content.querySelector(".tabs"));
    showTab();
    watchEnd();
  });
}

function filter() {
  const { q, ...exact } = Object.fromEntries(filters.map((control) => [control.name, control.value]));
  const words = q.toLowerCase().split(/\s+/), tests = Object.entries(exact).filter(([, value]) => value);
  const groups = new Set();
  let shown = 0;
  for (const link of links) {
    link.words ??= [link.parentElement.firstElementChild.textContent, link.dataset.model, link.querySelector("small")?.textContent].join(" ").toLowerCase();
    const matches = tests.every(([name, value]) => link.dataset[name] === value) && words.every((word) => link.words.includes(word));
    link.hidden = !matches;
    if (matches) groups.add(link.parentElement);
    shown += matches;
  }
  for (const group of tasks.querySelectorAll(".task-group")) group.hidden = !groups.has(group);
  const tally = document.getElementById("tally");
  tally.textContent = tally.dataset.wording.replace("{shown}", shown.toLocaleString("en")).replace("{all}", links.length.toLocaleString("en"));
}

async function follow() {
  const now = state();
  if (tasks) {
    for (const control of filters) control.value = now.get(control.name) ?? "";
    filter();
    const link = links.find((each) => each.dataset.id === now.get("rollout"));
    columns.classList.toggle("reading", Boolean(link));
    if (link && link.dataset.id !== rollout) await select(link);
  }
  showTab();
  if (Number(now.get("step"))) await followStep(Number(now.get("step")));
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-id], [data-heads], [data-more], #show-tasks, .step > summary");
  if (!target || (target.href && (event.ctrlKey || event.metaKey || event.shiftKey))) return;
  if (target.matches("summary")) return remember({ step: !target.parentElement.open && target.parentElement.dataset.step });
  event.preventDefault();
  if (target.dataset.heads) return listMore(target);
  if (target.dataset.more) return lengthen(target);
  remember({ rollout: target.dataset.id, step: "" }, "pushState");
  follow();
});
timeline.addEventListener("toggle", ({ target }) => target.matches(".step[open]") && openStep(target), true);
inspected.addEventListener("tabbed", ({ detail }) => remember({ tab: detail }));
tasks?.addEventListener("input", ({ target }) => {
  remember({ [target.name]: target.value });
  filter();
});
addEventListener("hashchange", () => location.hash !== "#content" && follow());
watchEnd();
follow();
