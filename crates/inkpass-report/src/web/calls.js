// Each kernel's call tree, with each clone on its original's row. A branch is drawn only when it is opened.

const ROWS_OPEN_AT_FIRST = 50;
const DEEPEST_INDENT = 8;
const LONGEST_BESIDE = 22;

// A row has what the kernel calls (`own`), what its twin calls in that place (`twin`), or both.
function calleeRows(functions, { own, twin }) {
  const rows = new Map((functions[own]?.callees ?? []).map((id) => [id, { own: id }]));
  for (const id of functions[twin]?.callees ?? []) {
    const row = [rows.get(functions[id].original), rows.get(id)].find((row) => row && row.twin === undefined);
    if (row) row.twin = id;
    else rows.set(`twin ${id}`, { twin: id });
  }
  return [...rows.values()];
}

function besideLabel(functions, { own, twin }, hasTwin) {
  if (!hasTwin) return "";
  if (twin === undefined) return element("span", "dim", "not called");
  if (twin === own) return element("span", "dim", "shared");
  if (own === undefined) return element("span", "dim", "twin only");
  const { name, size } = functions[twin];
  const suffix = name.slice(functions[own].name.length);
  const label = element("span", "tag clone", name.length <= LONGEST_BESIDE ? name : `…${suffix}`);
  label.title = `${name}: ${counted(size, "instruction")}`;
  return label;
}

// `tree.rowsToOpen` is shared by the whole tree, as a graph with shared callees unfolds exponentially.
function drawCall(functions, row, above, tree) {
  const shown = functions[row.own ?? row.twin];
  const both = [...new Set([row.own, row.twin])].map((id) => functions[id]).filter(Boolean);
  const isRecursive = above.includes(shown);
  const callees = isRecursive ? [] : calleeRows(functions, row);
  const leftOut = Math.max(...both.map((it) => it.calleesLeftOut));
  const hasBranch = callees.length > 0 || leftOut > 0;

  const fold = element("span", "fold", hasBranch ? "▸" : "\u00a0");
  const name = element("span", shown.size ? "symbol" : "symbol dim", readable(shown.name) || "(unnamed)");
  name.title = `${shown.name}: ${shown.size ? counted(shown.size, "instruction") : "only declared"}`;
  const tags = [isRecursive && "recursive", both.some((it) => it.callsIndirectly) && "indirect calls"].filter(Boolean);
  const label = element("span", "", name, ...tags.flatMap((text) => [" ", tag(text)]));
  const who = element(hasBranch ? "button" : "span", "who", fold, label);
  const followed = functionsByName.get(shown.name)?.[0];
  const opener = followed && titled(link(placeOfFunction(followed), "→"), "Show its history");
  const beside = element("span", "beside", ...spaced(besideLabel(functions, row, tree.hasTwin), opener));
  const drawn = element("div", above.length ? "" : "tree", element("div", "call", who, beside));
  if (!hasBranch) return drawn;

  let branch = null;
  who.setAttribute("aria-expanded", false);
  who.onclick = () => {
    if (branch) {
      branch.hidden = !branch.hidden;
    } else {
      branch = drawn.appendChild(element("div", above.length < DEEPEST_INDENT ? "callees indented" : "callees"));
      tree.rowsToOpen -= callees.length + 1;
      if (leftOut) branch.append(note(`${counted(leftOut, "callee")} left out`));
      appendInSteps(branch, callees, 50, (callee) => drawCall(functions, callee, [...above, shown], tree));
    }
    fold.textContent = branch.hidden ? "▸" : "▾";
    who.setAttribute("aria-expanded", !branch.hidden);
  };
  if (tree.rowsToOpen > 0) who.onclick();
  return drawn;
}

function kernelRows({ functions, kernels }) {
  const rows = new Map();
  const isTwin = (id) => functions[id].original !== null && functions[id].original < kernels;
  for (let id = 0; id < kernels; id++) if (!isTwin(id)) rows.set(id, { own: id });
  for (let id = 0; id < kernels; id++) {
    if (!isTwin(id)) continue;
    const row = rows.get(functions[id].original);
    if (row && row.twin === undefined) row.twin = id;
    else rows.set(id, { own: id });
  }
  return [...rows.values()];
}

function showCalls() {
  const [stage, to, matches] = [byId("stage"), byId("trees"), bindFilter("kernel-filter", "find")];
  stage.replaceChildren(...run.calls.map((trees) => element("option", "", trees.stage)));
  Object.assign(stage, { hidden: !run.calls.length, selectedIndex: run.calls[Number(state.stage)] ? Number(state.stage) : 0 });
  stage.onchange = () => adjust({ stage: stage.selectedIndex });
  const trees = run.calls[stage.selectedIndex];
  if (!trees) return to.replaceChildren(note("The run failed, so there is no result."));
  if (!trees.kernels) return to.replaceChildren(note("The module has no kernels."));
  const rows = kernelRows(trees).filter(({ own }) => matches(trees.functions[own].name, demangled(trees.functions[own].name)));
  const hasTwins = rows.some((row) => row.twin !== undefined);
  const headings = element("div", "columns", element("span", "", "kernel"), hasTwins && element("span", "", "its twin"));
  to.replaceChildren(rows.length ? headings : note("No kernel matches."));
  appendInSteps(to, rows, 50, (row) =>
    drawCall(trees.functions, row, [], { hasTwin: row.twin !== undefined, rowsToOpen: ROWS_OPEN_AT_FIRST }),
  );
}
