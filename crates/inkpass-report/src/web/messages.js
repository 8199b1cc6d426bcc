// Errors, warnings and remarks, and the list of what the page leaves out.

const SORTS = ["error", "warning", "note", "missed", "analysis", "passed"];

const bySort = (a, b) => SORTS.indexOf(a.sort) - SORTS.indexOf(b.sort);
const placeInSource = ([file, line, column]) => [file, line, column].filter(Boolean).join(":");

function sourceLine({ source, line }) {
  return line !== null && element("div", "source", element("span", "dim", String(source[1])), element("code", "", line));
}

function messageText(message) {
  return element(
    "div",
    "text",
    readable(message.text),
    message.detail && element("pre", "detail", readable(message.detail)),
    ...message.help.map((text) => element("div", "dim", readable(text))),
  );
}

function messageRow(message, ...more) {
  const pass = message.pass ? link(placeOfMessage(message), passName(message.pass)) : element("span");
  return element("div", "message", element("b", message.sort, message.sort), pass, messageText(message), ...more);
}

// With its function and its line of source.
function drawMessage(message) {
  const name = message.of ? functionLink(message.of) : message.name && element("span", "symbol", readable(message.name));
  const place = message.source && element("span", "symbol dim", placeInSource(message.source));
  return messageRow(message, element("div", "place", ...spaced(name, place), sourceLine(message)));
}

function drawFailure() {
  const shown = errors.slice(0, 3).map((error) => {
    const row = drawMessage(error);
    if (error.pass?.steps.length) row.querySelector(".text").append(link(placeOfMessage(error), "Show what the pass changed"));
    return row;
  });
  const more = run.counts.error - shown.length;
  byId("failure").replaceChildren(...shown, more ? link({ view: "remarks", only: "error" }, counted(more, "more error")) : "");
}

// Links that choose one sort of `all`, and what the choice leaves.
function chooseSort(all) {
  const groups = grouped(all, (message) => message.sort);
  const only = groups.has(state.only) ? state.only : "";
  const choices = ["", ...SORTS.filter((sort) => groups.has(sort))].map((sort) => {
    const button = linkButton(`${sort || "all"} ${number((groups.get(sort) ?? all).length)}`, () => adjust({ only: sort }));
    button.ariaPressed = sort === only;
    return button;
  });
  return [choices, groups.get(only) ?? all];
}

function showRemarks() {
  const matches = bindFilter("message-filter", "find");
  const isWanted = (message) => {
    const { sort, pass, text, name, source, line } = message;
    message.words ??= [sort, pass && passName(pass), text, demangled(text), name, message.of?.readable, source && placeInSource(source), line].join(" ");
    return matches(message.words);
  };
  const [choices, shown] = chooseSort(state.find ? messages.filter(isWanted) : messages);
  const rustFirst = (a, b) => Boolean(b.pass?.isRust) - Boolean(a.pass?.isRust);
  byId("sorts").replaceChildren(...choices);
  byId("message-list").replaceChildren(shown.length ? "" : note("None."));
  appendInSteps(byId("message-list"), [...shown].sort((a, b) => bySort(a, b) || rustFirst(a, b)), 200, drawMessage);
}

// A sentence for each sort of thing that did not fit.
function omissions() {
  const steps = functions.flatMap((it) => it.steps).filter((step) => step.kind !== "removed");
  const diffsOf = (isRust) => sum(steps, (step) => Boolean(step.pass?.isRust) === isRust && !has(step.text));
  const followed = functions.filter((it) => it.interest !== "ignored");
  const shown = grouped(messages, (message) => message.sort);
  const names = { missed: "missed remark", analysis: "analysis remark", passed: "passed remark" };
  return [
    ...SORTS.map((sort) => [run.counts[sort] - (shown.get(sort)?.length ?? 0), names[sort] ?? sort, "."]),
    [run.functionCount - functions.length, "function", ", with their diffs."],
    [diffsOf(true), "diff", " of Rust passes."],
    [diffsOf(false), "diff", " of LLVM's passes."],
    [sum(steps, (step) => step.linesLeftOut), "line", " at the ends of long diffs."],
    [sum(followed, (it) => !has(it.first) + !has(it.last) + (it.code !== null && !has(it.code))), "listing", " of IR or code."],
    [run.passesLeftOut, "run", " of passes at the end of a long pipeline."],
    ...run.calls.map((trees) => [trees.functionsLeftOut, "function", ` of the call trees ${trees.stage}.`]),
  ]
    .filter(([count]) => count)
    .map(([count, what, rest]) => counted(count, what) + rest);
}

function drawOmissions(lines) {
  const more = [
    errors.length && "All that would have come after the error.",
    lines.length && "To keep all about a function, give --report-function REGEX.",
    run.chosen !== null && `The histories of the functions that do not match ${run.chosen}.`,
    !lines.length && !errors.length && "Nothing had to be left out for size.",
    "IR and diffs never show globals, debug information, the contents of metadata, or string attributes.",
  ];
  byId("left-out").append(element("ul", "", ...[...lines, ...more].filter(Boolean).map((line) => element("li", "", line))));
}
