"""A `mini-broker serve` of three nodes, driven over HTTP."""

import http.client
import itertools
import json
import os
import subprocess
from urllib.parse import urlencode, urlsplit

from driver import TIMEOUT_S


class Cluster:
    def __init__(self, program, debug, clock="manual", settings=()):
        # On a manual clock, a loaded machine evicts nobody.
        options = ["--port", "0", "--brokers", "3", "--clock", clock, "--stdio"]
        options += [f"--config={setting}" for setting in settings]
        self._process = subprocess.Popen(
            [program, "serve", *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env={**os.environ, "MINI_BROKER_DEBUG": "1" if debug else "0"},
        )
        self._refs = itertools.count(1)
        ready = json.loads(self._process.stdout.readline())
        self.bootstrap = ready["bootstrap"]
        self._control = http.client.HTTPConnection(
            urlsplit(ready["control"]).netloc, timeout=2 * TIMEOUT_S
        )

    def close(self):
        self._control.close()
        self._process.kill()
        self._process.communicate()

    def ask_program(self, call, **fields):
        """A call of docs/fixtures.md."""
        request = {"call": call, "ref": next(self._refs), **fields}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        while (reply := json.loads(self._process.stdout.readline()))["event"] != "reply":
            pass
        assert "error" not in reply, reply["error"]
        return reply

    def _call(self, method, path, body=None):
        self._control.request(method, f"/v1/{path}", body)
        reply = self._control.getresponse()
        answer = json.load(reply)
        assert reply.status == 200, answer["error"]
        return answer

    def get(self, path, **query):
        return self._call("GET", f"{path}?{urlencode(query)}" if query else path)

    def post(self, path, **body):
        return self._call("POST", path, json.dumps(body))

    def do(self, action, **fields):
        self.post("actions", do=action, **fields)

    def when(self, point, *actions, **fields):
        self.post("rules", when={"point": point, **fields}, then=actions)

    def wait(self, condition, **fields):
        self.post("wait", until={"condition": condition, **fields}, timeout_ms=TIMEOUT_S * 1000)

    def topics(self):
        return self.get("snapshot")["topics"]

    def values(self, topic):
        return [each["value"] for each in self.get("records", topic=topic, partition=0)["records"]]

    def check_clean(self):
        """Every rule fired, every action was possible, and no request was unreadable."""
        bad_requests = [e for e in self.get("history")["events"] if e["kind"] == "bad_request"]
        problems = (
            self.get("unfired-rules")["unfired_rules"] + self.get("failures")["failures"]
        ) + [event["detail"] for event in bad_requests]
        assert not problems, problems
