"""What the drivers of Chromium and Firefox share."""

import json
import tempfile
from pathlib import Path

from harness import PATIENCE_S


class Browser:
    """Both protocols number their commands, and send events between the answers."""

    def __init__(self):
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.last_id = 0
        self.events = []

    def send(self, method, parameters, **more):
        self.last_id += 1
        self.write(json.dumps({"id": self.last_id, "method": method, "params": parameters} | more))
        return self.last_id

    def receive(self):
        message = json.loads(self.read())
        if "method" in message:
            self.events.append(message)
            self.notice(message)
        return message

    def result_of(self, command):
        while (answer := self.receive()).get("id") != command:
            pass
        if "error" in answer:
            raise AssertionError(str(answer))
        return answer["result"]

    def saved(self, html):
        """Returns the address of a new file with this content."""
        path = Path(self.folder.name) / f"{self.last_id}.html"
        path.write_text(html)
        return path.as_uri()


class Tab:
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

    def until_usable(self, selector):
        self.until(f"{found(selector)}.getAttribute('aria-disabled') === 'false'")

    def texts(self, selector):
        return self.value(f"{all_found(selector)}.map(each => each.textContent)")

    def rows(self, selector):
        rows = all_found(selector + " tbody tr")
        return self.value(f"{rows}.map(row => [...row.cells].map(cell => cell.textContent))")

    def box(self, selector):
        return self.value(f"{found(selector)}.getBoundingClientRect().toJSON()")

    def middle(self, selector):
        self.value(f"{found(selector)}.scrollIntoView({{block: 'nearest'}})")
        box = self.box(selector)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, selector, times=1):
        self.click_at(*self.middle(selector), times)

    def tap(self, selector):
        self.touch([self.middle(selector)])

    def is_in_view(self, selector):
        """Whether a reader sees its first line, without scrolling."""
        return self.value(f"""(() => {{
            const wanted = {found(selector)};
            const {{x, y, width, height}} = wanted.getBoundingClientRect();
            const shown = document.elementFromPoint(x + width / 2, y + Math.min(height / 2, 8));
            return wanted.contains(shown);
        }})()""")

    def type(self, selector, text):
        """In place of what the field holds."""
        self.value(f"{found(selector)}.focus(), {found(selector)}.select()")
        self.press(*(text or ["Backspace"]))

    def tab_to(self, selector):
        for _ in range(60):
            if self.value(f"document.activeElement === {found(selector)}"):
                return
            self.press("Tab")
        raise AssertionError(f"the Tab key never reaches {selector}")


def found(selector):
    return f"document.querySelector({json.dumps(selector)})"


def all_found(selector):
    return f"[...document.querySelectorAll({json.dumps(selector)})]"
