// Errors, warnings and remarks, and the list of what the page leaves out.

const messages = run.messages.list;
const withSeverity = (severity) => messages.filter((message) => message.severity === severity);

function drawMessage(message) {
  const pass = run.passes[message.pass];
  const goToPass = () => {
    select(pass);
    byId("pass-list").focus();
  };
  const place = [message.function, message.source].filter(Boolean).join(" · ");
  return element(
    "div",
    "message",
    element("b", message.severity === "remark" ? "dim" : message.severity, message.severity),
    pass ? linkButton(pass.name, goToPass) : element("span"),
    element("div", "text", message.text, ...message.more.map((text) => element("div", "dim", text))),
    element("span", "symbol dim", place),
  );
}

function drawMessages() {
  byId("failure").append(...withSeverity("error").slice(0, 3).map(drawMessage));
  const rank = ({ severity, pass }) =>
    severity === "error" ? 0 : severity !== "remark" ? 1 : run.passes[pass]?.isRust ? 2 : 3;
  const sorted = [...messages].sort((a, b) => rank(a) - rank(b));
  const [filter, to] = [byId("message-filter"), byId("message-list")];
  filter.oninput = () => {
    const matches = sorted.filter(({ severity, pass, text, source, function: name }) =>
      [severity, run.passes[pass]?.name, text, name, source].join(" ").toLowerCase().includes(filter.value.toLowerCase()),
    );
    to.replaceChildren(matches.length ? "" : note("None."));
    appendInSteps(to, matches, 200, drawMessage);
  };
  filter.oninput();
}

// A sentence for each sort of thing that did not fit.
function omissions() {
  const { errors, warnings, rustRemarks, llvmRemarks } = run.messages;
  const diffsOf = (isRust) => sum(passes, (pass) => (pass.isRust === isRust ? pass.diffsLeftOut : 0));
  return [
    [errors.leftOut, "error", "."],
    [warnings.leftOut, "warning", "."],
    [diffsOf(true), "diff", " of Rust passes."],
    [diffsOf(false), "diff", " of LLVM's passes. A group may show what its passes did together."],
    [sum(passes, (pass) => pass.isUnprinted), "step", " on the whole module, for which there are no diffs."],
    [sum(passes, (pass) => sum(pass.diffs, (diff) => diff.linesLeftOut)), "line", " at the ends of long diffs."],
    [rustRemarks.leftOut, "remark", " of Rust passes."],
    [llvmRemarks.leftOut, "remark", " of LLVM's passes. -pass-remarks=REGEX picks the ones to keep."],
    [run.passesLeftOut, "run", " of passes at the end of a long pipeline."],
    ...run.calls.map((trees) => [trees.functionsLeftOut, "function", ` of the call trees ${trees.stage}.`]),
  ]
    .filter(([count]) => count)
    .map(([count, what, rest]) => counted(count, what) + rest);
}

function drawOmissions() {
  const lines = omissions();
  if (!lines.length) lines.push("Nothing had to be left out for size.");
  else lines.push("To see more, run on fewer functions: llvm-extract --func=NAME --recursive.");
  lines.push("Diffs never show globals, debug information, the contents of metadata, or string attributes.");
  byId("left-out").append(element("ul", "", ...lines.map((line) => element("li", "", line))));
}
