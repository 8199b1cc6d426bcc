// The pipeline: each pass's time and changes, and the totals of the passes of one name.

const LINES_OPEN_AT_FIRST = 400;

const choosePass = (pass) => adjust({ pass: pass.number });

function passRow(pass) {
  const name = element("span", `name ${pass.isRust ? "rust" : pass.isGroup ? "dim" : ""}`, passName(pass));
  name.style.paddingLeft = `${Math.min(pass.depth, 8) * 9}px`;
  const growth = titled(element("span", "growth", signed(pass.sizeAfter - pass.sizeBefore)), "instructions");
  const time = element("span", "time", duration(pass.nanoseconds));
  return titled(option("pass", () => choosePass(pass), name, pass.hasFailed && tag("error", "failed"), growth, time), pass.name);
}

// A group's own growth, such as deleting what was inlined, comes after its passes'.
function inOrderOfEnding(ids) {
  return ids.flatMap((id) => [...inOrderOfEnding(run.passes[id].children), run.passes[id]]);
}

function foldedDiff(step, isOpen) {
  const name = titled(link(placeOfStep(step), element("span", "symbol", readable(step.of.name))), step.of.name);
  const details = element("details", "diff", element("summary", "", name, " ", ...diffFacts(step)));
  details.ontoggle = () => details.open && details.children.length === 1 && details.append(drawDiff(step));
  details.open = isOpen;
  details.ontoggle();
  return details;
}

function whyNoDiffs(pass) {
  if (pass.hasFailed) return "It failed, and no function that was followed reads differently.";
  if (pass.isGroup && !pass.isIdle) return "The passes inside this group have the diffs.";
  if (!pass.changingRuns && !pass.growth) return "It changed nothing.";
  return "No function that was followed reads differently. It may have changed others, globals, metadata or attributes.";
}

function showChanges(pass) {
  const facts = `${counted(pass.steps.length, "diff")} · ${counted(pass.runs, "run")} · ${duration(pass.nanoseconds)}`;
  byId("changes").firstElementChild.replaceChildren(`Changes by ${passName(pass)}`, element("span", "dim", facts));
  const to = byId("diffs");
  to.replaceChildren(pass.steps.length ? "" : note(whyNoDiffs(pass)));
  to.scrollTop = 0;
  // Clones say most about what a pass is for, and removed functions least.
  const rank = (step) => ["cloned", "changed", "added", "removed"].indexOf(step.kind);
  let lines = 0;
  appendInSteps(to, [...pass.steps].sort((a, b) => rank(a) - rank(b)), 100, (step) => {
    const isOpen = lines < LINES_OPEN_AT_FIRST && step.kind !== "removed";
    lines += step.added + step.removed + 10;
    return foldedDiff(step, isOpen);
  });
}

// Each column's value for the passes of one name, and how it is written.
const TOTALS = {
  pass: [(all) => all[0].name, String],
  time: [(all) => sum(all, (pass) => pass.nanoseconds), duration],
  runs: [(all) => sum(all, (pass) => pass.runs), number],
  diffs: [(all) => sum(all, (pass) => pass.steps.length), number],
  growth: [(all) => sum(all, (pass) => pass.growth), signed],
};

function showTotals() {
  const matches = bindFilter("pass-filter", "find");
  const order = Object.hasOwn(TOTALS, state.sort) ? state.sort : "time";
  const isAscending = (order === "pass") !== Boolean(state.reverse);
  const valueOf = TOTALS[order][0];
  const rows = [...grouped(passes.filter((pass) => !pass.isGroup && matches(pass.name)), (pass) => pass.name).values()];
  rows.sort((a, b) => ((valueOf(a) > valueOf(b)) - (valueOf(a) < valueOf(b))) * (isAscending ? 1 : -1));
  const headings = Object.keys(TOTALS).map((name) => {
    const sort = () => adjust({ sort: name, reverse: name === order && !state.reverse && 1 });
    const heading = element("th", "", linkButton(name, sort));
    if (name === order) heading.ariaSort = isAscending ? "ascending" : "descending";
    return heading;
  });
  const drawRow = (all) => {
    const row = element("tr", all[0].isRust ? "rust" : "", ...Object.values(TOTALS).map(([of, write]) => element("td", "", write(of(all)))));
    row.title = `${all.map((pass) => `#${pass.number}`).join(", ")}. Click for the slowest.`;
    row.onclick = () => choosePass(all.reduce((a, b) => (b.nanoseconds > a.nanoseconds ? b : a)));
    return row;
  };
  document.querySelector("#pass-totals table").replaceChildren(element("tr", "", ...headings), ...rows.map(drawRow));
}

let passRows, passShapes;

function showPasses() {
  const list = byId("pass-list");
  if (!passRows) {
    passRows = new Map(passes.map((pass) => [pass, list.appendChild(passRow(pass))]));
    const sized = inOrderOfEnding(run.top).filter((pass) => (pass.isGroup ? pass.growth : !pass.isIdle));
    const describe = (pass) => ({ pass, size: pass.sizeAfter });
    passShapes = [drawTimeline(choosePass), drawSizes(byId("size"), run.firstSize, sized, describe, choosePass)];
    stepByKeys(list);
    byId("show-idle").onchange = () => adjust({ idle: byId("show-idle").checked && 1 });
  }
  const withDiffs = passes.filter((pass) => pass.steps.length);
  const cloner = withDiffs.find((pass) => pass.steps.some((step) => step.kind === "cloned"));
  const chosen = passes[state.pass - 1] ?? errors[0]?.pass ?? cloner ?? withDiffs.find((pass) => pass.isRust) ?? withDiffs[0] ?? passes[0];
  byId("show-idle").checked = Boolean(state.idle);
  passRows.forEach((row, pass) => (row.hidden = pass.isIdle && !pass.isRust && pass !== chosen && !state.idle));
  markChosen(list, passRows.get(chosen));
  passShapes.forEach((shapes) => markShape(shapes, chosen));
  if (chosen && isOutdated(list, chosen)) showChanges(chosen);
  if (isOutdated("totals", state.find, state.sort, state.reverse)) showTotals();
}
