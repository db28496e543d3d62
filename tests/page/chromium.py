"""Drives headless Chromium through its DevTools pipe. CHROMIUM names another program."""

import base64
import os
import select
import shutil
import socket
import subprocess

from browser import Browser, Tab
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
KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "End": 35, "Home": 36, "ArrowDown": 40}


class Chromium(Browser):
    def __init__(self):
        super().__init__()
        names = [os.environ.get("CHROMIUM", "chromium-headless-shell"), "chromium"]
        program = next(filter(None, map(shutil.which, names)))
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
        self.password = None

    def open(self, url, **options):
        return ChromiumTab(self, url, **options)

    def close(self):
        self.call("Browser.close")
        self.process.wait(PATIENCE_S)
        self.pipe.close()
        self.folder.cleanup()

    def read(self):
        while b"\0" not in self.unread:
            ready = select.select([self.pipe], [], [], PATIENCE_S)[0]
            data = self.pipe.recv(1 << 20) if ready else b""
            if not data:
                raise AssertionError("Chromium has stopped, or does not answer")
            self.unread += data
        text, _, self.unread = self.unread.partition(b"\0")
        return text

    def write(self, text):
        self.pipe.sendall(text.encode() + b"\0")

    def notice(self, event):
        if not event["method"].startswith("Fetch."):
            return
        answer, method = {"requestId": event["params"]["requestId"]}, "Fetch.continueRequest"
        if event["method"] == "Fetch.authRequired":
            login = {"response": "ProvideCredentials", "username": "me", "password": self.password}
            answer, method = answer | {"authChallengeResponse": login}, "Fetch.continueWithAuth"
        self.send(method, answer, sessionId=event["sessionId"])

    def call(self, method, session=None, **parameters):
        more = {"sessionId": session} if session else {}
        return self.result_of(self.send(method, parameters, **more))


class ChromiumTab(Tab):
    def __init__(self, browser, url, size=(1400, 760), scheme="light", password=None):
        self.browser = browser
        self.target = browser.call("Target.createTarget", url="about:blank")["targetId"]
        attached = browser.call("Target.attachToTarget", targetId=self.target, flatten=True)
        self.session = attached["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        self.prefer(scheme)
        if password:
            browser.password = password
            self.call("Fetch.enable", handleAuthRequests=True)
        self.load("Page.navigate", url=url)

    def load(self, method, **parameters):
        loads = len(self.heard("Page.loadEventFired"))
        self.call(method, **parameters)
        while len(self.heard("Page.loadEventFired")) == loads:
            self.browser.receive()
        self.settle()

    def reload(self):
        self.load("Page.reload")

    def close(self):
        self.browser.call("Target.closeTarget", targetId=self.target)

    def call(self, method, **parameters):
        return self.browser.call(method, self.session, **parameters)

    def heard(self, method):
        ours = (event for event in self.browser.events if event.get("sessionId") == self.session)
        return [event["params"] for event in ours if event["method"] == method]

    def requests(self):
        return [each["request"]["url"] for each in self.heard("Network.requestWillBeSent")]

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

    def click_at(self, x, y, times=1):
        for count in range(1, times + 1):
            for kind in ("mousePressed", "mouseReleased"):
                press = {"x": x, "y": y, "button": "left", "clickCount": count}
                self.call("Input.dispatchMouseEvent", type=kind, **press)
        self.settle()

    def touch(self, *fingers):
        """Each finger is a list of the places that it passes."""
        for step, places in enumerate(zip(*fingers, strict=True)):
            points = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(places)]
            kind = "touchMove" if step else "touchStart"
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=points)
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.settle()

    def press(self, *keys):
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            stroke = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **stroke)
            self.call("Input.dispatchKeyEvent", type="keyUp", **stroke)
        self.settle()

    def prefer(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)

    def screenshot(self):
        self.settle()
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
