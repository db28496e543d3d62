"""The report of an exploration."""

import json
import re
import tempfile
from pathlib import Path

from harness import run_program
from jobs import BILLING, CHARGED_ONCE, UNTIL_DRAINED
from page_case import SELECTED, PageTest

INSTANCE_BANDS = """timeline.lanes.inOrder()[1].bands.map(band => band.label)"""


class Report(PageTest):
    @classmethod
    def setUpClass(cls):
        cls.artifacts = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        records = cls.artifacts / "records.jsonl"
        records.write_text('{"value": "0"}\n{"value": "1"}\n')
        cls.orders = ["--topic", "orders", "--records", f"orders={records}"]
        found = run_program(
            *("explore", *cls.orders, *UNTIL_DRAINED, *CHARGED_ONCE, "--runs", "8", "--no-pairs"),
            *("--faults", "eviction,leader_move", "--artifacts", cls.artifacts, "--", *BILLING),
        )
        cls.summary = found.stderr
        cls.url = Path(re.search("^Report: (.*)", found.stderr, re.MULTILINE)[1]).as_uri()

    def test_the_grid_agrees_with_the_summary(self):
        tab = self.open(self.url)
        counts = re.search(
            r"at once: (\d+) passed, (\d+) failed, (\d+) diverged", self.summary
        ).groups()
        counts += re.search(r"Left out: (\d+) single", self.summary).groups()
        passed, failed, diverged, left_out = map(int, counts)
        marks = [len(tab.texts(f".grid {it}")) for it in (".passed", ".diverged", ".outcome")]
        self.assertEqual(marks, [passed, diverged, passed + failed + diverged + left_out])
        simplest = tab.texts("#report .finding")[0].removeprefix("Problem 1: ")
        failures = tab.value("[...document.querySelectorAll('.grid .failed')].map(it => it.title)")
        self.assertIn(simplest, [title.partition(": failed")[0] for title in failures])
        self.assertEqual(tab.texts(".grid th"), ["Point", "eviction", "leader_move"])
        self.assert_accessible(tab)

    def test_a_problem_opens_beside_the_run_without_faults_where_they_part(self):
        tab = self.open(self.url)
        tab.tab_to(".grid button")
        tab.press("Enter")
        for _ in range(2):
            faulty, faultless = tab.texts(f"#comparison {SELECTED}")
            self.assert_mentions(faulty, "rule 1 at about_to_commit", "record 0")
            self.assert_mentions(faultless, "committed offset 1")
            self.assertTrue(tab.is_in_view(f"#faultless {SELECTED}"))
            self.assertLess(tab.box("#faulty")["right"], tab.box("#faultless")["x"] + 2)
            tab.reload()
            tab.settle()
        self.assert_accessible(tab)
        tab.value("history.back()")
        tab.until("!document.querySelector('#report').hidden")

    def test_an_instance_has_a_lane_with_its_restart_and_freeze(self):
        steps = ("freeze", "thaw", "stop", "start")
        actions = [{"do": f"{step}_instance", "client": "instance-1"} for step in steps]
        rule = {"when": {"point": "committed", "group": "billing"}, "then": actions}
        failed = run_program(
            *("run", *self.orders, *UNTIL_DRAINED, "--instances", "1", "--verify", "false"),
            *("--scenario", self.file_with(json.dumps({"rules": [rule]}).encode())),
            *("--clock", "virtual", "--", *BILLING),
        )
        folder = re.search("^Artifacts: (.*)", failed.stderr, re.MULTILINE)[1]
        tab = self.open(Path(folder, "timeline.html").as_uri())
        self.assertEqual(
            tab.value(INSTANCE_BANDS), ["running", "frozen", "running", "stopped", "running"]
        )
