"""Runs a copy of examples/python under pytest or Behave, as a user would."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples/python"
RUNNERS = ["behave", "pytest"]


@dataclass
class Outcome:
    status: int
    output: str
    # By test, in lower case and with spaces: its failure, or None if it passed.
    tests: dict
    artifacts: Path

    def artifact(self, test, name):
        [file] = [
            file
            for file in self.artifacts.glob(f"*/{name}")
            if test in file.parent.name.replace("_", " ").replace("-", " ")
        ]
        return file


def run(folder, arguments, python=sys.executable, **variables):
    """A variable of None is unset."""
    environment = {**os.environ, "MINI_BROKER_ARTIFACTS": None, **variables}
    result = subprocess.run(
        [python, "-m", *arguments],
        cwd=folder,
        env={name: value for name, value in environment.items() if value is not None},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=600,
        check=False,
    )
    tests = {}
    for report in folder.glob("reports/*.xml"):
        for case in ElementTree.parse(report).iter("testcase"):
            if case.find("skipped") is None:
                bad = case.find("failure") is not None or case.find("error") is not None
                name = case.get("name").removeprefix("test_").replace("_", " ").lower()
                tests[name] = "".join(case.itertext()) if bad else None
    return Outcome(result.returncode, result.stdout, tests, folder / "artifacts")


def run_pytest(folder, *arguments, **options):
    return run(folder, ["pytest", "--junitxml=reports/pytest.xml", *arguments], **options)


def copy_examples(folder):
    return Path(shutil.copytree(EXAMPLES, folder / "service"))


def run_feature(runner, folder, feature=None, faults=True, **options):
    folder = copy_examples(folder)
    if feature is not None:
        (folder / "features/payments.feature").write_text(feature)
    if runner == "behave":
        return run(folder, ["behave", "--junit", *["--tags=not @faults"] * (not faults)], **options)
    return run_pytest(folder, "test_payments.py", *["-m", "not faults"] * (not faults), **options)
