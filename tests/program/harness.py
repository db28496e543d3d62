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
from unittest import mock
from urllib.parse import urlsplit

PROGRAM = os.environ["MINI_BROKER_PROGRAM"]
HAS_CLOCK = os.environ.get("MINI_BROKER_HAS_VIRTUAL_CLOCK", "1") == "1"
# Only a failing test waits this long.
PATIENCE_S = 60
ORDERS_0 = {"topic": "orders", "partition": 0}
NEVER = {"condition": "has_members", "group": "nobody", "count": 1}
# A sanitizer reserves terabytes of addresses, and is several times slower.
SANITIZED = any(name in Path(PROGRAM).read_bytes() for name in (b"__asan_init", b"__tsan_init"))


def numbered(count):
    return [{"value": str(number)} for number in range(count)]


def run_program(*arguments, env=None, **options):
    return subprocess.run(
        [PROGRAM, *arguments],
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=3 * PATIENCE_S,
        check=False,
        **options,
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def call_control(control, path, body=None):
    method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
    with closing(http.client.HTTPConnection(control.removeprefix("http://"))) as connection:
        connection.request(method, path, content)
        response = connection.getresponse()
        return response.status, json.loads(response.read())


class Served:
    """A running `mini-broker serve`."""

    def __init__(self, *arguments, env=None):
        self.process = subprocess.Popen(
            [PROGRAM, "serve", *([] if "--port" in arguments else ["--port", "0"]), *arguments],
            env=os.environ | (env or {}),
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
        self.token = ready.get("token")
        self.control_host = urlsplit(self.control).hostname
        self.control_port = urlsplit(self.control).port

    def stop(self, stop_signal=signal.SIGTERM):
        """Returns what is left of standard output and standard error."""
        self.process.send_signal(stop_signal)
        try:
            return self.process.communicate(timeout=PATIENCE_S)
        finally:
            self.process.kill()

    def connect(self):
        return http.client.HTTPConnection(self.control_host, self.control_port, timeout=PATIENCE_S)

    def raw_socket(self):
        return socket.create_connection((self.control_host, self.control_port), timeout=PATIENCE_S)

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

    def run(self, result=None):
        """No test sees a cluster that it did not start, or leaves a file behind."""
        with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ):
            self.folder = Path(folder)
            for name in ("CONTROL", "TOKEN", "REPLAY"):
                os.environ.pop(f"MINI_BROKER_{name}", None)
            os.environ["XDG_RUNTIME_DIR"] = os.environ["TMPDIR"] = folder
            os.environ["MINI_BROKER_ARTIFACTS"] = str(self.folder / "artifacts")
            return super().run(result)

    def serve(self, *arguments, scenario=None, env=None):
        if scenario is not None:
            arguments += ("--scenario", self.file_with(json.dumps(scenario).encode()))
        served = Served(*arguments, env=env)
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

    def assert_status(self, result, status, *parts):
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        self.assert_mentions(result.stdout + result.stderr, *parts)

    def assert_one_line_error(self, arguments, *parts):
        result = run_program(*arguments)
        self.assertEqual((result.returncode, result.stdout), (2, ""), result.stderr)
        self.assertEqual(result.stderr.count("\n"), 1, result.stderr)
        self.assert_mentions(result.stderr, *parts)

    def assert_refused(self, answer, status, *parts):
        self.assertEqual(answer[0], status, answer[1])
        self.assert_mentions(answer[1]["error"], *parts)
