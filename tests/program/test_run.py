"""`mini-broker run`: one command against a cluster of its own."""

import select
import signal
import sys
import unittest
from pathlib import Path

from harness import ORDERS_0, PATIENCE_S, run_program
from jobs import BILLING, CHARGED_ONCE, READ_ORDERS, UNTIL_DRAINED, JobTest

EVICTION = {
    "when": {"point": "about_to_commit", "group": "billing", **ORDERS_0, "record": 1},
    "then": [{"do": "evict_member"}],
}


class Run(JobTest):
    def shell(self, script, *options):
        return run_program("run", *self.orders(), *options, "--", "sh", "-c", script)

    def test_the_command_gets_the_addresses_the_streams_and_a_folder(self):
        script = f"""{READ_ORDERS}; cat; curl -sf $MINI_BROKER_CONTROL/v1/failures
                     cd "$MINI_BROKER_RUN_DIR" && ls -A && touch state && pwd"""
        result = run_program("run", *self.orders(), "--", "sh", "-ec", script, input="piped\n")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        *lines, folder = result.stdout.splitlines()
        self.assertEqual(lines, ["0", "1", "piped", '{"failures":[]}'])
        self.assertFalse(Path(folder).exists())

    def test_words_reach_the_command_as_they_are(self):
        words = ["[a,b]", "[[aa]]", "", "{}", "--", "--help", "run", "a b"]
        result = run_program(
            *("run", "--allow-idle", "--verify", "[ a,b = a,b ]", "--", "printf", r"%s\n", *words)
        )
        self.assertEqual((result.returncode, result.stdout.splitlines()), (0, words))

    def test_a_status_or_a_signal_fails_the_run(self):
        self.assert_status(self.shell(f"{READ_ORDERS}; exit 3"), 1, "status 3", "Timeline:")
        self.assert_status(self.shell(f"{READ_ORDERS}; kill -9 $$"), 1, "signal 9")

    def test_a_failed_run_leaves_its_page_with_the_records_decoded(self):
        script = r"""curl -sf -d '{"schema": "\"string\""}' $SCHEMA_REGISTRY_URL/subjects/s/versions
            printf '\0\0\0\0\1\6tea' | kcat -P -b $KAFKA_BOOTSTRAP_SERVERS -t orders; exit 3"""
        folder = self.folder / "artifacts" / "run"
        self.assert_status(self.shell(READ_ORDERS), 0)
        self.assertFalse(folder.exists())
        self.assert_status(self.shell(script), 1, 'record 2: "tea"', f"Artifacts: {folder}")
        self.assert_mentions((folder / "timeline.html").read_text(), "status 3", r'"\"tea\""')

    def test_a_command_that_does_nothing_is_told_what_it_did_not_do(self):
        for subcommand in ("run", "explore"):
            for command, status, message in [
                (["./no-such-program"], 2, "cannot start ./no-such-program: No such file"),
                (["/"], 2, "cannot start /: Permission denied"),
                (["true"], 1, "never connected"),
                (["sh", "-c", "kcat -L -b $KAFKA_BOOTSTRAP_SERVERS"], 1, "but never consumed"),
            ]:
                with self.subTest(subcommand=subcommand, command=command):
                    result = run_program(subcommand, *self.orders(), *self.junit(), "--", *command)
                    self.assert_status(result, status, message)
                    self.assertEqual(result.stderr.count("never co"), 2 - status)
                    suite = self.junit_suite()
                    self.assertEqual(int(suite.get("failures")) + int(suite.get("errors")), 1)

    def test_a_producer_is_not_idle_and_idleness_can_be_allowed(self):
        self.assert_status(self.shell("echo x | kcat -P -b $KAFKA_BOOTSTRAP_SERVERS -t orders"), 0)
        self.assert_status(self.shell("true", "--allow-idle"), 0)

    def test_a_service_is_stopped_once_the_condition_holds_and_the_checker_judges(self):
        for until in [
            "committed:group=billing,topic=orders,partition=0,record=1",
            '{"condition": "drained", "group": "billing"}',
            "drained:billing,topics=orders+orders",
        ]:
            with self.subTest(until):
                result = run_program("run", *self.orders(), "--until", until, "--", *BILLING)
                self.assert_status(result, 0, "passed: skipped_rec", "No evidence: lost_processing")

    def test_a_second_command_gives_the_verdict(self):
        command = ["run", *self.orders(EVICTION), *UNTIL_DRAINED, *CHARGED_ONCE, "--", *BILLING]
        self.assert_status(run_program(*command), 1, "--verify exited with status 1", "evicted")
        self.assert_status(run_program(*command, "idempotent"), 0)

    def test_a_finding_fails_the_run_and_so_does_a_named_check_without_evidence(self):
        skipping = f"{READ_ORDERS}; kcat -q -b $KAFKA_BOOTSTRAP_SERVERS -G g -e orders"
        self.assert_status(self.shell(skipping, "--check", "default"), 1, "skipped_records failed")
        result = self.shell(READ_ORDERS, "--check", "all,lost_processing")
        self.assert_status(result, 1, "lost_processing had no evidence")

    def test_max_events_cuts_the_history_and_then_no_check_passes(self):
        result = self.shell(READ_ORDERS, "--check", "skipped_records", "--max-events", "1")
        self.assert_status(result, 1, "had no evidence", "older events were dropped")

    def test_a_rule_that_never_fired_fails_the_run(self):
        result = run_program("run", *self.orders(EVICTION), "--", "sh", "-c", READ_ORDERS)
        self.assert_status(result, 1, "never fired")

    def test_time_is_bounded(self):
        self.assert_status(
            self.shell("sleep 600", "--timeout", "50ms"), 1, "after 0.05 s", "never connected"
        )
        waiting = self.shell("sleep 600", "--timeout", "0.05", *UNTIL_DRAINED)
        self.assert_status(waiting, 1, "waiting for drained", "group billing does not exist")

    def test_a_service_that_exits_early_fails(self):
        self.assert_status(self.shell(READ_ORDERS, *UNTIL_DRAINED), 1, "exited before drained")

    def stop_service(self, trap, *options):
        """Runs a service behind a shell. It is sent SIGTERM once its trap is set."""
        produce = "echo x | kcat -P -b $KAFKA_BOOTSTRAP_SERVERS -t done"
        service = f"trap '{trap}' TERM; {produce}; while :; do sleep 0.01; done"
        return self.shell(f"({service}); true", "--until", "appended:topic=done", *options)

    @unittest.skipUnless(sys.platform == "linux", "needs Linux's /proc")
    def test_a_service_that_ignores_sigterm_fails(self):
        self.assert_status(self.stop_service("", "--stop-timeout", "50ms"), 1, "after SIGTERM")

    @unittest.skipUnless(sys.platform == "linux", "needs Linux's /proc")
    def test_a_service_behind_a_shell_may_finish_closing(self):
        flushed = "$MINI_BROKER_RUN_DIR/flushed"
        result = self.stop_service(f"sleep 0.1; touch {flushed}; exit", "--verify", f"ls {flushed}")
        self.assert_status(result, 0)

    def test_no_descendant_outlives_the_program(self):
        for subcommand in ("run", "explore"):
            for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
                with self.subTest(subcommand=subcommand, signal=stop_signal):
                    killed = stop_signal == signal.SIGKILL
                    program, pipe = self.start_family(subcommand, escapes=not killed)
                    program.send_signal(stop_signal)
                    self.assertEqual(program.wait(PATIENCE_S), -stop_signal if killed else 130)
                    self.assertTrue(select.select([pipe], [], [], PATIENCE_S)[0])
                    self.assertEqual(pipe.read(), b"")

    def test_bad_options_are_refused_before_anything_runs(self):
        for options, *parts in [
            (["--until", "drained"], "--until", "group"),
            (["--until", "drianed:g"], "--until", "drained"),
            (["--until", "drained:g,h"], "FIELD=VALUE"),
            (["--until", "has_members:g,many"], "count", '"many"'),
            (["--until", "{"], "not valid JSON"),
            (["--check", "nope"], "--check", "duplicate_processing"),
            (["--timeout", "0"], "--timeout", "30s"),
            (["--timeout", "1.2.3"], "--timeout"),
            (["--timeout", "5 days"], "--timeout"),
            (["--junit", "/"], "--junit"),
        ]:
            with self.subTest(options):
                self.assert_one_line_error(["run", *options, "--", "echo", "ran"], *parts)
        self.assert_one_line_error(["run"], "command")
