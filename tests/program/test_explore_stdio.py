"""`mini-broker explore --stdio`, where the caller does each run."""

import json
import subprocess

from harness import PATIENCE_S, PROGRAM, call_control, numbered
from jobs import JobTest

NEVER = {"condition": "has_members", "group": "nobody", "count": 1, "timeout_ms": 600_000}


class Stdio(JobTest):
    def start(self, *options):
        self.program = subprocess.Popen(
            [PROGRAM, "explore", "--stdio", "--no-pairs", *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(self.program.__exit__, None, None, None)
        self.addCleanup(self.program.kill)
        return map(json.loads, self.program.stdout)

    def send(self, **fields):
        print(json.dumps(fields), file=self.program.stdin, flush=True)

    @staticmethod
    def read_orders(trial):
        call_control(trial["control"], "/v1/topics", {"name": "orders", "records": numbered(2)})
        options = ["-q", "-C", "-e", "-E", "-X", "fetch.wait.max.ms=5", "-t", "orders", "-b"]
        subprocess.run(["kcat", *options, trial["bootstrap"]], capture_output=True, check=True)

    def drive(self, *options):
        """A test body that fails whenever a leader has moved."""
        events = []
        for event in self.start("--faults", "leader_move,lost_reply", *options):
            events.append(event)
            if event["event"] == "trial":
                self.read_orders(event)
                moved = call_control(event["control"], "/v1/check", {"point": "leader_changed"})[1]
                failure = {"message": f"in run {event['id']}", "file": "test_a.py", "line": 7}
                self.send(id=event["id"], failures=[failure] if moved["holds"] else [])
        return events, self.program.wait(PATIENCE_S)

    def test_failures_at_one_line_are_one_problem_that_can_be_replayed(self):
        [first, *middle, done], status = self.drive()
        self.assertEqual(first["schedule"], {"name": "no faults", "rules": []})
        self.assertEqual((status, done["event"], done["passed"]), (1, "done", False))
        outcomes = [event["outcome"] for event in middle if event["event"] == "result"]
        self.assertEqual(done["counts"]["failed"], outcomes.count("failed"))
        self.assertIn("passed", outcomes)
        [problem] = done["problems"]
        self.assertEqual(problem["reasons"][0]["line"], 7)
        self.assert_mentions(problem["text"], "test_a.py:7", "leader_move")

        [trial, replayed], status = self.drive("--replay", problem["file"])
        self.assertEqual(trial["schedule"]["rules"], problem["schedule"]["rules"])
        self.assertEqual((status, len(replayed["problems"])), (1, 1))

    def test_a_run_past_its_time_is_abandoned_and_its_waits_end(self):
        events = self.start("--timeout", "50ms")
        trial = next(events)
        self.assertEqual(call_control(trial["control"], "/v1/wait", NEVER)[0], 409)
        self.assertEqual(next(events), {"event": "abandoned", "id": trial["id"]})
        self.send(id=trial["id"], failures=[])
        self.assertIn("Timed out", next(events)["problems"][0]["text"])

    def test_a_crash_asks_the_caller_to_stop_and_restart(self):
        crash = {"when": {"point": "delivered"}, "then": [{"do": "crash"}]}
        events = self.start("--replay", self.file_with(json.dumps({"rules": [crash]}).encode()))
        trial = next(events)
        call_control(trial["control"], "/v1/topics", {"name": "orders", "records": numbered(2)})
        reader = ["kcat", "-q", "-C", "-t", "orders", "-b", trial["bootstrap"]]
        with subprocess.Popen(reader, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as kcat:
            self.addCleanup(kcat.kill)
            event = next(events)
            kcat.kill()
        self.assertEqual(event, {"event": "crash", "id": 1})
        self.send(id=1, stopped=True)
        self.assertEqual(next(events), {"event": "restart", "id": 1})
        self.read_orders(trial)
        self.send(id=1, failures=[])
        self.assertTrue(next(events)["passed"])

    def test_the_end_of_input_cancels(self):
        events = self.start()
        next(events)
        self.program.stdin.close()
        self.assertFalse([*events][-1]["passed"])
        self.assertEqual(self.program.wait(PATIENCE_S), 1)

    def test_a_bad_answer_is_refused_with_its_line(self):
        for answer, cause in [({"id": 2, "failures": []}, "id: "), ({"id": 1}, '"failures"')]:
            with self.subTest(answer):
                next(self.start())
                self.send(**answer)
                self.assertEqual(self.program.wait(PATIENCE_S), 2)
                self.assert_mentions(self.program.stderr.read(), "line 1", cause)
