import json

import pytest
from runners import run_pytest

TESTS = """
import os
import pytest
from mini_broker import *

@pytest.fixture
def kafka_setup():
    return Setup(topics=["t"])

@pytest.mark.kafka(brokers=2)
def test_marked(kafka):
    assert len(kafka.snapshot()["nodes"]) == 2
    kafka.topic("t").append(["left over"])

def test_fresh(kafka):
    assert kafka.records(("t", 0)) == []
    assert len(kafka.snapshot()["nodes"]) == 3

def test_assertion(kafka):
    kafka.perform(stop_node(2))
    assert "<script>" == "\\udc80"

def test_unfired(kafka):
    kafka.when(request("Fetch")).then(hold("g"))

def test_skipped(kafka):
    kafka.when(request("Fetch")).then(hold("g"))
    pytest.skip()

def test_thread(kafka):
    kafka.spawn(lambda stop: stop.wait() / 0)

@pytest.fixture
def bad_teardown(kafka):
    yield
    kafka.report_failure("too late")

def test_teardown(bad_teardown):
    pass

def test_dead_program(kafka):
    kafka._launch.process.kill()
    kafka._launch.process.wait()

def test_no_cluster():
    pass
"""


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    (folder / "test_user.py").write_text(TESTS)
    # A plain test never goes to a real cluster, so the empty address is not even refused.
    return run_pytest(folder, MINI_BROKER_TRACE_FILE="trace.json", MINI_BROKER_REAL_BOOTSTRAP="")


def test_only_the_right_tests_fail(outcome):
    passed = {name for name, failure in outcome.tests.items() if failure is None}
    assert passed == {"marked", "fresh", "no cluster"}, outcome.output
    assert "ERROR at teardown of test_skipped" not in outcome.output
    assert len([*outcome.artifacts.iterdir()]) == 4


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("unfired", "test_user.py:24: Rule 1 never fired"),
        ("thread", "ZeroDivisionError"),
        ("teardown", "too late"),
        ("dead program", "mini-broker ended with status -9"),
    ],
)
def test_a_failure_names_its_cause(outcome, test, words):
    assert words in outcome.tests[test]


def test_an_unfired_rule_is_a_failure_and_no_error(outcome):
    assert "FAILED test_user.py::test_unfired" in outcome.output


def test_a_failure_shows_the_timeline_and_leaves_artifacts(outcome):
    assert "Timeline:" in outcome.output
    assert "stop_node(node 2)" in outcome.output
    assert "test_assertion" in outcome.artifact("assertion", "timeline.html").read_text()
    assert json.loads(outcome.artifact("assertion", "history.json").read_text())["events"]
    snapshot = json.loads(outcome.artifact("assertion", "partition_snapshot.json").read_text())
    assert [node["running"] for node in snapshot["nodes"]] == [True, False, True]


def test_traces_have_the_tests_names(outcome):
    assert "test_user.py::test_fresh" in (outcome.artifacts.parent / "trace.json").read_text()
