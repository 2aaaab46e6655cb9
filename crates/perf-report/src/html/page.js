const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const search = document.querySelector("input[type=search]");
const boxes = all("nav input[type=checkbox]");
const cards = all("article").map((element) => ({
  element,
  name: element.querySelector("svg").ariaLabel,
  text: all("h2, p", element).map((part) => part.textContent).join(" ").toLowerCase(),
  rows: all("li", element).map((row) => ({ row, commit: row.querySelector("code").title.toLowerCase() })),
}));

// The address is #WORDS, and then &hide=STANDING for each box that is off, or &plot=NAME.
let plot = null;

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function readAddress() {
  const [words, ...options] = location.hash.slice(1).split(/&(?=hide=|plot=)/).map(decoded);
  search.value = words;
  boxes.forEach((box) => (box.checked = !options.includes(`hide=${box.value}`)));
  plot = options.find((option) => option.startsWith("plot="))?.slice(5) ?? null;
  filter();
}

// What is typed in one go is one step for Back.
let isTyping = false;

function writeAddress(event) {
  const hidden = boxes.filter((box) => !box.checked).map((box) => `&hide=${box.value}`);
  const address = `#${encodeURIComponent(search.value)}${hidden.join("")}`;
  const isTyped = event.target === search;
  history[isTyping && isTyped ? "replaceState" : "pushState"](null, "", address);
  [isTyping, plot] = [isTyped, null];
  filter();
}

// Either may be the start of the other, as a store may have short ids and a reader long ones.
function namesCommit(word, commit) {
  const starts = (long, short, least) => short.length >= least && long.startsWith(short);
  return word === commit || starts(commit, word, 4) || starts(word, commit, 7);
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const standings = boxes.filter((box) => box.checked).map((box) => box.value);
  const shown = [];
  for (const { element, name, text, rows } of cards) {
    const named = rows.filter(({ commit }) => words.some((word) => namesCommit(word, commit)));
    const isMet = (word) => text.includes(word) || named.some(({ commit }) => namesCommit(word, commit));
    const matches = plot === null ? words.every(isMet) : name === plot;
    element.hidden = !matches || !standings.includes(element.dataset.standing);
    rows.forEach((it) => (it.row.hidden = named.length > 0 && !named.includes(it)));
    for (const earlier of all("details", element)) {
      earlier.open = named.length > 0;
      earlier.querySelector("summary").hidden = earlier.open;
    }
    const worsening = Math.max(-Number.MAX_VALUE, ...named.map(({ row }) => Number(row.dataset.worsening)));
    if (!element.hidden) shown.push({ element, worsening });
  }
  const ordered = shown.sort((a, b) => b.worsening - a.worsening).map(({ element }) => element);
  const present = all("article:not([hidden])");
  if (ordered.some((element, index) => element !== present[index])) {
    document.querySelector("main").append(...ordered);
  }
  document.querySelector("nav output").textContent = `${shown.length} of ${cards.length} shown`;
  scrollTo(0, 0);
}

document.querySelector("nav").addEventListener("input", writeAddress);
search.addEventListener("change", () => (isTyping = false));
addEventListener("hashchange", () => {
  isTyping = false;
  readAddress();
});
readAddress();

// The dot follows the pointer or the arrow keys, and the line below the plot says where it is.
for (const { element, name } of cards) {
  element.querySelector("h2 a").href = `#&plot=${encodeURIComponent(name)}`;
  const [svg, readOut, dot] = ["svg", "output", "circle"].map((part) => element.querySelector(part));
  const points = () => [...svg.querySelector("polyline").points];
  let current = null;
  const show = (index) => {
    const places = points();
    current = index === null ? null : Math.max(0, Math.min(index, places.length - 1));
    const { x, y } = places.at(current ?? -1);
    dot.setAttribute("cx", x);
    dot.setAttribute("cy", y);
    const [commit, value] = [svg.dataset.commits, svg.dataset.values].map((list) => list.split(" ")[current]);
    const amount = `${value} ${svg.dataset.unit}`.trim();
    readOut.textContent = current === null ? "" : `${amount} at ${commit} (run ${current + 1} of ${places.length})`;
  };
  const point = (event) => {
    const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const distances = points().map((place) => Math.abs(place.x - x));
    show(distances.reduce((best, distance, index) => (distance < distances[best] ? index : best), 0));
  };
  svg.addEventListener("pointerdown", point);
  svg.addEventListener("pointermove", point);
  // A finger leaves as soon as it has tapped.
  svg.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && show(null));
  svg.addEventListener("focus", () => show(current ?? Infinity));
  svg.addEventListener("blur", () => show(null));
  svg.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity }[event.key];
    if (step === undefined || event.altKey) return;
    event.preventDefault();
    show((current ?? points().length - 1) + step);
  });
}
