// The list of passes, which the keyboard steps through.

function passRow(pass) {
  const name = element("span", `name ${pass.isRust ? "rust" : pass.isGroup ? "dim" : ""}`, pass.name);
  name.style.paddingLeft = `${Math.min(pass.depth, 8) * 9}px`;
  const growth = element("span", "growth", signed(pass.sizeAfter - pass.sizeBefore));
  growth.title = "instructions";
  const row = element("div", "pass", name, growth, element("span", "time", duration(pass.nanoseconds)));
  Object.assign(row, { id: `pass-${pass.id}`, title: pass.name, onclick: () => select(pass) });
  row.setAttribute("role", "option");
  return row;
}

function drawPasses() {
  const list = byId("pass-list");
  const rows = new Map(passes.map((pass) => [pass, passRow(pass)]));
  list.append(...rows.values());

  function refresh() {
    rows.forEach((row, pass) => {
      row.hidden = pass.isIdle && !pass.isRust && pass !== selected && !byId("show-idle").checked;
      row.setAttribute("aria-selected", pass === selected);
    });
    const row = rows.get(selected);
    if (!row) return;
    list.setAttribute("aria-activedescendant", row.id);
    // `scrollIntoView` would move the page too.
    const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
    list.scrollTop = Math.max(lowest, Math.min(list.scrollTop, row.offsetTop));
  }
  onSelect.push(refresh);
  byId("show-idle").onchange = refresh;

  list.onkeydown = (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[event.key];
    const shown = passes.filter((pass) => !rows.get(pass).hidden);
    if (!move || !shown.length) return;
    event.preventDefault();
    select(shown[Math.max(0, Math.min(shown.length - 1, shown.indexOf(selected) + move))]);
  };
}
