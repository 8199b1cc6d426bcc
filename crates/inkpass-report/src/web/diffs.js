// What the selected pass did to each function.

const LINES_OPEN_AT_FIRST = 400;
const MOST_PAIRS = 40000;

const words = (line) => line.slice(1).match(/[%@]?[\w.$]+|\s+|[^]/gu) ?? [];
const masked = (word) => word.replace(/^%\d+$/, "%");

// For each of two lists of words, which are not in their longest common subsequence.
function differingWords(before, after) {
  const [a, b] = [before.map(masked), after.map(masked)];
  const longest = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length; i--; )
    for (let j = b.length; j--; )
      longest[i][j] = a[i] === b[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
  const differs = [a.map(() => true), b.map(() => true)];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) differs[0][i++] = differs[1][j++] = false;
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return differs;
}

// Two versions of a line with their differences marked, unless they have too little in common.
function markedPair(pair) {
  const lists = pair.map(words);
  if (lists[0].length * lists[1].length > MOST_PAIRS) return null;
  const differs = differingWords(...lists);
  const common = sum(lists[0].filter((_, at) => !differs[0][at]), (word) => word.length);
  if (common < (pair[0].length + pair[1].length) / 4) return null;
  const isSame = differs.every((side) => !side.includes(true));
  return lists.map((list, side) => {
    const isMarked = (word, at) => (isSame ? word !== lists[1 - side][at] : differs[side][at]);
    return [pair[side][0], ...list.map((word, at) => (isMarked(word, at) ? element("mark", "", word) : word))];
  });
}

function diffLines(diff) {
  const lines = diff.text.split("\n").slice(0, -1);
  const parts = lines.map((line) => [line[0] === "@" ? `  ⋯ ${counted(Number(line.slice(1)), "line")}` : line]);
  for (let at = 0; at < lines.length; at++) {
    const first = at;
    while (lines[at]?.[0] === "-") at++;
    for (let old = first, next = at; old < at && lines[next]?.[0] === "+"; old++) {
      const marked = markedPair([lines[old], lines[next]]);
      if (marked) [parts[old], parts[next++]] = marked;
    }
  }
  const kinds = { "+": "added", "-": "removed", "@": "skipped" };
  const drawn = element("div", "lines");
  lines.forEach((line, at) => drawn.append(element("div", kinds[line[0]], ...parts[at])));
  if (diff.linesLeftOut) drawn.append(element("div", "skipped", `  ⋯ ${counted(diff.linesLeftOut, "more line")} left out`));
  return drawn;
}

function drawDiff(diff, isOpen) {
  const tag = { cloned: "clone, against its original", added: "new", removed: "removed" }[diff.kind];
  const facts = [
    element("span", "symbol", diff.function),
    diff.added && element("span", "plus", signed(diff.added)),
    diff.removed && element("span", "minus", signed(-diff.removed)),
    tag && element("span", diff.kind === "cloned" ? "tag clone" : "tag", tag),
    diff.isCombined && element("span", "tag", "several passes together"),
  ];
  const details = element("details", "diff", element("summary", "", ...facts.flatMap((fact) => (fact ? [fact, " "] : []))));
  details.ontoggle = () => details.open && details.children.length === 1 && details.append(diffLines(diff));
  details.open = isOpen;
  details.ontoggle();
  return details;
}

function whyNoDiffs(pass) {
  if (pass.isGroup && !pass.isIdle) return "The passes inside this group have the diffs.";
  if (!pass.changingRuns) return "It changed nothing.";
  return "No function reads differently. It may have changed globals, metadata or attributes.";
}

function drawChanges() {
  const [facts, to] = [element("span", "dim"), byId("diffs")];
  const heading = document.createTextNode("Changes");
  byId("changes").firstElementChild.replaceChildren(heading, facts);
  onSelect.push((pass) => {
    heading.textContent = `Changes by ${pass.name}`;
    facts.textContent = `${counted(pass.diffs.length, "diff")} · ${counted(pass.runs, "run")} · ${duration(pass.nanoseconds)}`;
    to.replaceChildren();
    to.scrollTop = 0;
    if (pass.diffsLeftOut) to.append(note(`Up to ${counted(pass.diffsLeftOut, "diff")} left out to bound the report.`));
    if (pass.isUnprinted) to.append(note("Its diffs were left out to bound the report."));
    if (!to.children.length && !pass.diffs.length) to.append(note(whyNoDiffs(pass)));
    // Clones say most about what a pass is for, and removed functions least.
    const rank = (diff) => ["cloned", "changed", "added", "removed"].indexOf(diff.kind);
    let lines = 0;
    appendInSteps(to, [...pass.diffs].sort((a, b) => rank(a) - rank(b)), 100, (diff) => {
      const isOpen = lines < LINES_OPEN_AT_FIRST && diff.kind !== "removed";
      lines += diff.added + diff.removed + 10;
      return drawDiff(diff, isOpen);
    });
  });
}
