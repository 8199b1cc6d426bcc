// The timeline and the size chart. They are for the eye and the mouse; the list of passes has the same figures.

const FLAME_HEIGHT = 19;

function makeSelectable(shapes) {
  shapes.forEach((shape, pass) => (shape.onclick = () => select(pass)));
  onSelect.push((chosen) => shapes.forEach((shape, pass) => shape.classList.toggle("chosen", pass === chosen)));
}

const axis = (...labels) => element("div", "axis", ...labels.map((label) => element("span", "", label)));

function drawTimeline() {
  const key = (kind, text) => element("span", "", element("i", kind), text);
  const legend = element("span", "legend", key("is-rust", "Rust"), key("is-llvm", "LLVM"), key("is-group", "group"));
  byId("timeline").firstElementChild.append(legend);
  if (!totalTime) return byId("timeline").append(note("No pass ran."));

  const shapes = new Map();
  for (const pass of passes) {
    const share = pass.nanoseconds / totalTime;
    const kind = pass.isRust ? "is-rust" : pass.isGroup ? "is-group" : "is-llvm";
    const flame = element("div", `flame ${kind}`, share > 0.04 && pass.name);
    flame.title = `${pass.name}: ${duration(pass.nanoseconds)} in ${counted(pass.runs, "run")}`;
    flame.style.left = `${(100 * pass.start) / totalTime}%`;
    flame.style.width = `${100 * share}%`;
    flame.style.top = `${pass.depth * FLAME_HEIGHT}px`;
    shapes.set(pass, flame);
  }
  const flames = element("div", "flames", ...shapes.values());
  flames.style.height = `${(Math.max(...passes.map((pass) => pass.depth)) + 1) * FLAME_HEIGHT}px`;
  flames.setAttribute("aria-hidden", "true");
  byId("timeline").append(flames, axis("0", ...[1, 2, 3, 4].map((quarter) => duration((totalTime * quarter) / 4))));
  makeSelectable(shapes);
}

function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children);
  return made;
}

// A group's own growth, such as deleting what was inlined, comes after its passes'.
function inOrderOfEnding(ids) {
  return ids.flatMap((id) => [...inOrderOfEnding(run.passes[id].children), run.passes[id]]);
}

function drawSize() {
  const steps = inOrderOfEnding(run.top).filter((pass) => (pass.isGroup ? pass.growth : !pass.isIdle));
  const sizes = [run.firstSize, ...steps.map((pass) => pass.sizeAfter)];
  const peak = Math.max(...sizes);
  const bar = (size, at, title) =>
    svg("rect", { x: at, y: peak - size, width: 1, height: Math.max(size, 0) }, svg("title", {}, title));
  const shapes = new Map(
    steps.map((pass, at) => [pass, bar(pass.sizeAfter, at + 1, `${number(pass.sizeAfter)} after ${pass.name}`)]),
  );
  shapes.forEach((shape, pass) => shape.classList.toggle("of-rust", pass.isRust));
  const outline = svg("path", { d: `M0 ${peak - sizes[0]}${sizes.map((size) => `V${peak - size}h1`).join("")}` });
  const frame = { viewBox: `0 0 ${sizes.length} ${peak || 1}`, preserveAspectRatio: "none", "aria-hidden": "true" };
  const chart = svg("svg", frame, bar(sizes[0], 0, `${number(sizes[0])} in the input`), ...shapes.values(), outline);
  byId("size").firstElementChild.append(element("span", "dim", `instructions, at most ${number(peak)}`));
  byId("size").append(element("div", "chart", chart), axis(`input: ${number(sizes[0])}`, `result: ${number(lastSize)}`));
  makeSelectable(shapes);
}
