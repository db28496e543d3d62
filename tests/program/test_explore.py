"""`mini-broker explore` with a command."""

import json
import os
import pty
import re
import subprocess
import unittest
from contextlib import suppress

from harness import HAS_CLOCK, PROGRAM, run_program
from jobs import BILLING, CHARGED_ONCE, READ_ORDERS, UNTIL_DRAINED, JobTest

READER = ["--faults", "leader_move,lost_reply", "--no-pairs", "--", "sh", "-c", READ_ORDERS]


class Explore(JobTest):
    def explore_billing(self, faults, *arguments, options=(), env=None):
        return run_program(
            *("explore", *self.orders(), *UNTIL_DRAINED, *CHARGED_ONCE, *self.junit(), *options),
            *("--faults", faults, "--no-pairs", "--", *BILLING, *arguments),
            env=env,
        )

    def case_names(self):
        return {case.get("name") for case in self.junit_suite()} - {"no faults"}

    def replay_of(self, *actions):
        rule = {"when": {"point": "committed", "group": "billing"}, "then": actions}
        return ["--replay", self.file_with(json.dumps({"rules": [rule]}).encode())]

    def test_finds_a_double_charge_saves_it_replays_it_and_passes_the_fix(self):
        found = self.explore_billing("eviction")
        self.assert_status(found, 1, "eviction at", "record 0", "--verify exited", "| > 0")
        self.assertEqual(found.stdout, "")
        suite = self.junit_suite()
        self.assertEqual(int(suite.get("tests")), len(suite))
        self.assertEqual(int(suite.get("failures")), len(suite.findall("*/failure")))
        self.assertIn("Timeline:", suite.find("*/failure").text)

        [saved] = re.findall(r"--replay (\S+)", found.stderr)
        self.assertTrue(os.path.exists(saved.removesuffix(".json") + "/timeline.html"))
        self.assert_status(self.explore_billing("eviction", options=["--replay", saved]), 1, "> 0")
        self.assert_mentions(found.stderr, "run --scenario FILE --brokers 3")
        folder = saved.removesuffix(".json")
        self.assert_status(self.explore_billing("eviction", options=["--replay", folder]), 1, "> 0")
        fixed = self.explore_billing("eviction", "idempotent", env={"MINI_BROKER_REPLAY": saved})
        self.assert_status(fixed, 0, saved, "passed")
        self.assert_status(self.explore_billing("eviction", "idempotent"), 0, " 0 failed")

    def test_a_crash_restarts_the_command_with_its_folder(self):
        lossy = self.explore_billing("crash", "idempotent", "commit-first")
        self.assert_status(lossy, 1, "crash at committed", "restarted", "| < 0")
        self.assert_status(self.explore_billing("crash", "idempotent"), 0, " 0 failed")

    def test_a_crash_at_the_commit_that_ends_the_run_comes_before_sigterm(self):
        last = {"point": "committed", "group": "billing", "topic": "orders", "partition": 0}
        rule = {"when": last | {"record": 1}, "then": [{"do": "crash", "client": "billing-1"}]}
        file = self.file_with(json.dumps({"rules": [rule]}).encode())
        result = self.explore_billing("crash", "idempotent", options=["--replay", file])
        self.assert_status(result, 0, "restarted billing-1")

    @unittest.skipUnless(HAS_CLOCK, "needs the virtual clock")
    def test_instances_share_a_folder_and_keep_their_names_through_a_pinned_redeploy(self):
        point = {"point": "committed", "group": "billing"}
        steps = [{"do": f"{verb}_instance", "client": "instance-2"} for verb in ("stop", "start")]
        script = 'echo $MINI_BROKER_INSTANCE >>"$MINI_BROKER_RUN_DIR/starts"; exec "$@"'
        starts = "instance-1 instance-2 instance-2"
        verify = f'test "$(sort "$MINI_BROKER_RUN_DIR/starts" | xargs)" = "{starts}"'
        result = run_program(
            *("run", "--clock", "virtual", "--instances", "2", *UNTIL_DRAINED, "--verify", verify),
            *(
                *self.orders({"when": point, "then": steps}),
                "--",
                "sh",
                "-c",
                script,
                "-",
                *BILLING,
            ),
        )
        self.assert_status(result, 0)

    def test_a_replay_diverges_with_other_instances_than_its_schedule_is_for(self):
        def dictation(*members):
            shares = {member: {} for member in members} | {"instance-1": {"orders": [0]}}
            return {"do": "assign", "group": "billing", "members": shares}

        start = {"do": "start_instance", "client": "instance-1"}
        for action, status, *parts in [
            (dictation(), 0, "passed"),
            (dictation("instance-2"), 1, "diverged", "assign had no effect", "instance-2"),
            (start, 1, "diverged", "start_instance had no effect"),
        ]:
            with self.subTest(action):
                result = self.explore_billing(
                    "default", "idempotent", options=self.replay_of(action)
                )
                self.assert_status(result, status, *parts)

    @unittest.skipUnless(HAS_CLOCK, "needs the virtual clock")
    def test_the_limit_in_real_time_fails_no_run_whose_virtual_clock_still_advances(self):
        options = [*self.orders(), *self.replay_of({"do": "rebalance"}), "--timeout", "1900ms"]
        for step, *parts in [
            ("sleep 0.01", "diverged", "still advancing"),
            (":", "failed", "Timed out after 1.9 s", "The limit is in real time"),
        ]:
            with self.subTest(step):
                script = f"while :; do {step}; done"
                self.assert_status(
                    run_program("explore", *options, "--", "sh", "-c", script), 1, *parts
                )

    @unittest.skipUnless(HAS_CLOCK, "needs the virtual clock")
    def test_a_hang_that_takes_the_same_course_again_is_confirmed_once(self):
        moved = 'curl -s "$MINI_BROKER_CONTROL/v1/history" | grep -q leader_changed'
        script = f"{READ_ORDERS}; if {moved}; then sleep 9999; fi"
        options = ["--faults", "leader_move", "--runs", "1"]
        result = run_program("explore", *self.orders(), *options, "--", "sh", "-c", script)
        self.assert_status(result, 1, "The run hung", "failed again in 1 of 1 run")
        self.assert_mentions(result.stderr, "a replay runs it up to 13 times")

    def test_a_supervisor_gives_up_on_a_command_that_exits_at_every_start(self):
        result = run_program(
            *("explore", *self.orders(), *UNTIL_DRAINED, "--restart-on-exit"),
            *("--", "sh", "-c", "echo no licence; exit 3"),
        )
        self.assert_status(result, 1, "instance-1 exits at every start", "status 3", "| no licence")

    def test_a_fault_of_ones_own_is_printed_as_a_scenario_that_fails_again(self):
        verify = ["--verify", '! curl -s "$MINI_BROKER_CONTROL/v1/history" | grep -q node_stopped']
        own = ["--fault", 'loss=[{"do": "stop_node", "node": 3}]', "--max-failures", "1"]
        found = run_program("explore", *self.orders(), *verify, *own, *READER)
        self.assert_status(found, 1, "loss at ", "custom ")
        pin = re.search(r"To pin it in a test:\n((  .*\n)+)", found.stderr)[1]
        pinned = self.orders(*json.loads(pin)["rules"])
        again = run_program(
            "run", "--brokers", "3", *pinned, *verify, "--", "sh", "-c", READ_ORDERS
        )
        self.assert_status(again, 1, "--verify exited")

    def test_what_a_command_said_last_tells_its_failures_apart(self):
        fired = 'curl -s "$MINI_BROKER_CONTROL/v1/history" | grep -q'
        verify = (
            f'if {fired} leader_changed; then echo "moved in $$"; exit 1; fi; '
            f'if {fired} rule_fired; then echo "cut in $MINI_BROKER_RUN_DIR"; exit 1; fi'
        )
        result = run_program("explore", *self.orders(), "--verify", verify, *READER)
        self.assert_status(result, 1, "| moved in", "| cut in")
        self.assertEqual(result.stderr.count("To run it alone"), 2)

    def test_a_failing_baseline_shows_its_output_as_text(self):
        script = rf"{READ_ORDERS}; printf '\033[2J<&\377\357\277\276'; exit 1"
        result = run_program("explore", *self.orders(), *self.junit(), "--", "sh", "-c", script)
        self.assert_status(result, 1, "nothing was explored", r"| \x1b[2J<&\xff")
        self.assertIn(r"\x1b[2J<&\xff", self.junit_suite().find("*/failure").text)

    def test_shards_share_out_the_schedules(self):
        explore = ["explore", *self.orders(), *self.junit()]
        self.assert_status(run_program(*explore, *READER), 0)
        every = self.case_names()
        self.assert_status(run_program(*explore, "--shard", "0/2", *READER), 0)
        first = self.case_names()
        status_file = self.folder / "sharded"
        variables = {
            "GTEST_SHARD_INDEX": "1",
            "GTEST_TOTAL_SHARDS": "2",
            "GTEST_SHARD_STATUS_FILE": str(status_file),
        }
        unsharded = [*READER[:-1], f"{READ_ORDERS} && ! env | grep GTEST_.*SHARD"]
        self.assert_status(run_program(*explore, *unsharded, env=variables), 0)
        second = self.case_names()
        self.assertTrue(first and second and status_file.exists())
        self.assertEqual((first | second, first & second), (every, set()))

    def test_a_terminal_shows_progress(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        command = [PROGRAM, "explore", *self.orders(), "--runs", "2", *READER]
        shown = b""
        with subprocess.Popen(command, stderr=theirs), suppress(OSError):
            os.close(theirs)
            while more := os.read(ours, 4096):
                shown += more
        self.assertRegex(shown, rb"\r1 of 2 schedules.*\r2 of 2 schedules.*\rExplored 2 schedules")

    def test_the_help_and_the_choices_are_plain(self):
        self.assertRegex(run_program("explore", "--help").stdout, r"--clock NAME .*default virtual")
        self.assertNotIn("custom", run_program("explore", "--faults", "x", "--", "true").stderr)

    def test_bad_options_are_refused_before_anything_runs(self):
        for options, *parts in [
            (["--faults", "nope"], "--faults", "eviction"),
            (["--shard", "2/2"], "--shard INDEX", "0 to 1"),
            (["--shard", "1"], "INDEX/COUNT"),
            (["--parallel", "0"], "--parallel"),
            (["--replay", "missing.json"], "missing.json"),
            (["--topic", "a:1:9"], "--topic"),
            (["--stdio"], "--stdio"),
            (["--instances", "0"], "--instances"),
            (["--instances", "101"], "1 to 100"),
            (["--restart-on-exit"], "--until"),
            (["--fault", "slow"], "--fault", "NAME=ACTIONS"),
            (["--fault", 'odd=[{"do": "fly"}]'], "--fault", "fly"),
        ]:
            with self.subTest(options):
                self.assert_one_line_error(["explore", *options, "--", "echo", "ran"], *parts)
        self.assert_one_line_error(["explore"], "command", "--stdio")
