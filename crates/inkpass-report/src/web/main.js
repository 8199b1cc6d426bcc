// The header, and the order in which the page is drawn.

function drawHeader() {
  document.title = `${run.input} · inkpass report`;
  Object.assign(byId("input"), { textContent: run.input.split("/").pop(), title: run.input });
  byId("pipeline").textContent = [run.pipeline || "no passes", run.triple].filter(Boolean).join(" · ");
  const total = (value, label, section, classes) =>
    Object.assign(element("a", classes, element("b", "", value), label), { href: `#${section}` });
  const warnings = withSeverity("warning").length + run.messages.warnings.leftOut;
  const remarks = withSeverity("remark").length + run.messages.rustRemarks.leftOut + run.messages.llvmRemarks.leftOut;
  const leaves = passes.filter((pass) => !pass.isGroup);
  byId("totals").append(
    total(duration(totalTime), "in passes", "timeline"),
    total(`${number(sum(leaves, (pass) => !pass.isIdle))} of ${number(leaves.length)}`, "passes made changes", "passes"),
    total(`${number(run.firstSize)} → ${number(lastSize)}`, "instructions", "size"),
    total(number(warnings), warnings === 1 ? "warning" : "warnings", "messages", warnings ? "warning" : ""),
    total(number(remarks), remarks === 1 ? "remark" : "remarks", "messages"),
    omissions().length ? total("Partial", "see what is left out", "left-out", "warning") : "",
  );
}

function firstToShow() {
  const failed = run.passes[withSeverity("error")[0]?.pass];
  const clones = passes.find((pass) => pass.diffs.some((diff) => diff.kind === "cloned"));
  const withDiffs = passes.filter((pass) => pass.diffs.length);
  return failed ?? clones ?? withDiffs.find((pass) => pass.isRust) ?? withDiffs[0] ?? passes[0];
}

drawHeader();
drawTimeline();
drawSize();
drawPasses();
drawChanges();
drawCalls();
drawMessages();
drawOmissions();
if (passes.length) select(firstToShow());
