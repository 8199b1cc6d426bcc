// What a pass did to a function.

const LINES_AT_ONCE = 1000;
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

function diffLines(step, text) {
  const lines = readable(text).split("\n").slice(0, -1);
  // Each removed line's partner: the next added one that is like it. They are sought as the lines are drawn.
  const [parts, kinds] = [new Map(), { "+": "added", "-": "removed", "@": "skipped" }];
  let next = 0;
  function draw(line, at) {
    if (line[0] === "-") {
      if (lines[at - 1]?.[0] !== "-") for (next = at; lines[next]?.[0] === "-"; ) next++;
      const marked = lines[next]?.[0] === "+" && markedPair([line, lines[next]]);
      if (marked) parts.set(at, marked[0]).set(next++, marked[1]);
    }
    const plain = line[0] === "@" ? `  ⋯ ${counted(Number(line.slice(1)), "line")}` : line;
    return element("div", kinds[line[0]], ...(parts.get(at) ?? [plain]));
  }
  const drawn = element("div", "lines");
  if (step.linesLeftOut) drawn.append(element("div", "skipped", `  ${counted(step.linesLeftOut, "line")} left out at the end`));
  appendInSteps(drawn, lines, LINES_AT_ONCE, draw);
  return drawn;
}

function drawDiff(step) {
  if (step.kind === "removed") return note("It removed the function.");
  return later(step.text, (text) => diffLines(step, text));
}

function diffFacts(step) {
  const kind = { cloned: "clone, against its original", added: "new", removed: "removed" }[step.kind];
  return spaced(
    step.added && element("span", "plus", signed(step.added)),
    step.removed && element("span", "minus", signed(-step.removed)),
    (step.added || step.removed) && element("span", "dim", "lines"),
    kind && tag(kind, step.kind === "cloned" ? "clone" : ""),
  );
}
