// What every part of the page needs. Text from the run goes only into text nodes and `title` attributes.

const byId = (id) => document.getElementById(id);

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
const largest = (items, of) => items.reduce((most, item) => Math.max(most, of(item)), 0);
const digits = new Intl.NumberFormat("en-US");
const number = (value) => digits.format(value);
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
const signed = (value) => (value > 0 ? `+${number(value)}` : value < 0 ? `−${number(-value)}` : "");
const note = (text) => element("p", "note", text);
const tag = (text, classes = "") => element("span", `tag ${classes}`, text);
const spaced = (...parts) => parts.filter(Boolean).flatMap((part) => [part, " "]);
const titled = (made, title) => Object.assign(made, { title });

function duration(nanoseconds) {
  const [scale, unit] = nanoseconds >= 9995e5 ? [1e9, "s"] : nanoseconds >= 9995e2 ? [1e6, "ms"] : [1e3, "µs"];
  return `${number(Number((nanoseconds / scale).toPrecision(3)))} ${unit}`;
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// Tells whether a text has every word of `query`, in any case.
function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (...texts) => {
    const all = words.length ? texts.join(" ").toLowerCase() : "";
    return words.every((word) => all.includes(word));
  };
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

function option(classes, choose, ...children) {
  const row = element("div", classes, ...children);
  row.setAttribute("role", "option");
  row.onclick = choose;
  return row;
}

// Marks `row` as the chosen one of `list`, and brings it into view. `scrollIntoView` would move the page too.
function markChosen(list, row) {
  list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", false);
  if (!row) return;
  row.setAttribute("aria-selected", true);
  const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
  list.scrollTop = Math.max(lowest, Math.min(list.scrollTop, row.offsetTop));
}

function stepByKeys(list) {
  list.onkeydown = (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[event.key];
    const rows = [...list.querySelectorAll("[role=option]:not([hidden])")];
    if (!move || !rows.length) return;
    event.preventDefault();
    const at = rows.findIndex((row) => row.ariaSelected === "true");
    rows[Math.max(0, Math.min(rows.length - 1, at + move))].click();
  };
}
