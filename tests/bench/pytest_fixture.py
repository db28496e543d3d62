"""pytest_fixture.py PROGRAM: times the `kafka` fixture, and the Python client's calls.

Run it with a Python that has pytest.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from program import report

PACKAGE = Path(__file__).resolve().parents[2] / "fixtures/python"
sys.path.insert(0, str(PACKAGE))
import mini_broker as mb  # noqa: E402

TESTS = int(os.environ.get("BENCH_TESTS", "500"))
LARGE = int(os.environ.get("BENCH_RECORDS", "100000"))


def suite_times(fixture):
    """Wall and CPU seconds of a whole pytest run, with the clusters' own."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_it.py").write_text(
            f"import pytest\n@pytest.mark.parametrize('n', range({TESTS}))\n"
            f"def test_it(n, {fixture}): pass\n"
        )
        variables = {"PYTHONPATH": str(PACKAGE), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        cpu, wall = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "pytest", "-q", "-p", "mini_broker.pytest_plugin"],
            cwd=folder,
            env=os.environ | variables,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        wall = time.perf_counter() - wall
        return wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def time_calls(kafka, count, runs):
    topic = kafka.create_topic(f"t{count}")
    records = [mb.Message("x" * 100)] * count
    report(f"append {count:,} records", runs, lambda: topic.append(records))
    report(f"read {count:,} records", runs, lambda: kafka.records((topic.name, 0), limit=count))


def main(program):
    os.environ["MINI_BROKER_PROGRAM"] = os.path.abspath(program)
    print(f"\nThe pytest fixture: what it adds to each of {TESTS} empty tests")
    for name, without, used in zip(
        ("wall", "CPU"), suite_times(""), suite_times("kafka"), strict=True
    ):
        print(f"  {name + ' time':<44}{(used - without) * 1000 / TESTS:>10.3f} ms")

    print("\nThe Python client")
    with mb.LocalCluster(mb.Setup(topics=["small:3"])) as kafka:
        rule = kafka.when(mb.request("Fetch"))
        report("declare and cancel a rule", 300, lambda: kafka.cancel(rule.then(mb.hold("g"))))
        holds = mb.stable_assignment("small")
        report("wait for what holds", 300, lambda: kafka.eventually(holds))
        report("snapshot of 3 partitions", 300, kafka.snapshot)
        time_calls(kafka, 1, 300)
        time_calls(kafka, LARGE, 7)
        kafka.create_topic("wide", LARGE // 100)
        report(f"snapshot of {LARGE // 100:,} more partitions", 10, kafka.snapshot)


if __name__ == "__main__":
    main(*sys.argv[1:])
