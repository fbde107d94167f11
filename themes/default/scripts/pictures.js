// Each picture is embedded once. This copies it to its other citations, and adds the comparer and the zoom.
function copyOf(picture) {
  const copy = picture.cloneNode();
  copy.removeAttribute("id");
  return copy;
}

for (const link of document.querySelectorAll("a.again")) {
  link.replaceWith(Object.assign(copyOf(document.querySelector(link.hash)), { alt: link.dataset.alt }));
}

// Before and after
function addComparer(pair) {
  const pictures = [...pair.querySelectorAll("img")];
  if (pictures.length < 2) return;
  pair.prepend(document.getElementById("comparer").content.cloneNode(true));
  // Both are drawn at one scale from the top left corner, so that equal pixels meet.
  const widths = pictures.map((picture) => Number(picture.getAttribute("width")));
  const widest = Math.max(...widths);
  const scaled = (side) => {
    const copy = copyOf(pictures[side]);
    copy.style.width = `${(100 * widths[side]) / widest}%`;
    return copy;
  };
  const layers = pair.querySelector(".layers");
  for (const side of [0, 1]) layers.appendChild(document.createElement("div")).append(scaled(side));
  layers.before(Object.assign(scaled(1), { className: "ghost", alt: "" }));
  pair.style.setProperty("--natural", `${widest}px`);
  pair.querySelector("input").addEventListener("input", ({ target }) => pair.style.setProperty("--split", `${target.value}%`));

  const buttons = [...pair.querySelectorAll(".views button")];
  const show = (view) => {
    pair.dataset.view = view;
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === view);
  };
  for (const button of buttons) {
    // An anchor for each view lets a link lead to it.
    button.id = `${pair.id}-${button.value}`;
    button.addEventListener("click", () => {
      show(button.value);
      history.replaceState(null, "", `#${button.id}`);
    });
  }
  const linked = () => buttons.find((button) => location.hash === `#${button.id}`)?.value;
  addEventListener("hashchange", () => show(linked() ?? pair.dataset.view));
  show(linked() ?? "sides");
}
document.querySelectorAll(".pair").forEach(addComparer);

// Zoom
const zoom = document.getElementById("zoom");
const sizeSwitch = zoom.querySelector("[value=size]");
const showActualSize = (actual) => sizeSwitch.setAttribute("aria-pressed", zoom.classList.toggle("actual", actual));
sizeSwitch.addEventListener("click", () => showActualSize(!zoom.classList.contains("actual")));
zoom.addEventListener("click", ({ target }) => target.matches("[value=close], .zoom-view") && zoom.close());
for (const picture of document.querySelectorAll(":is(.single, .pair) > figure > img")) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "enlarge", title: zoom.ariaLabel });
  picture.replaceWith(button);
  button.append(picture);
  button.addEventListener("click", () => {
    zoom.querySelector("span").textContent = picture.alt;
    zoom.querySelector(".zoom-view").replaceChildren(copyOf(picture));
    showActualSize(false);
    zoom.showModal();
  });
}
