"""The README's first example: its command finds the bug, and its fix removes it."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from harness import HAS_CLOCK, PATIENCE_S, PROGRAM, ProgramTest

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/ledger"


def first_block(language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]


def side(hunk, left_out):
    return "".join(line[1:] + "\n" for line in hunk.splitlines() if not line.startswith(left_out))


class Readme(ProgramTest):
    def explore(self, *options):
        """Runs the example's script on a copy, with this test's program and Python."""
        script = (EXAMPLE / "explore.sh").read_text()
        script = script.replace("mini-broker explore", 'exec "$PROGRAM" explore "$@"')
        return subprocess.run(
            ["sh", "-c", script.replace("python3", '"$PYTHON"'), "sh", *options],
            cwd=self.folder,
            env=os.environ | {"PROGRAM": PROGRAM, "PYTHON": sys.executable},
            capture_output=True,
            text=True,
            timeout=3 * PATIENCE_S,
            check=False,
        )

    def apply_fix(self):
        service = self.folder / "ledger.py"
        for hunk in first_block("diff").split("@@\n"):
            self.assertIn(side(hunk, "+"), service.read_text())
            service.write_text(service.read_text().replace(side(hunk, "+"), side(hunk, "-")))

    def test_the_command_shown_is_the_one_that_runs(self):
        self.assertIn(first_block("sh"), (EXAMPLE / "explore.sh").read_text())

    @unittest.skipUnless(HAS_CLOCK, "this build has no virtual clock")
    def test_the_bug_is_found_replayed_and_fixed(self):
        shutil.copytree(EXAMPLE, self.folder, dirs_exist_ok=True)
        lost = ("The command of --verify exited with status 1.", '< {"order": ')
        self.assert_mentions(first_block("text"), *lost)

        found = self.explore()
        self.assert_status(found, 1)
        self.assert_mentions(found.stderr, *lost, "failed again in 3 of 3 runs")
        replay = re.search(r"--replay \S+", found.stderr)[0].split()
        replayed = self.explore(*replay)
        self.assert_status(replayed, 1)
        self.assert_mentions(replayed.stderr, lost[0])

        self.apply_fix()
        self.assert_status(self.explore(*replay), 0)
        self.assert_status(self.explore("--runs", "20"), 0)
