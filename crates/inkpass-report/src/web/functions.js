// The list of functions, which is the way in.

const isCached = (it) => Boolean(run.cachedUnits[it.unit]);

function functionTags(it) {
  return [
    it.isKernel && tag(it.cloneOf ? "twin" : "kernel", it.cloneOf ? "clone" : "kernel"),
    !it.isKernel && it.cloneOf && tag("clone", "clone"),
    !it.size && tag("removed"),
    functionsByName.get(it.name)[0] !== it && tag("copy"),
    isCached(it) && tag("cached"),
    it.messages.some((message) => message.sort === "error") && tag("error", "failed"),
  ];
}

// What was asked for, then kernels, then the rest; the largest first, and each clone after its original.
function inOrderOfInterest() {
  const rank = (it) => 4 * (it.interest === "chosen") + 2 * it.isKernel + (it.size > 0);
  const sorted = [...functions].sort((a, b) => rank(b) - rank(a) || b.size - a.size || b.firstSize - a.firstSize);
  const isFollower = (it) => it.cloneOf?.clone === it && !it.cloneOf.cloneOf && rank(it) === rank(it.cloneOf);
  return sorted.filter((it) => !isFollower(it)).flatMap((it) => (it.clone && isFollower(it.clone) ? [it, it.clone] : [it]));
}

function functionRow(it) {
  const choose = () => go({ ...placeOfFunction(it), find: state.find });
  const facts = element("div", "facts", ...spaced(...functionTags(it)), element("span", "dim", it.size && number(it.size)));
  return titled(option("entry", choose, element("div", "symbol", readable(it.name)), facts), it.name);
}

let listed, functionRows;

function showFunctions() {
  const [list, matches] = [byId("function-list"), bindFilter("function-filter", "find")];
  listed ??= inOrderOfInterest();
  const isNewList = isOutdated(list, state.find);
  const found = listed.filter((it) => matches(it.name, it.readable, ...it.formerNames));
  const namesakes = functionsByName.get(state.function);
  const chosen = state.function ? (namesakes?.[Number(state.copy)] ?? namesakes?.[0]) : (found[0] ?? listed[0]);
  if (isNewList) {
    functionRows = new Map();
    list.replaceChildren(found.length ? "" : note("No function matches."));
    appendInSteps(list, found, 300, (it) => functionRows.set(it, functionRow(it)).get(it));
    stepByKeys(list);
    byId("function-filter").onkeydown = (event) => event.key === "Enter" && functionRows.get(found[0])?.click();
  }
  markChosen(list, functionRows.get(chosen));
  if (chosen) return showFunction(chosen);
  drawnFrom.delete(byId("function"));
  byId("function").replaceChildren(note(state.function ? `This report has no function ${state.function}.` : "The module has no functions."));
}
