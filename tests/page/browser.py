"""Drives headless Chromium through its DevTools pipe. CHROMIUM names another program."""

import base64
import json
import os
import select
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from harness import PATIENCE_S

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-lcd-text",
    "--remote-debugging-pipe",
]
KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "Home": 36, "ArrowDown": 40}


class Browser:
    def __init__(self):
        names = [os.environ.get("CHROMIUM", "chromium-headless-shell"), "chromium"]
        program = next(filter(None, map(shutil.which, names)))
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = [*FLAGS, f"--user-data-dir={self.folder.name}/profile"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        self.pipe, theirs = socket.socketpair()
        # Chromium reads commands from descriptor 3 and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4<&0 </dev/null', "sh", program, *flags, "about:blank"],
            stdin=theirs,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        theirs.close()
        self.unread = b""
        self.last_id = 0
        self.events = []

    def close(self):
        self.call("Browser.close")
        self.process.wait(PATIENCE_S)
        self.pipe.close()
        self.folder.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            ready = select.select([self.pipe], [], [], PATIENCE_S)[0]
            data = self.pipe.recv(1 << 20) if ready else b""
            if not data:
                raise AssertionError("Chromium has stopped, or does not answer")
            self.unread += data
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, session=None, **parameters):
        self.last_id += 1
        command = {"id": self.last_id, "method": method, "params": parameters}
        self.pipe.sendall(
            json.dumps(command | ({"sessionId": session} if session else {})).encode()
        )
        self.pipe.sendall(b"\0")
        while (answer := self.receive()).get("id") != self.last_id:
            pass
        if "error" in answer:
            raise AssertionError(f"{method}: {answer['error']}")
        return answer["result"]

    def saved(self, html):
        """Returns the address of a new file with this content."""
        path = Path(self.folder.name) / f"{self.last_id}.html"
        path.write_text(html)
        return path.as_uri()


class Tab:
    def __init__(self, browser, url, size=(1400, 760), scheme="light"):
        self.browser = browser
        self.target = browser.call("Target.createTarget", url="about:blank")["targetId"]
        attached = browser.call("Target.attachToTarget", targetId=self.target, flatten=True)
        self.session = attached["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        self.prefer(scheme)
        self.call("Page.navigate", url=url)
        while not self.heard("Page.loadEventFired"):
            browser.receive()
        self.settle()

    def close(self):
        self.browser.call("Target.closeTarget", targetId=self.target)

    def call(self, method, **parameters):
        return self.browser.call(method, self.session, **parameters)

    def heard(self, method):
        ours = (event for event in self.browser.events if event.get("sessionId") == self.session)
        return [event["params"] for event in ours if event["method"] == method]

    def errors(self):
        """Exceptions, and what the console shows, such as a breach of the security policy."""
        logged = [each["entry"] for each in self.heard("Log.entryAdded")]
        return [str(each) for each in self.heard("Runtime.exceptionThrown")] + [
            entry["text"] for entry in logged if entry["level"] == "error"
        ]

    def value(self, expression):
        answer = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in answer:
            raise AssertionError(f"{expression}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def settle(self):
        self.value("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def until(self, condition):
        self.value(f"""new Promise((done, fail) => {{
            setTimeout(() => fail(Error('never held')), {PATIENCE_S * 900});
            const look = () => ({condition}) ? done() : setTimeout(look, 20);
            look();
        }})""")

    def until_text(self, selector, text):
        self.until(f"{found(selector)}.textContent.includes({json.dumps(text)})")

    def texts(self, selector):
        return self.value(f"{all_found(selector)}.map(each => each.textContent)")

    def rows(self, selector):
        rows = all_found(selector + " tbody tr")
        return self.value(f"{rows}.map(row => [...row.cells].map(cell => cell.textContent))")

    def click_at(self, x, y):
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.settle()

    def click(self, selector):
        box = self.value(f"{found(selector)}.getBoundingClientRect().toJSON()")
        self.click_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def press(self, *keys):
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            stroke = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **stroke)
            self.call("Input.dispatchKeyEvent", type="keyUp", **stroke)
        self.settle()

    def tab_to(self, selector):
        for _ in range(60):
            if self.value(f"document.activeElement === {found(selector)}"):
                return
            self.press("Tab")
        raise AssertionError(f"the Tab key never reaches {selector}")

    def prefer(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)

    def screenshot(self):
        self.settle()
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])


def found(selector):
    return f"document.querySelector({json.dumps(selector)})"


def all_found(selector):
    return f"[...document.querySelectorAll({json.dumps(selector)})]"
