// What is chosen. It lives in the address, so that a reload, a shared link and the back button all keep it.

let state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function addressOf(wanted) {
  const entries = Object.entries({ mangled: state.mangled, ...wanted }).filter(([, value]) => value);
  return `#${new URLSearchParams(entries)}`;
}

const link = (wanted, ...children) => Object.assign(element("a", "link", ...children), { href: addressOf(wanted) });

function go(wanted, how = "pushState") {
  history[how](null, "", addressOf(wanted));
  show();
}

// For a small step, such as a letter in a filter, which the back button should skip.
const adjust = (changes) => go({ ...state, ...changes }, "replaceState");

// Units may each have a copy of a helper, and a name may be used again once its function is gone.
const placeOfFunction = (it) => ({ view: "functions", function: it.name, copy: functionsByName.get(it.name).indexOf(it) });

// A loop pass, say, may change one function several times.
function placeOfStep(step) {
  const runs = step.of.steps.filter((other) => other.pass === step.pass);
  return { ...placeOfFunction(step.of), pass: step.pass?.number, run: runs.indexOf(step) };
}

const placeOfPass = (pass) => ({ view: "passes", pass: pass.number });

// The diff that a message is about: its pass's last on its function, or else all of its pass's.
function placeOfMessage({ of, pass }) {
  const step = of?.steps.findLast((step) => step.pass === pass);
  return step ? placeOfStep(step) : pass ? placeOfPass(pass) : of && placeOfFunction(of);
}

function functionLink(it) {
  return titled(link(placeOfFunction(it), element("span", "symbol", readable(it.name))), it.name);
}

// Keeps a search field and one entry of the address the same.
function bindFilter(id, key) {
  const field = byId(id);
  field.oninput = () => adjust({ [key]: field.value });
  if (field.value !== (state[key] ?? "")) field.value = state[key] ?? "";
  return matcher(field.value);
}

// Tells a part of the page whether what it was last drawn from has changed.
const drawnFrom = new Map();

function isOutdated(part, ...inputs) {
  const [before, now] = [drawnFrom.get(part), [state.mangled, ...inputs]];
  drawnFrom.set(part, now);
  return !before || now.some((input, at) => input !== before[at]);
}
