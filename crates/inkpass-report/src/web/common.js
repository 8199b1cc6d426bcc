// The run, and what every section needs. Text from the run goes only into text nodes and `title` attributes.

const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("run").textContent);

function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  made.append(...children.filter(Boolean));
  return made;
}

function linkButton(text, act) {
  const button = element("button", "link", text);
  button.onclick = act;
  return button;
}

const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);
const number = (value) => value.toLocaleString("en-US");
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
const signed = (value) => (value > 0 ? `+${number(value)}` : value < 0 ? `−${number(-value)}` : "");
const note = (text) => element("p", "note", text);

function duration(nanoseconds) {
  const [scale, unit] = nanoseconds >= 9995e5 ? [1e9, "s"] : nanoseconds >= 9995e2 ? [1e6, "ms"] : [1e3, "µs"];
  return `${number(Number((nanoseconds / scale).toPrecision(3)))} ${unit}`;
}

// Appends the first `step` items, and a button for the next, so that a long list costs nothing until it is read.
function appendInSteps(to, items, step, draw, from = 0) {
  to.append(...items.slice(from, from + step).map((item, at) => draw(item, from + at)));
  const rest = items.length - from - step;
  if (rest <= 0) return;
  const more = linkButton(`Show more (${number(rest)} left)`, () => {
    const last = more.previousElementSibling;
    more.remove();
    appendInSteps(to, items, step, draw, from + step);
    last.nextElementSibling.tabIndex = -1;
    last.nextElementSibling.focus();
  });
  more.classList.add("more");
  to.append(more);
}

// The passes in pipeline order, each with its depth, its start, and the module's size before and after it.
const passes = [];

function layOut(ids, depth, start, size) {
  for (const id of ids) {
    const pass = Object.assign(run.passes[id], { id, depth, start, sizeBefore: size });
    passes.push(pass);
    size = pass.sizeAfter = layOut(pass.children, depth + 1, start, size) + pass.growth;
    start += pass.nanoseconds;
    pass.isIdle =
      !pass.diffs.length && !pass.diffsLeftOut && !pass.isUnprinted && size === pass.sizeBefore &&
      !(pass.isRust && pass.changingRuns) && pass.children.every((child) => run.passes[child].isIdle);
  }
  return size;
}

const lastSize = layOut(run.top, 0, 0, run.firstSize);
const totalTime = sum(run.top, (id) => run.passes[id].nanoseconds);

// Each section that shows the selected pass adds a function here.
const onSelect = [];
let selected = null;

function select(pass) {
  selected = pass;
  onSelect.forEach((show) => show(pass));
}
