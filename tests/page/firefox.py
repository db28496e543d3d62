"""Drives headless Firefox through WebDriver BiDi. FIREFOX names another program."""

import base64
import json
import os
import re
import subprocess
from pathlib import Path

import websocket
from browser import Browser, Tab
from harness import PATIENCE_S

# It needs no network, and so should look for none.
PREFERENCES = {
    "network.dns.disabled": True,
    "services.settings.server": "data:,",
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.w3c_touch_events.enabled": 1,
}
KEYS = {
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue006",
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}
EVENTS = ["log.entryAdded", "network.beforeRequestSent", "network.authRequired"]


class Firefox(Browser):
    def __init__(self):
        super().__init__()
        profile = Path(self.folder.name)
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in PREFERENCES.items())
        (profile / "user.js").write_text("".join(lines))
        program = os.environ.get("FIREFOX", "firefox-esr")
        self.process = subprocess.Popen(
            [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"],
            env=os.environ | {"HOME": str(profile), "TMPDIR": str(profile)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        address = next(filter(None, (re.search(r"ws://\S+", line) for line in self.process.stderr)))
        self.process.stderr.close()
        self.socket = websocket.create_connection(
            address[0] + "/session", PATIENCE_S, suppress_origin=True, http_no_proxy=["*"]
        )
        self.read, self.write = self.socket.recv, self.socket.send
        self.password = None
        self.call("session.new", capabilities={})

    def open(self, url, **options):
        return FirefoxTab(self, url, **options)

    def close(self):
        self.call("browser.close")
        self.process.wait(PATIENCE_S)
        self.socket.close()
        self.folder.cleanup()

    def notice(self, event):
        if event["method"] == "network.authRequired" and event["params"]["isBlocked"]:
            login = {"type": "password", "username": "me", "password": self.password}
            request = event["params"]["request"]["request"]
            answer = {"request": request, "action": "provideCredentials", "credentials": login}
            self.send("network.continueWithAuth", answer)

    def call(self, method, **parameters):
        return self.result_of(self.send(method, parameters))


class FirefoxTab(Tab):
    def __init__(self, browser, url, size=(1400, 760), password=None):
        self.browser = browser
        self.context = browser.call("browsingContext.create", type="tab")["context"]
        browser.call("session.subscribe", events=EVENTS, contexts=[self.context])
        self.call("browsingContext.setViewport", viewport={"width": size[0], "height": size[1]})
        if password:
            browser.password = password
            browser.call("network.addIntercept", phases=["authRequired"], contexts=[self.context])
        self.call("browsingContext.navigate", url=url, wait="complete")
        self.settle()

    def reload(self):
        self.call("browsingContext.reload", wait="complete")

    def close(self):
        self.call("browsingContext.close")

    def call(self, method, **parameters):
        return self.browser.call(method, context=self.context, **parameters)

    def heard(self, method):
        events = (event["params"] for event in self.browser.events if event["method"] == method)
        return [each for each in events if each.get("source", each).get("context") == self.context]

    def requests(self):
        return [each["request"]["url"] for each in self.heard("network.beforeRequestSent")]

    def errors(self):
        return [each["text"] for each in self.heard("log.entryAdded") if each["level"] == "error"]

    def value(self, expression):
        answer = self.browser.call(
            "script.evaluate",
            expression=f"Promise.resolve(({expression})).then(it => JSON.stringify(it ?? null))",
            target={"context": self.context},
            awaitPromise=True,
        )
        if answer["type"] == "exception":
            raise AssertionError(f"{expression[:500]}: {answer['exceptionDetails']['text']}")
        return json.loads(answer["result"]["value"])

    def perform(self, *sources):
        self.call("input.performActions", actions=sources)
        self.settle()

    def click_at(self, x, y, times=1):
        self.perform(pointer("mouse", 0, [move(x, y), *[DOWN, UP] * times]))

    def touch(self, *fingers):
        """Each finger is a list of the places that it passes."""
        paths = ([move(*place) for place in finger] for finger in fingers)
        steps = ([first, DOWN, *rest, UP] for first, *rest in paths)
        self.perform(*(pointer("touch", number, each) for number, each in enumerate(steps)))

    def press(self, *keys):
        kinds = ("keyDown", "keyUp")
        strokes = [{"type": kind, "value": KEYS.get(key, key)} for key in keys for kind in kinds]
        self.perform({"type": "key", "id": "keyboard", "actions": strokes})

    def screenshot(self):
        self.settle()
        return base64.b64decode(self.call("browsingContext.captureScreenshot")["data"])


DOWN = {"type": "pointerDown", "button": 0}
UP = {"type": "pointerUp", "button": 0}


def move(x, y):
    return {"type": "pointerMove", "x": round(x), "y": round(y)}


def pointer(kind, number, actions):
    source = {"type": "pointer", "id": f"{kind}-{number}", "parameters": {"pointerType": kind}}
    return source | {"actions": actions}
