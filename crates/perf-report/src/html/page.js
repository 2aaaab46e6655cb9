const cards = [...document.querySelectorAll("article")];
const search = document.querySelector("input[type=search]");

// The name, the metric, and the commits at which it changed.
function searchable(card) {
  const names = [...card.querySelectorAll("h2, p")].map((part) => part.textContent);
  const commits = [...card.querySelectorAll("code")].map((commit) => commit.title);
  return [...names, ...commits].join(" ").toLowerCase();
}
const texts = cards.map(searchable);

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  const standings = [...document.querySelectorAll("nav :checked")].map((box) => box.value);
  cards.forEach((card, index) => {
    const matches = words.every((word) => texts[index].includes(word));
    card.hidden = !matches || !standings.includes(card.dataset.standing);
  });
  const shown = cards.filter((card) => !card.hidden).length;
  document.querySelector("output").textContent = `${shown} of ${cards.length} shown`;
}
document.querySelector("nav").addEventListener("input", filter);

// page.html#resnet opens with that filter.
search.value = new URLSearchParams(`q=${location.hash.slice(1)}`).get("q");
filter();

// The dot follows the pointer, and the line above the plot says where it is.
for (const card of cards) {
  const [plot, caption, dot] = ["svg", "p", "circle"].map((name) => card.querySelector(name));
  const atRest = caption.textContent;
  const points = () => [...plot.querySelector("polyline").points];
  const moveDot = ({ x, y }) => {
    dot.setAttribute("cx", x);
    dot.setAttribute("cy", y);
  };
  plot.addEventListener("pointermove", (event) => {
    const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM().inverse());
    const all = points();
    const distance = (index) => Math.abs(all[index].x - x);
    const nearest = all.reduce((best, _, index) => (distance(index) < distance(best) ? index : best), 0);
    const [commit, value] = [plot.dataset.commits, plot.dataset.values].map((list) => list.split(" ")[nearest]);
    caption.textContent = `${value} at ${commit} (run ${nearest + 1} of ${all.length})`;
    moveDot(all[nearest]);
  });
  plot.addEventListener("pointerleave", () => {
    caption.textContent = atRest;
    moveDot(points().at(-1));
  });
}
