"""Runs each case on a release that has the bug, and on one that has not."""

import argparse
import os
import subprocess
import sys
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import librdkafka_cases
import other_cases
from case import Case
from clients import ROOT
from stage import Application, Kafka

CASES = [
    each
    for module in (librdkafka_cases, other_cases)
    for each in vars(module).values()
    if isinstance(each, Case)
]


def parse_options():
    parser = argparse.ArgumentParser("tests/client_bugs/run", description=__doc__)
    option = parser.add_argument
    option("--case", default="", help="only those whose name contains this")
    option("--runs", type=int, default=2, help="runs on each release; one failure fails it")
    option("--jobs", type=int, default=4, help="runs at once")
    option("--program", type=Path, default=ROOT / "build/debug/bin/mini-broker")
    options = parser.parse_args()
    if min(options.runs, options.jobs) < 1:
        parser.error("--runs and --jobs must be at least 1")
    if not options.program.is_file():
        parser.error(f"{options.program} is not built; ./dev conformance client_bugs builds it")
    options.cases = [case for case in CASES if options.case in case.name]
    if not options.cases:
        parser.error(f"nothing matches. Cases: {', '.join(case.name for case in CASES)}")
    return options


def passes(case, release, arguments, expected):
    with (
        closing(Kafka()) as kafka,
        tempfile.NamedTemporaryFile() as log,
        closing(Application(release, arguments, log, kafka)) as app,
    ):
        try:
            app.check_version()
            seen = case.test(kafka, app)
            assert seen == expected, f"saw {seen}, expected {expected}"
            kafka.check_clean()
        except Exception:
            lines = [f"FAIL {case.name} on {release}", traceback.format_exc(limit=-3)]
            lines.append(Path(log.name).read_text(errors="replace")[-2000:])
            with suppress(OSError):  # The broker may be what failed.
                lines.append(kafka.get("timeline")["timeline"])
            print("\n".join(lines) + "\n", end="")
            return False
    return True


def start_runs(pool, count, case, release, expected):
    """Gives none if the release cannot be installed."""
    try:
        arguments = release.install()
    except (subprocess.CalledProcessError, OSError) as error:
        print(f"FAIL {release} cannot be installed: {error}")
        return []
    return [pool.submit(passes, case, release, arguments, expected) for _ in range(count)]


def main():
    options = parse_options()
    os.environ["MINI_BROKER_PROGRAM"] = str(options.program.resolve())
    failed = False
    pool = ThreadPoolExecutor(options.jobs)
    try:
        # Earlier cases run while later releases install.
        rows = [
            (
                f"{case.name}: {word} on {release}",
                start_runs(pool, options.runs, case, release, seen),
            )
            for case in options.cases
            for word, release, seen in [
                ("reproduced", case.affected, case.wrong),
                ("absent", case.fixed, case.right),
            ]
        ]
        for label, runs in rows:
            passed = sum(run.result() for run in runs)
            print(f"{passed:3} of {options.runs}  {label}")
            failed = failed or passed < options.runs
    finally:
        pool.shutdown(cancel_futures=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
