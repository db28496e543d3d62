"""One run of a case: a cluster, and an application that the case drives call by call.

The drivers speak the protocol of ../clients/driver.py, but each `op` is one call of the library,
on a client that stays. Nothing polls unless the case does.
"""

import time
from pathlib import Path

from cluster import Cluster
from driver import TIMEOUT_S, Driver

TOPIC = "orders"
GROUP = "billing"
FIRST = {"topic": TOPIC, "partition": 0}
# A client that has repeated one failing request this often, on a healthy cluster, is stuck.
STUCK_AFTER = 10


def action(name, **fields):
    return {"do": name, **fields}


def numbers(first, last):
    return [str(number) for number in range(first, last + 1)]


def appending(first, last):
    return action("append", **FIRST, records=[{"value": each} for each in numbers(first, last)])


class Kafka(Cluster):
    def __init__(self):
        super().__init__(Path(__file__).with_name("broker_with_racks"), debug=False)

    def create_topic(self, partitions=1):
        self.post("topics", name=TOPIC, partitions=partitions)
        self.do("move_leader", **FIRST, to=1)

    def append(self, first, last):
        self.post("actions", **appending(first, last))

    def rule(self, point, *actions, **fields):
        """Gives the rule's id."""
        return self.post("rules", when={"point": point, **fields}, then=actions)["id"]

    def cancel(self, rule):
        self._call("DELETE", f"rules/{rule}")

    def holds(self, condition, **fields):
        return self.post("check", condition=condition, **fields)["holds"]

    def fired(self, rule):
        return self.holds("fired", rule=rule)

    def refusals(self, api, node, error):
        wanted = {"kind": "request_failed", "detail": api, "node": node, "error": error}.items()
        events = self.get("history")["events"]
        return sum(1 + event.get("repeats", 0) for event in events if wanted <= event.items())


class Application(Driver):
    def __init__(self, release, arguments, log, kafka):
        super().__init__(arguments, log)
        self.release = release
        self._kafka = kafka
        # The values that polls have returned, and the partitions that they reported lost.
        self.read = []
        self.lost = []

    def check_version(self):
        self.wait("the driver starts", lambda: self.version, [])
        assert self.version == self.release.version, f"the installed version is {self.version}"

    def settings(self, own, preset=""):
        library = self.release.library + preset
        return self._kafka.get("client-config", id="app", client=library) | own

    def call(self, op, **fields):
        return self.start(op, op=op, **fields).finish()

    def subscribe(self, own_settings):
        self.call("subscribe", topic=TOPIC, group=GROUP, settings=self.settings(own_settings))

    def poll(self):
        answer = self.call("poll")
        self.read += answer["values"]
        self.lost += answer.get("lost", [])

    def poll_until(self, what, holds):
        deadline = time.monotonic() + TIMEOUT_S
        while not holds():
            assert time.monotonic() < deadline, f"timed out until {what}; read {self.read}"
            self.poll()

    def read_through(self, value):
        self.poll_until(f"{value} is read", lambda: str(value) in self.read)

    def last_call(self, op):
        """Makes a call, ends the driver's input, and gives its exit status and its log."""
        command = self.start(op, op=op)
        with self._changed:
            over = self._changed.wait_for(lambda: command.ended or self._exited, TIMEOUT_S)
        assert over and not command.error, f"{op} failed: {command.error or 'it timed out'}"
        self._process.stdin.close()
        return self._process.wait(TIMEOUT_S), Path(self._log).read_text()
