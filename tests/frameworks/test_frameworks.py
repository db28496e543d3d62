"""Runs each test of cases.cpp in the program that CASES names, and looks at what it reports."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

CASES = os.environ["CASES"]
IS_DOCTEST = "doctest" in Path(CASES).name


class Cases(unittest.TestCase):
    def run_command(self, command, **options):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        variables = {k: v for k, v in os.environ.items() if not k.startswith("MINI_BROKER_")}
        result = subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, check=False, **options
        )
        self.output = result.stdout.decode()
        self.pages = [*self.folder.rglob("timeline.html")]
        self.assertNotIn("went on", self.output)
        return result.returncode

    def run_case(self, name):
        return self.run_command([CASES, f"--test-case={name}" if IS_DOCTEST else name])

    def test_what_passes_leaves_nothing(self):
        for name in "passes", "explored fix":
            with self.subTest(name):
                self.assertEqual((self.run_case(name), self.pages), (0, []), self.output)
        self.assertRegex(self.output, r"[1-9]\d* passed")

    def test_a_failure_has_one_timeline_and_a_page(self):
        reasons = {
            "check": "0 == 7",
            "exception": "exception",
            "unfired": "never fired",
            "timeout": "group g does not exist",
            "spawned": "The spawned function threw: no",
        }
        for name, reason in reasons.items():
            with self.subTest(name):
                self.assertGreater(self.run_case(name), 0, self.output)
                self.assertIn(reason, self.output)
                self.assertEqual((self.output.count("Timeline:"), len(self.pages)), (1, 1))

    def test_each_kind_of_assertion_fails_only_the_run(self):
        self.assertGreater(self.run_case("explored kinds"), 0)
        for text in "CHECK_THROWS(", "CHECK_THROWS_WITH(", "CHECK_NOTHROW(", "by hand", "2 == 3":
            self.assertIn(text, self.output)
        self.assertIn("4 == 4", self.output)
        self.assertRegex(self.output, r"assertions: +1 \|.* 1 failed")

    def test_a_failed_check_has_its_schedule_and_replays(self):
        self.assertGreater(self.run_case("explored bug*"), 0)
        for text in "eviction at", "3 == 2", "kafka.when(":
            self.assertIn(text, self.output)
        [replay] = re.findall("To replay it: (.*)", self.output)
        self.assertGreater(self.run_command(replay.replace("PROGRAM", CASES), shell=True), 0)
        self.assertIn("3 == 2", self.output)
