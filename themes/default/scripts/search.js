// Search and filters over the site's search.js. Their state is the URL's hash, such as #q=refund&state=done.
const form = document.getElementById("search");
const list = document.querySelector("#cards tbody");
const more = document.getElementById("more");
const status = form.querySelector("[role=status]");
const marks = document.getElementById("marks").content;
const FILTERS = ["state", "verdict", "epic", "attention"];
const markOf = (name) => marks.querySelector(`[data-mark=${name}]`).cloneNode(true);
const ROWS = Number(form.dataset.rows);

// Matching by substring needs no word boundaries, which Chinese lacks. NFKC makes full-width letters match too.
const folded = (text) => text.normalize("NFKC").toLowerCase();
const cards = window.proofbookCards ?? [];
const texts = new Map();
function textOf(card) {
  if (!texts.has(card)) texts.set(card, folded([card.id, card.title, ...card.criteria].join("\n")));
  return texts.get(card);
}

function parse(query) {
  const words = [];
  const wanted = FILTERS.filter((name) => form.elements[name].value).map((name) => [name, folded(form.elements[name].value)]);
  for (const token of folded(query).match(/(?:[^\s"]|"[^"]*"?)+/g) ?? []) {
    const word = token.replaceAll('"', "");
    const [, name, value] = word.match(/^(\w+):(.*)/) ?? [];
    if (!FILTERS.includes(name)) words.push(word);
    else if (value) wanted.push([name, value]);
  }
  return { words: words.filter(Boolean), wanted };
}

function add(parent, tag, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

function write(element, text, words) {
  const pattern = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const pieces = pattern ? text.split(new RegExp(`(${pattern})`, "i")) : [text];
  pieces.forEach((piece, index) => (index % 2 ? add(element, "mark") : element).append(piece));
}

function rowOf(card, words) {
  const row = document.createElement("tr");
  const name = add(row, "td");
  const link = Object.assign(add(name, "a"), { href: card.href });
  write(add(link, "b"), card.id, words);
  link.append(" ");
  const title = add(link, "span");
  card.title.split(/`([^`]+)`/).forEach((piece, index) => write(index % 2 ? add(title, "code") : title, piece, words));
  const unseen = words.filter((word) => !folded(`${card.id} ${card.title}`).includes(word));
  const hit = card.criteria.findIndex((criterion) => unseen.some((word) => folded(criterion).includes(word)));
  if (hit >= 0) write(add(name, "span", "aside"), `AC${hit + 1} ${card.criteria[hit]}`, words);
  if (card.earlier) {
    const since = add(name, "span", "since");
    since.append(markOf(card.earlier), " ");
    if (card.held) since.appendChild(markOf("held")).append(card.held);
  }
  add(row, "td").append(form.elements.state.querySelector(`[value=${card.state}]`).textContent);
  add(row, "td", "number").append(card.proven === null ? "" : `${card.proven} / ${card.criteria.length}`);
  const verdict = add(row, "td");
  for (const mark of card.unsealed ? [card.verdict, "unsealed"] : [card.verdict]) {
    verdict.append(markOf(mark), " ");
  }
  return row;
}

function show(limit = ROWS) {
  const { words, wanted } = parse(form.elements.q.value);
  const matches = cards.filter(
    (card) => wanted.every(([name, value]) => folded(card[name]) === value) && words.every((word) => textOf(card).includes(word)),
  );
  const exact = matches.findIndex((card) => words.includes(folded(card.id)));
  if (exact > 0) matches.unshift(...matches.splice(exact, 1));
  list.replaceChildren(...matches.slice(0, limit).map((card) => rowOf(card, words)));
  status.textContent = status.dataset.wording.replace("{n}", matches.length).replace("{all}", cards.length);
  form.querySelector("[type=reset]").hidden = !words.length && !wanted.length;
  more.hidden = matches.length <= limit;
}

function changed() {
  const state = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", `#${String(state) || "cards"}`);
  show();
}

function follow() {
  if (!location.hash.includes("=")) return;
  const state = new URLSearchParams(location.hash.slice(1));
  for (const name of ["q", ...FILTERS]) {
    form.elements[name].value = state.get(name) ?? "";
    form.elements[name].value ||= "";
  }
  show();
  document.getElementById("cards").scrollIntoView();
}

if (cards.length) {
  for (const epic of new Set(cards.map((card) => card.epic))) form.elements.epic.add(new Option(epic, epic));
  form.addEventListener("input", changed);
  form.addEventListener("reset", () => {
    form.elements.q.focus();
    setTimeout(changed);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    list.querySelector("a")?.focus();
  });
  more.addEventListener("click", () => {
    const shown = list.rows.length;
    show(shown + 4 * ROWS);
    list.rows[shown].querySelector("a").focus();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
    event.preventDefault();
    form.elements.q.focus();
  });
  addEventListener("hashchange", follow);
  show();
  follow();
} else {
  // The index did not load, so the page reads as it does without script.
  document.documentElement.classList.remove("script");
}
