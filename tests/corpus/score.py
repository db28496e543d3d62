"""Scores `mini-broker explore` on services with planted bugs.

Without options it explores the set `quick`, and its correct forms for a few schedules.
"""

import argparse
import re
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree import ElementTree

from cases import BUILD, BUILT, Case, correct_forms, read_bugs

QUICK_SCHEDULES = 20
PROBLEM = re.compile(
    r'^The schedule "(?P<schedule>.*)" failed\.\n  (?P<failure>.*)\n(?:.*\n)*?'
    r"This one (?:(?P<again>failed again)|did not repeat)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Problem:
    """A shrunk schedule, and the first line of its failure."""

    schedule: str
    failure: str
    repeats: bool


@dataclass(frozen=True)
class Result:
    status: int
    seconds: float
    folder: Path
    passed: list[str]
    failed: list[str]
    schedules: list[Path]
    # The schedules that had ended by the first failure, with that one.
    until_failure: int

    @property
    def found(self) -> bool:
        """A failure of the run without faults saves no schedule, and so is no find."""
        return self.status == 1 and bool(self.schedules)

    @property
    def problems(self) -> list[Problem]:
        found = PROBLEM.finditer((self.folder / "output").read_text(errors="replace"))
        return [Problem(one["schedule"], one["failure"], bool(one["again"])) for one in found]

    @property
    def trouble(self) -> str:
        return f"exit status {self.status}: see {self.folder}/output"


def launch(program: Path, verb: str, case: Case, label: str, *options: str) -> Result:
    folder = BUILT / "results" / case.name / label
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    junit = folder / "junit.xml"
    command = [program, verb, f"--junit={junit}", f"--artifacts={folder}", *options]
    started = time.monotonic()
    with (folder / "output").open("w") as output:
        done = subprocess.run(
            [*command, *case.arguments()], stdout=output, stderr=output, check=False
        )
    seconds = time.monotonic() - started
    has_report = junit.exists() and junit.stat().st_size > 0
    runs = list(ElementTree.parse(junit).iter("testcase")) if has_report else []
    verdicts = [(run.attrib["name"], {child.tag for child in run}) for run in runs]
    return Result(
        done.returncode,
        seconds,
        folder,
        passed=[name for name, tags in verdicts if not tags & {"failure", "error", "skipped"}],
        failed=[name for name, tags in verdicts if "failure" in tags],
        schedules=sorted(folder.glob("schedule-*.json")),
        until_failure=next((n for n, (_, tags) in enumerate(verdicts, 1) if "failure" in tags), 0),
    )


def show(case: Case, verdict: str, seconds: float, detail: str = "") -> None:
    print(f"{case.name:36} {case.fault:20} {verdict:9} {seconds:6.1f} s  {detail}".rstrip())


def passes_once(options: argparse.Namespace, case: Case) -> bool:
    result = launch(options.program, "run", case, "happy", *options.explore_options)
    passed = result.status == 0
    show(case, "passed" if passed else "FAILED", result.seconds, "" if passed else result.trouble)
    return passed


def repeats(program: Path, case: Case, schedule: Path, times: int) -> bool:
    """A replay that diverges also exits with 1, but is no failure in the report."""
    replays = [
        launch(program, "explore", case, "replay", f"--replay={schedule}") for _ in range(times)
    ]
    failures = sum(replay.status == 1 and bool(replay.failed) for replay in replays)
    print(f"    failed in {failures} of {times} replays of {schedule}")
    return failures == times


def finds_bugs(options: argparse.Namespace, bugs: list[Case]) -> bool:
    times, repeated = [], True
    for case in bugs:
        extra = [f"--max-failures={options.max_failures}", *options.explore_options]
        result = launch(options.program, "explore", case, "explore", *extra)
        if result.found:
            # A failure that never repeats may be the machine's.
            repeats_at_all = any(problem.repeats for problem in result.problems)
            if repeats_at_all:
                times.append(result.seconds)
            verdict = "found" if repeats_at_all else "UNSURE"
            show(case, verdict, result.seconds, f"at schedule {result.until_failure}")
            for problem in result.problems:
                print(f"    {problem.schedule}\n        {problem.failure}")
            for schedule in result.schedules if options.replays else []:
                repeated &= repeats(options.program, case, schedule, options.replays)
        elif result.status == 0:
            show(case, "MISSED", result.seconds, f"{len(result.passed)} runs passed")
        else:
            show(case, "ERROR", result.seconds, result.trouble)
    spread = f": median {statistics.median(times):.1f} s, most {max(times):.1f} s" if times else ""
    print(f"Found {len(times)} of {len(bugs)}{spread}")
    return len(times) == len(bugs) and repeated


def count_alarms(options: argparse.Namespace, case: Case) -> tuple[int, int]:
    """Explores with one seed after another. Returns the schedules that struck, and the alarms."""
    struck = alarms = seed = 0
    while struck < options.correct:
        seed += 1
        left = options.correct - struck
        limits = [f"--runs={left}", f"--max-failures={left}", "--time=1440m", f"--seed={seed}"]
        result = launch(
            options.program, "explore", case, f"seed-{seed}", *limits, *options.explore_options
        )
        # One of the runs is the one without faults.
        struck += max(len(result.passed) + len(result.failed) - 1, 0)
        if result.status != 0:
            alarms += max(len(result.failed), 1)
            print(f"    {case.name}: {result.trouble}")
        if not result.found and (result.status != 0 or len(result.passed) <= 1):
            break
    return struck, alarms


def raises_no_alarm(options: argparse.Namespace, forms: list[Case]) -> bool:
    counts = []
    for case in forms:
        started = time.monotonic()
        struck, alarms = count_alarms(options, case)
        verdict = "ALARM" if alarms else "quiet" if struck else "UNTRIED"
        show(case, verdict, time.monotonic() - started, f"{alarms} alarms in {struck} schedules")
        counts.append((struck, alarms))
    print(f"{sum(a for _, a in counts)} alarms in {sum(s for s, _ in counts)} schedules")
    return all(struck and not alarms for struck, alarms in counts)


def parse_options(bugs: list[Case]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/corpus/run", description=__doc__)
    add = parser.add_argument
    add("--case", action="append", metavar="PATTERN", help="like 'ledger/*'; may be repeated")
    add("--set", choices=sorted({name for bug in bugs for name in bug.sets}))
    add("--fault", help="only the bugs that were written for this fault")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--happy", action="store_true", help="run each form once, without faults")
    mode("--correct", type=int, default=0, metavar="N", help="try N schedules on each correct form")
    mode("--replays", type=int, default=0, metavar="N", help="replay each saved schedule N times")
    add("--max-failures", type=int, default=1, metavar="N", help="stop exploring a bug after N (1)")
    add("--program", type=Path, default=BUILD / "debug/bin/mini-broker")
    add("explore_options", nargs="*", metavar="OPTION", help="more for explore or run, after --")
    options = parser.parse_args()
    if min(options.correct, options.replays) < 0:
        parser.error("a count cannot be negative")
    return options


def main() -> bool:
    bugs = read_bugs()
    options = parse_options(bugs)
    if not (options.case or options.set or options.fault):
        options.set = "quick"
    bugs = [
        bug
        for bug in bugs
        if any(fnmatchcase(bug.name, pattern) for pattern in options.case or ["*"])
        and options.set in (None, *bug.sets)
        and options.fault in (None, bug.fault)
    ]
    if not bugs:
        sys.exit("corpus: no case matches")
    BUILT.mkdir(parents=True, exist_ok=True)
    for service in {bug.service.name: bug.service for bug in bugs}.values():
        service.install(options.program)

    forms = correct_forms(bugs)
    if options.happy:
        passed = [passes_once(options, case) for case in forms + bugs]
        return all(passed)
    if options.correct:
        return raises_no_alarm(options, forms)
    found = finds_bugs(options, bugs)
    if len(sys.argv) > 1:
        return found
    options.correct = QUICK_SCHEDULES
    return raises_no_alarm(options, forms) and found


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
