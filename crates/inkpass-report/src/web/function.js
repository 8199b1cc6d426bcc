// All about one function: its size, its history, its remarks, its IR and its code.

const part = (id, title, ...children) => Object.assign(element("section", "", element("h2", "", title), ...children), { id });
const listing = (id) => later(id, (text) => element("pre", "listing", readable(text)));
const column = (title, content) => element("div", "column", element("h3", "", title), content);
const chooseStep = (step) => adjust(placeOfStep(step));

// A kernel and its twin, whichever of the two is shown.
const withPartner = (it) => (it.cloneOf ? [it.cloneOf, it] : it.clone ? [it, it.clone] : [it]);
const roleOf = (it) => (it.isKernel ? (it.cloneOf ? "twin" : "kernel") : it.cloneOf ? "clone" : "function");

function calleesIn(text, caller) {
  const names = new Set(Array.from(text.matchAll(/^  .*\b(?:call|invoke) [^@\n]*@"?([^"(]+)"?\(/gm), (found) => found[1]));
  const namesakes = [...names].map((name) => functionsByName.get(name)).filter(Boolean);
  return namesakes.map((all) => all.find((it) => it.unit === caller.unit) ?? all[0]);
}

function functionHeading(it) {
  const line = (label, ...content) => element("div", "", element("span", "dim", `${label} `), ...content);
  const partner = withPartner(it).find((other) => other !== it);
  const origin = "This came from the cache: its history and code are those of the run that compiled it.";
  return element(
    "section",
    "heading",
    element("h2", "", element("span", "", ...spaced(element("span", "symbol", readable(it.name)), ...functionTags(it)))),
    it.readable !== it.name && line(state.mangled ? "source" : "symbol", element("span", "symbol whole", state.mangled ? it.readable : it.name)),
    it.formerNames.length && line("was", element("span", "symbol", readable(it.formerNames.join(", ")))),
    partner && line(it.cloneOf ? "made from" : `its ${roleOf(partner)}`, functionLink(partner)),
    it.size && has(it.last) && later(it.last, (text) => element("div", "", ...calleesIn(text, it).map((callee) => line("calls", functionLink(callee))))),
    isCached(it) && element("div", "dim", origin),
  );
}

function drawNeeds(it) {
  const pair = withPartner(it).filter((each) => each.needs);
  const rows = [
    ["registers", ({ resources }) => resources.registers],
    ["scalar registers", ({ resources }) => resources.scalar_registers],
    ["own spills, bytes", ({ resources }) => resources.spill_bytes],
    ["stack bytes", ({ resources }) => resources.stack_bytes],
    ["shared bytes", (needs) => needs.shared_bytes],
  ].filter(([, of]) => Number.isInteger(of(it.needs)));
  const row = (cell, ...texts) => element("tr", "", ...texts.map((text) => element(cell, "", text)));
  const figures = rows.map(([name, of]) => row("td", name, ...pair.map((each) => number(of(each.needs) ?? 0))));
  const lack = it.needs.resources.registers === undefined && note("Registers and spills need ptxas, which was not found or has refused the PTX.");
  return part("needs", `On ${run.processor}`, element("table", "", row("th", "", ...pair.map(roleOf)), ...figures), lack);
}

function stepRow(step) {
  const pass = step.pass;
  const name = element("span", `name ${pass?.isRust ? "rust" : ""}`, pass ? passName(pass) : "a pass that is not listed");
  const isGuilty = errors.some((error) => error.of === step.of && error.pass === pass);
  const growth = titled(element("span", "growth", signed(step.size - step.sizeBefore)), "instructions");
  return option("pass", () => chooseStep(step), name, isGuilty && tag("error", "failed"), growth, element("span", "time", number(step.size)));
}

function drawHistory(it) {
  if (it.interest === "ignored") return part("history", "History", note(`It was not followed, as it does not match ${run.chosen}.`));
  if (!it.steps.length) return part("history", "History", note(errors.length ? "No pass changed it before the run failed." : "No pass changed it."));
  const list = Object.assign(element("div", "scroll"), { id: "step-list", tabIndex: 0, role: "listbox", ariaLabel: "Passes that changed it" });
  for (const step of it.steps) list.append(stepRow(step));
  stepByKeys(list);
  const pane = Object.assign(element("div", "scroll"), { id: "step", tabIndex: 0 });
  const history = part("history", "History", element("div", "beside-list", list, pane));
  history.firstElementChild.append(element("span", "dim", `${counted(it.steps.length, "change")}`));
  return history;
}

function showStep(it, shapes) {
  const runs = it.steps.filter((step) => String(step.pass?.number) === state.pass);
  const step = runs[Number(state.run)] ?? runs[0] ?? it.steps.find((step) => step.pass?.isRust) ?? it.steps[0];
  const [list, pane] = [byId("step-list"), byId("step")];
  if (!step || !isOutdated("step", pane, step)) return;
  markChosen(list, list.children[it.steps.indexOf(step)]);
  markShape(shapes, step);
  const title = step.pass && titled(link(placeOfPass(step.pass), passName(step.pass)), "Show all that this pass changed");
  const guilt = errors.filter((error) => error.of === it && error.pass === step.pass).map((error) => messageRow(error));
  pane.replaceChildren(element("div", "caption", ...spaced(title), ...diffFacts(step)), ...guilt, drawDiff(step));
  pane.scrollTop = 0;
}

// Each line of source, with what was said about it. Passes that run again say the same again.
function showOwnRemarks(it) {
  const [choices, shown] = chooseSort(it.messages);
  const lineOf = ({ source }) => source?.[1] ?? Infinity;
  const fileOf = ({ source }) => source?.[0] ?? "\uffff";
  const sorted = [...shown].sort((a, b) => (fileOf(a) < fileOf(b) ? -1 : fileOf(a) > fileOf(b) ? 1 : lineOf(a) - lineOf(b) || bySort(a, b)));
  const lines = [...grouped(sorted, (message) => `${fileOf(message)}:${lineOf(message)}`).values()];
  const to = element("div", "scroll", !lines.length && note("None."));
  appendInSteps(to, lines, 100, (said) => {
    const { source, line } = said[0];
    const place = source ? placeInSource(source.slice(0, 2)) : "no source line";
    const rows = element("div");
    appendInSteps(rows, [...grouped(said, ({ sort, text }) => sort + text).values()], 20, (same) =>
      messageRow(same[0], same.length > 1 && element("span", "dim", `${number(same.length)} times`)),
    );
    return element("div", "at-line", element("div", "", element("div", "symbol dim", place), line !== null && element("code", "", line.trim())), rows);
  });
  byId("remarks").replaceChildren(element("h2", "", "Remarks", element("span", "", ...choices)), to);
}

function drawIr(it) {
  const before = it.firstSize ? "In the input" : "When it was made";
  const after = !it.size ? "When it was removed" : errors.length ? "When the run failed" : "In the result";
  return part("ir", "IR", element("div", "columns-of-text", column(before, listing(it.first)), column(after, listing(it.last))));
}

function drawCode(it) {
  const columns = withPartner(it).filter((each) => each.code !== null).map((each) => column(roleOf(each), listing(each.code)));
  return part("code", `Code for ${run.processor}`, element("div", "columns-of-text", ...columns));
}

let stepShapes;

function showFunction(it) {
  const [to, isFollowed] = [byId("function"), it.interest !== "ignored"];
  if (isOutdated(to, it)) {
    const sizes = isFollowed && part("own-size", "Size");
    stepShapes = sizes && drawSizes(sizes, it.firstSize, it.steps, (step) => step, chooseStep);
    const top = element("div", "summary", functionHeading(it), sizes, it.needs && drawNeeds(it));
    const parts = [top, drawHistory(it), part("remarks", ""), isFollowed && drawIr(it), it.code !== null && drawCode(it)];
    to.replaceChildren(...parts.filter(Boolean));
  }
  showStep(it, stepShapes);
  if (isOutdated("remarks", byId("remarks"), state.only)) showOwnRemarks(it);
}
