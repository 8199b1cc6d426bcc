"""Opens a report in headless Chromium, runs JavaScript statements in it, and prints what they show.

usage: browse.py PAGE[#ADDRESS] STATEMENT...

The statements may call the functions in DRIVER, and each waits until the page has drawn all. `reload` loads the address
anew, `time` prints how long the last load took, and `picture FILE` saves the window. A script error, a dialog or a
request is a failure.
"""

import base64
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DRIVER = """
window.test = (() => {
  const said = [], faults = [];
  window.alert = window.confirm = window.prompt = () => faults.push("the page opened a dialog");
  window.onerror = (message) => faults.push(message);
  window.onunhandledrejection = (event) => faults.push(event.reason.stack);
  document.onsecuritypolicyviolation = (event) => faults.push(`the page asked for ${event.blockedURI}`);
  const all = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
  const click = (selector, text = "") =>
    all(selector).find((it) => it.textContent.includes(text)).dispatchEvent(new MouseEvent("click", { bubbles: true }));
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return {
    show: (selector) => all(selector).forEach((it) => said.push(it.innerText)),
    rows: (selector) => all(selector).forEach((it) => said.push(it.innerText.replace(/\\s+/g, " ").trim())),
    count: (selector) => said.push(`${all(selector).length} ${selector}`),
    address: () => said.push(decodeURIComponent(location.hash)),
    click,
    view: (title) => click("#views a", title),
    choose: (name) => click("[role=option]", name),
    press: (key, list = "#pass-list") => all(list)[0].dispatchEvent(new KeyboardEvent("keydown", { key })),
    type: (selector, value) => Object.assign(all(selector)[0], { value }).dispatchEvent(new Event("input")),
    async settle() {
      do await frame(); while (document.body?.ariaBusy !== "false" && !faults.length);
      await frame();
      return { said: said.splice(0), faults };
    },
  };
})();
"""


class Browser:
    """Chromium, spoken to through the pipes of its DevTools protocol."""

    def __init__(self, profile):
        (its_input, self.output), (our_input, its_output) = os.pipe(), os.pipe()
        flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --hide-scrollbars"
        start = f'exec chromium {flags} --remote-debugging-pipe "$0" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        command = ["sh", "-c", start, f"--user-data-dir={profile}"]
        self.process = subprocess.Popen(command, stdin=its_input, stdout=its_output)
        os.close(its_input)
        os.close(its_output)
        self.input, self.unread, self.session, self.calls = our_input, b"", {}, 0
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=1280, height=800, deviceScaleFactor=1, mobile=False)
        self.call("Page.addScriptToEvaluateOnNewDocument", source=DRIVER)

    def wait_for(self, key, value):
        while True:
            while b"\0" not in self.unread:
                self.unread += os.read(self.input, 1 << 20) or sys.exit("Chromium has ended")
            text, self.unread = self.unread.split(b"\0", 1)
            if (message := json.loads(text)).get(key) == value:
                return message

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        os.write(self.output, json.dumps(message).encode() + b"\0")
        return self.wait_for("id", self.calls)["result"]

    def run(self, statement):
        script = f"with (test) {{ {statement} }}; test.settle()"
        answer = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        result = answer["result"].get("value") or {"said": [], "faults": [str(answer["result"])]}
        sys.stdout.buffer.write("".join(f"{text}\n" for text in result["said"]).encode())
        if result["faults"]:
            sys.exit("\n".join([statement, *result["faults"]]))

    def load(self, method, **params):
        start = time.monotonic()
        self.call(method, **params)
        self.wait_for("method", "Page.loadEventFired")
        self.run("")
        return time.monotonic() - start


def main():
    page, _, address = sys.argv[1].partition("#")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        browser = Browser(folder)
        try:
            seconds = browser.load("Page.navigate", url=f"{Path(page).resolve().as_uri()}#{address}")
            for statement in sys.argv[2:]:
                if statement == "reload":
                    seconds = browser.load("Page.reload")
                elif statement == "time":
                    sys.stdout.buffer.write(f"{seconds:.2f} s\n".encode())
                elif statement.startswith("picture "):
                    picture = base64.b64decode(browser.call("Page.captureScreenshot")["data"])
                    Path(statement.removeprefix("picture ")).write_bytes(picture)
                else:
                    browser.run(statement)
        finally:
            browser.process.terminate()
            browser.process.wait()


main()
