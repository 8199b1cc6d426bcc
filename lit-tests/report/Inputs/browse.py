"""Opens a report in headless Chromium, runs JavaScript statements in it, and prints what they show.

usage: browse.py PAGE STATEMENT...

The statements may call the functions in DRIVER. A script error or a dialog on the page is a failure.
"""

import json
import re
import subprocess
import sys
import tempfile
from html import unescape
from pathlib import Path

WATCHER = """<script>
const faults = [];
window.alert = window.confirm = window.prompt = () => faults.push("the page opened a dialog");
window.onerror = (message) => faults.push(message);
document.onsecuritypolicyviolation = (event) => faults.push(`the page asked for ${event.blockedURI}`);
</script>"""

DRIVER = """<script>
window.onload = () => {
  const said = [];
  const all = (selector) => [...document.querySelectorAll(selector)];
  const show = (selector) => all(selector).forEach((found) => said.push(found.innerText));
  const rows = (selector) =>
    all(selector).filter((it) => it.offsetParent).forEach((it) => said.push(it.innerText.replace(/\\s+/g, " ")));
  const count = (selector) => said.push(`${all(selector).length} ${selector}`);
  const click = (selector, text) => all(selector).find((it) => it.textContent.includes(text)).click();
  const choose = (name) => click("[role=option]", name);
  const press = (key) => all("[role=listbox]")[0].dispatchEvent(new KeyboardEvent("keydown", { key }));
  try { STATEMENTS } catch (error) { faults.push(String(error)); }
  setTimeout(() => (document.documentElement.textContent = JSON.stringify({ said, faults })));
};
</script>"""


def main() -> None:
    page = Path(sys.argv[1]).read_text(encoding="utf-8").replace("<head>", "<head>" + WATCHER, 1)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "page.html")
        copy.write_text(page + DRIVER.replace("STATEMENTS", ";".join(sys.argv[2:])), encoding="utf-8")
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        flags += ["--window-size=1280,800", "--virtual-time-budget=1000", f"--user-data-dir={folder}/profile"]
        browser = subprocess.run(
            ["chromium", *flags, "--dump-dom", copy.as_uri()], capture_output=True, encoding="utf-8", check=False
        )
    found = re.search(r"<html[^>]*>(\{.*\})</html>", browser.stdout, re.DOTALL)
    if not found:
        sys.exit(f"Chromium did not run the page:\n{browser.stderr}")
    result = json.loads(unescape(found[1]))
    sys.stdout.buffer.write("".join(f"{text}\n" for text in result["said"]).encode())
    if result["faults"]:
        sys.exit("\n".join(result["faults"]))


main()
