"""Starts the real program on free ports, and talks to it as a user would."""

import http.client
import json
import os
import signal
import socket
import subprocess
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

PROGRAM = os.environ["MINI_BROKER_PROGRAM"]
# Only a failing test waits this long.
PATIENCE_S = 60
ORDERS_0 = {"topic": "orders", "partition": 0}
NEVER = {"condition": "has_members", "group": "nobody", "count": 1}


def numbered(count):
    return [{"value": str(number)} for number in range(count)]


def run_program(*arguments):
    return subprocess.run(
        [PROGRAM, *arguments], capture_output=True, text=True, timeout=PATIENCE_S, check=False
    )


class Served:
    """A running `mini-broker serve`."""

    def __init__(self, *arguments):
        self.process = subprocess.Popen(
            [PROGRAM, "serve", "--port", "0", *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.ready_line = self.process.stdout.readline()
        if not self.ready_line:
            raise AssertionError(f"serve did not start: {self.process.communicate()[1]}")
        ready = json.loads(self.ready_line)
        self.bootstrap = ready["bootstrap"]
        self.control = ready["control"]
        self.control_port = int(self.control.rpartition(":")[2])

    def stop(self, stop_signal=signal.SIGTERM):
        """Returns what is left of standard output and standard error."""
        self.process.send_signal(stop_signal)
        try:
            return self.process.communicate(timeout=PATIENCE_S)
        finally:
            self.process.kill()

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.control_port, timeout=PATIENCE_S)

    def raw_socket(self):
        return socket.create_connection(("127.0.0.1", self.control_port), timeout=PATIENCE_S)

    def begin(self, method, path, body=None, headers=None):
        """Sends a request. `finish` reads its answer."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        connection = self.connect()
        connection.request(method, path, body, headers or {})
        return connection

    @staticmethod
    def finish(connection):
        with closing(connection):
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    def call(self, method, path, body=None, headers=None):
        return self.finish(self.begin(method, path, body, headers))

    def ok(self, method, path, body=None):
        status, answer = self.call(method, path, body)
        if status != 200:
            raise AssertionError(f"{method} {path} gave {status}: {answer['error']}")
        return answer

    def get(self, path):
        return self.ok("GET", path)

    def post(self, path, body=None):
        return self.ok("POST", path, body)

    def events(self, kind):
        return [event for event in self.get("/v1/history")["events"] if event["kind"] == kind]

    def values(self, topic="orders", partition=0):
        records = self.get(f"/v1/records?topic={topic}&partition={partition}")["records"]
        return [record["value"] for record in records]

    def kcat(self, *arguments, stdin=b""):
        command = ["kcat", "-q", "-b", self.bootstrap, *arguments]
        return subprocess.run(
            command, input=stdin, stdout=subprocess.PIPE, timeout=PATIENCE_S, check=True
        ).stdout


class ProgramTest(unittest.TestCase):
    maxDiff = None

    def serve(self, *arguments, scenario=None):
        if scenario is not None:
            arguments += ("--scenario", self.file_with(json.dumps(scenario).encode()))
        served = Served(*arguments)
        self.addCleanup(self.stop_cleanly, served)
        return served

    def stop_cleanly(self, served):
        """A crash or a sanitizer's report fails the test that caused it."""
        if not served.process.stderr.closed:
            errors = served.stop()[1]
            self.assertEqual(served.process.returncode, 0, errors)

    def file_with(self, content):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        path = Path(folder.name) / "scenario.json"
        path.write_bytes(content)
        return str(path)

    def assert_mentions(self, text, *parts):
        for part in parts:
            self.assertIn(part, text)

    def assert_refused(self, answer, status, *parts):
        self.assertEqual(answer[0], status, answer[1])
        self.assert_mentions(answer[1]["error"], *parts)
