// The timeline and the charts of size. They are for the eye and the mouse; the lists beside them have the same figures.

const FLAME_HEIGHT = 19;

const axis = (...labels) => element("div", "axis", ...labels.map((label) => element("span", "", label)));

function markShape(shapes, chosen) {
  shapes.forEach((shape, key) => shape.classList.toggle("chosen", key === chosen));
}

// Returns each pass's shape.
function drawTimeline(choose) {
  const key = (kind, text) => element("span", "", element("i", kind), text);
  const legend = element("span", "legend", key("is-rust", "Rust"), key("is-llvm", "LLVM"), key("is-group", "group"));
  byId("timeline").firstElementChild.append(legend);
  const shapes = new Map();
  if (!run.totalTime) {
    byId("timeline").append(note("No pass ran."));
    return shapes;
  }
  for (const pass of passes) {
    const share = pass.nanoseconds / run.totalTime;
    const kind = pass.isRust ? "is-rust" : pass.isGroup ? "is-group" : "is-llvm";
    const flame = element("div", `flame ${kind}`, share > 0.04 && pass.name);
    flame.title = `${passName(pass)}: ${duration(pass.nanoseconds)} in ${counted(pass.runs, "run")}`;
    flame.style.left = `${(100 * pass.start) / run.totalTime}%`;
    flame.style.width = `${100 * share}%`;
    flame.style.top = `${pass.depth * FLAME_HEIGHT}px`;
    flame.onclick = () => choose(pass);
    shapes.set(pass, flame);
  }
  const flames = element("div", "flames", ...shapes.values());
  flames.style.height = `${(largest(passes, (pass) => pass.depth) + 1) * FLAME_HEIGHT}px`;
  flames.setAttribute("aria-hidden", "true");
  byId("timeline").append(flames, axis("0", ...[1, 2, 3, 4].map((quarter) => duration((run.totalTime * quarter) / 4))));
  return shapes;
}

function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  children.forEach((child) => made.append(child));
  return made;
}

// A bar for `firstSize`, and one for each of `steps`, which `describe` gives a pass and a size. Returns each one's shape.
function drawSizes(section, firstSize, steps, describe, choose) {
  const sizes = [firstSize, ...steps.map((step) => describe(step).size)];
  const peak = largest(sizes, (size) => size);
  const bar = (at, title) =>
    svg("rect", { x: at, y: peak - sizes[at], width: 1, height: Math.max(sizes[at], 0) }, svg("title", {}, title));
  const frame = { viewBox: `0 0 ${sizes.length} ${peak || 1}`, preserveAspectRatio: "none", "aria-hidden": "true" };
  const [chart, shapes] = [svg("svg", frame, bar(0, `${number(firstSize)} in the input`)), new Map()];
  steps.forEach((step, at) => {
    const { pass, size } = describe(step);
    const shape = chart.appendChild(bar(at + 1, `${number(size)} after ${pass ? passName(pass) : "a pass"}`));
    shape.classList.toggle("of-rust", Boolean(pass?.isRust));
    shape.onclick = () => choose(step);
    shapes.set(step, shape);
  });
  chart.append(svg("path", { d: `M0 ${peak - firstSize}${sizes.map((size) => `V${peak - size}h1`).join("")}` }));
  section.firstElementChild.append(element("span", "dim", `instructions, at most ${number(peak)}`));
  const end = `${errors.length ? "when the run failed" : "result"}: ${number(sizes.at(-1))}`;
  section.append(element("div", "chart", chart), axis(`input: ${number(firstSize)}`, end));
  return shapes;
}
