// The run: the store that `store.rs` writes, and the passes, functions and messages in it.

const stored = JSON.parse(byId("run").textContent);

function placeOf(id) {
  const [shelf, place] = [stored.shelves[id % stored.shelves.length], Math.floor(id / stored.shelves.length)];
  const chunk = shelf.find(([first, count]) => first <= place && place < first + count);
  return chunk && [chunk, place - chunk[0]];
}

// Whether an item was recorded, and found room.
const has = (id) => id !== null && id !== undefined && placeOf(id) !== undefined;

function inflated(base64) {
  const [text, stream] = [atob(base64), new DecompressionStream("deflate-raw")];
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(stream)).json();
}

async function load(id) {
  const [chunk, at] = placeOf(id);
  if (typeof chunk[2] === "string") chunk[2] = inflated(chunk[2]);
  return (await chunk[2])[at];
}

const loadAll = async (batches) => (await Promise.all(batches.filter(has).map(load))).flat();

let unfinished = 0;

async function whileBusy(work) {
  document.body.ariaBusy = ++unfinished > 0;
  try {
    await work();
  } finally {
    document.body.ariaBusy = --unfinished > 0;
  }
}

// An element that gets what `draw` makes of an item, once that is unpacked.
function later(id, draw) {
  const made = element("div", "later");
  if (has(id)) whileBusy(async () => made.append(draw(await load(id))));
  else made.append(note("This was left out to bound the page. --report-function keeps all about a function."));
  return made;
}

let run, functions, messages, errors, readableNames, functionsByName;
// In the order of the pipeline. A pass's place here, from 1, is its one number all over the page.
const passes = [];

// `names.rs` finds symbols in the same way.
const SYMBOL = /(?<![\w$.])_[ZR][\w$]*(?:\.+[\w$]+)*/g;
const demangled = (text) =>
  text.replace(SYMBOL, (symbol, at) => {
    const name = readableNames.get(symbol);
    return name === undefined ? symbol : text[at - 1] === "@" ? `"${name}"` : name;
  });
const readable = (text) => (state.mangled ? text : demangled(text));
const passName = (pass) => `#${pass.number} ${pass.name}`;

// Gives each pass its depth, its start, and the module's size before and after it.
function layOut(ids, depth, start, size) {
  for (const id of ids) {
    const pass = Object.assign(run.passes[id], { number: passes.length + 1, depth, start, sizeBefore: size, steps: [] });
    passes.push(pass);
    size = pass.sizeAfter = layOut(pass.children, depth + 1, start, size) + pass.growth;
    start += pass.nanoseconds;
  }
  return size;
}

function readFunction(it) {
  let sizeBefore = it.firstSize;
  it.steps = it.steps.map(([id, kind, size, diff]) => {
    const [text, added, removed, linesLeftOut] = diff ?? [null, 0, 0, 0];
    const step = { of: it, pass: run.passes[id], kind, size, sizeBefore, text, added, removed, linesLeftOut };
    step.pass?.steps.push(step);
    sizeBefore = size;
    return step;
  });
  Object.assign(it, { readable: demangled(it.name), messages: [] });
  return it;
}

function readMessage([sort, text, detail, help, id, name, source, line]) {
  const message = { sort, text, detail, help, pass: run.passes[id], name, source, line };
  message.of = functionsByName.get(name)?.[0];
  message.of?.messages.push(message);
  return message;
}

async function readRun() {
  run = await load(stored.head);
  const lists = await Promise.all([run.names, run.functions, run.messages].map(loadAll));
  readableNames = new Map(lists[0]);
  run.lastSize = layOut(run.top, 0, 0, run.firstSize);
  run.totalTime = sum(run.top, (id) => run.passes[id].nanoseconds);
  run.counts = Object.fromEntries(run.messageCounts);
  functions = lists[1].map(readFunction);
  functionsByName = grouped(functions, (it) => it.name);
  for (const it of functions) {
    for (const name of it.formerNames) if (!functionsByName.has(name)) functionsByName.set(name, [it]);
  }
  for (const clone of functions.filter((it) => it.original !== null)) {
    const namesakes = functionsByName.get(clone.original) ?? [];
    clone.cloneOf = namesakes.find((it) => it.unit === clone.unit) ?? namesakes[0];
    if (clone.cloneOf) clone.cloneOf.clone ??= clone;
  }
  messages = lists[2].map(readMessage);
  errors = messages.filter((message) => message.sort === "error");
  for (const pass of [...passes].reverse()) {
    pass.hasFailed = errors.some((error) => error.pass === pass);
    pass.isIdle =
      !pass.name.startsWith("(") && !pass.steps.length && !pass.growth && !pass.hasFailed && !((pass.isRust || run.chosen !== null) && pass.changingRuns) &&
      pass.children.every((child) => run.passes[child].isIdle);
  }
}
