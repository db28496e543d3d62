"""One feature of good and bad scenarios, which must end alike under both runners."""

import json

import pytest
from runners import RUNNERS, run_feature

from mini_broker.steps import STEPS

DELIVER = 'When the broker delivers a "payment.confirmed" event on partition 2'
PAID = 'Then the order becomes "PAID"\nAnd no duplicate state transitions are recorded'
FAULTS = [pattern for pattern in STEPS if pattern.endswith(" the commit")]

# Each scenario's steps after the guards, and the words of its failure.
SCENARIOS = {
    "a quoted name": (
        'Given the "payment-events" topic has a stable partition assignment\n'
        'When the broker delivers an "order" event on partition 1 of the "payment-events" topic\n'
        '"""\n{"type": "payment.confirmed"}\n"""\n'
        f'Then the consumer group "order-svc" was sent the event 1 time\n{PAID}\n'
        "And the checker has no findings",
        None,
    ),
    "faults after when": (
        f'{DELIVER}\nAnd the consumer group "order-svc" commits the event\n'
        "And partition 0 of the payment topic is reassigned\nAnd node 3 stops\nAnd node 3 starts\n"
        f"{PAID}",
        None,
    ),
    "a moved leader": (
        f"Given the leader of partition 1 of the payment topic moves\n{DELIVER}",
        "payment-events/1 leader: ",
    ),
    "a rebalance": (
        f'Given the consumer group "order-svc" rebalances\n{DELIVER}',
        "changed under a guard",
    ),
    "no when at all": (
        "Given partition 0 of the payment topic is reassigned",
        "payment-events/0 replicas: ",
    ),
    "an unknown alias": (
        "Given the refund topic has a stable partition assignment",
        "refund is not among the aliases ['payment']",
    ),
    "a missing partition": (DELIVER.replace("2", "3"), "the topic has 3 partitions"),
    "a late fault": (f"{DELIVER}\nAnd the leader moves before the commit", "never happened"),
    "a wrong count": (
        f'{DELIVER}\nThen the consumer group "order-svc" was sent the event 2 times',
        "is 1, not 2",
    ),
} | {fault: (f"Given {fault}\n{DELIVER}\n{PAID}", None) for fault in FAULTS}

FEATURE = """Feature: Steps
Background:
Given the payment topic has a stable partition assignment
And the consumer group "order-svc" is not in rebalance
""" + "".join(f"Scenario: {name}\n{steps}\n" for name, (steps, _) in SCENARIOS.items())


@pytest.fixture(scope="module", params=RUNNERS)
def outcome(request, tmp_path_factory):
    return run_feature(request.param, tmp_path_factory.mktemp("steps"), FEATURE)


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(outcome, name):
    assert name in outcome.tests, outcome.output
    words, failure = SCENARIOS[name][1], outcome.tests[name]
    assert json.loads(outcome.artifact(name, "partition_snapshot.json").read_text())["topics"]
    if words is None:
        assert failure is None
    else:
        assert words in failure
        assert outcome.artifact(name, "timeline.html").exists()


def snapshot_of(outcome, name):
    return json.loads(outcome.artifact(name, "partition_snapshot.json").read_text())


def test_the_run_fails_and_shows_timelines(outcome):
    assert outcome.status == 1
    assert "Timeline:" in outcome.output
    assert (outcome.artifacts / "partition_snapshot.json").exists()


def test_a_broken_guard_keeps_the_when_step_from_running(outcome):
    assert snapshot_of(outcome, "a moved leader")["topics"]["payment-events"][2]["log_end"] == 0


def test_the_reassignment_happened(outcome):
    snapshot = snapshot_of(outcome, "the partition is reassigned before the commit")
    assert [len(p["replicas"]) for p in snapshot["topics"]["payment-events"]] == [3, 3, 2]


@pytest.mark.parametrize("runner", RUNNERS)
def test_an_empty_address_is_no_reason_to_use_the_double(runner, tmp_path):
    outcome = run_feature(runner, tmp_path, faults=False, MINI_BROKER_REAL_BOOTSTRAP="")
    assert outcome.status == 1
    assert "MINI_BROKER_REAL_BOOTSTRAP is empty" in outcome.output
