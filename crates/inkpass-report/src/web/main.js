// The header, and which view is shown.

const VIEWS = {
  functions: ["Functions", showFunctions],
  passes: ["Passes", showPasses],
  remarks: ["Remarks and warnings", showRemarks],
  calls: ["Call trees", showCalls],
};

function drawHeader(isPartial) {
  document.title = `${errors.length ? "Failed: " : ""}${run.input} · inkpass report`;
  Object.assign(byId("input"), { textContent: run.input.split("/").pop(), title: run.input });
  byId("pipeline").textContent = [run.pipeline || "no passes", run.triple, run.processor].filter(Boolean).join(" · ");
  const total = (value, label, wanted, classes = "") =>
    Object.assign(link(wanted, element("b", "", value), label), { className: classes });
  const { error, warning, missed } = run.counts;
  const partial = isPartial && total("Partial", "see what is left out", {}, "warning");
  if (partial) partial.onclick = () => Boolean(byId("left-out").scrollIntoView());
  const totals = [
    error && total("Failed", counted(error, "error"), { view: "remarks", only: "error" }, "error"),
    total(duration(run.totalTime), run.cachedUnits.length ? "to compile, over all units" : "to compile", { view: "passes" }),
    !error && total(`${number(run.firstSize)} → ${number(run.lastSize)}`, "instructions", { view: "passes" }),
    (warning || !error) && total(number(warning), warning === 1 ? "warning" : "warnings", { view: "remarks", only: "warning" }, warning ? "warning" : ""),
    (missed || !error) && total(number(missed), "missed", { view: "remarks", only: "missed" }),
    partial,
  ];
  byId("totals").append(...totals.filter(Boolean));
  const [units, cached] = [run.cachedUnits.length, sum(run.cachedUnits, Number)];
  if (units) byId("cache").textContent = `${counted(units, "unit")}: ${number(units - cached)} compiled, ${number(cached)} from the cache`;
}

// Where each view was left.
const lastPlaces = {};

function show() {
  state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!Object.hasOwn(VIEWS, state.view)) state = { ...((errors[0] && placeOfMessage(errors[0])) ?? { view: "functions" }), ...state };
  if (!Object.hasOwn(VIEWS, state.view)) state.view = "functions";
  lastPlaces[state.view] = { ...state };
  delete lastPlaces[state.view].mangled;
  const tabs = Object.entries(VIEWS).map(([view, [title]]) => {
    byId(`${view}-view`).hidden = view !== state.view;
    return Object.assign(link(lastPlaces[view] ?? { view }, title), { ariaCurrent: view === state.view ? "page" : null });
  });
  byId("views").replaceChildren(...tabs);
  byId("mangled").checked = Boolean(state.mangled);
  if (isOutdated("failure")) drawFailure();
  VIEWS[state.view][1]();
}

whileBusy(async () => {
  await readRun();
  const leftOut = omissions();
  drawHeader(leftOut.length > 0);
  drawOmissions(leftOut);
  byId("mangled").parentElement.hidden = !readableNames.size;
  byId("mangled").onchange = () => adjust({ mangled: byId("mangled").checked && 1 });
  window.onhashchange = show;
  show();
});
