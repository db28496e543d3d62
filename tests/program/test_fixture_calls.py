"""The calls that `serve --stdio` takes from a fixture, and failures as data."""

import base64
import itertools
import json
import os
import subprocess

from harness import PATIENCE_S, PROGRAM, ProgramTest, call_control


class FixtureCalls(ProgramTest):
    def setUp(self):
        super().setUp()
        self.program = subprocess.Popen(
            [PROGRAM, "serve", "--port=0", "--stdio"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(self.program.__exit__, None, None, None)
        self.addCleanup(self.program.kill)
        self.events = map(json.loads, self.program.stdout)
        self.control = next(self.events)["control"]
        self.refs = itertools.count(1)
        self.output = b""

    def call(self, call, **fields):
        line = {"call": call, "ref": next(self.refs), **fields}
        print(json.dumps(line), file=self.program.stdin, flush=True)
        while (event := next(self.events))["event"] == "output":
            self.output += base64.b64decode(event["base64"])
        self.assertEqual(event["ref"], line["ref"])
        return event

    def spawn(self, script, **fields):
        return self.call("spawn", name="c", command=["sh", "-c", script], **fields)

    def spawn_until_ready(self, script):
        """The script writes a line to the file $READY once its traps are set."""
        os.mkfifo(ready := self.folder / "ready")
        started = self.spawn(script, environment={"READY": str(ready)})
        ready.read_text()
        return started

    def test_an_error_status_is_a_failure_at_the_spawning_line(self):
        job = self.spawn("cat; printf 'no\\377'; exit 3", file="a_test.go", line=7)["job"]
        self.assertEqual(self.call("wait", job=job)["code"], 3)
        self.assertEqual(self.output, b"no\xff")
        [failure] = self.call("last_checks")["failures"]
        self.assertEqual((failure["kind"], failure["line"]), ("exit_status", 7))
        self.assertEqual(self.call("new_failures")["failures"], [])

    def test_status_143_is_a_failure_only_without_a_stop(self):
        script = 'trap "exit 143" TERM; echo >$READY; while :; do sleep 1; done'
        self.assertNotIn("failure", self.call("stop", job=self.spawn_until_ready(script)["job"]))
        self.assertEqual(self.call("last_checks")["failures"], [])
        self.assertIn("failure", self.call("wait", job=self.spawn("exit 143")["job"]))

    def test_a_program_that_will_not_stop_is_killed(self):
        job = self.spawn_until_ready('trap "" TERM; echo >$READY; sleep 600')["job"]
        self.assertEqual(self.call("stop", job=job, timeout_ms=1)["failure"]["kind"], "timeout")
        self.assertEqual(self.call("wait", job=job)["signal"], 9)

    def test_the_end_of_the_input_ends_the_cluster_and_its_programs(self):
        pid = self.spawn("exec sleep 600")["pid"]
        self.program.stdin.close()
        self.assertEqual(self.program.wait(PATIENCE_S), 0)
        self.assertRaises(ProcessLookupError, os.kill, pid, 0)

    def test_a_bad_call_is_refused_and_the_next_one_works(self):
        self.assertIn("spawn", self.call("launch")["error"])
        self.assertIn("job", self.call("kill", job=99)["error"])
        self.assertIn("cannot start", self.call("spawn", name="c", command=["/nowhere"])["error"])
        self.assertEqual(self.call("wait", job=self.spawn("true")["job"])["code"], 0)

    def test_no_http_call_starts_a_program(self):
        self.assertEqual(call_control(self.control, "/v1/spawn", {"command": ["true"]})[0], 404)

    def test_each_test_has_a_folder_of_its_own_under_the_root(self):
        root = str(self.folder)
        tests = ["Suite.Test", "a/b", "a-b", "a b", "a//b", "..", "../up", "", "x" * 300, "x" * 301]
        folders = [self.call("folder", test=test, root=root)["folder"] for test in tests]
        self.assertEqual(folders[0], f"{root}/Suite.Test")
        self.assertEqual(len({*folders}), len(tests))
        self.assertEqual({os.path.dirname(os.path.normpath(one)) for one in folders}, {root})
        explained = self.call("explain", test="Suite.Test", root=root, failures=["it broke"])
        self.assertIn("Timeline:", explained["text"])
        self.assertIn("it broke", (self.folder / "Suite.Test" / "timeline.html").read_text())

    def test_kinds_and_remedies_cross_http(self):
        def http(path, body=None):
            return call_control(self.control, f"/v1/{path}", body)[1]

        http("actions", {"do": "stop_node", "node": 1})
        remedies = [blocker.get("remedy") for blocker in http("blockers")["details"]]
        self.assertIn({"do": "start_node", "node": 1}, remedies)
        http("rules", {"when": {"point": "committed"}, "then": [], "file": "a.py", "line": 3})
        [unfired] = http("unfired-rules")["details"]
        self.assertEqual([unfired[key] for key in ("kind", "rule", "line")], ["rule_unfired", 1, 3])
        wait = {"condition": "fired", "rule": 1, "timeout_ms": 1}
        self.assertEqual(http("wait", wait)["kind"], "timeout")
        failure = {"message": "no", "kind": "unmet", "subject": "it", "file": "a.py", "line": 4}
        http("failures", failure)
        self.assertEqual(http("failures"), {"failures": ["no"], "details": [failure]})
        self.assertEqual(http("wait", wait)["kind"], "interrupted")
