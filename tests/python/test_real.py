"""The guards on three nodes of Apache Kafka, where each must be able to fail."""

import itertools
import json
import subprocess
import tempfile
from contextlib import closing

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewTopic,
)
from runners import ROOT, RUNNERS, run_feature

import mini_broker as mb
from mini_broker.case import Case
from mini_broker.scenario import Scenario
from mini_broker.steps import STEPS

PATIENCE = 120
MARKS = itertools.count(20_000)
TOPIC_GUARD = STEPS["the {topic:S} topic has a stable partition assignment"]
GROUP_GUARD = STEPS['the consumer group "{group}" is not in rebalance']


@pytest.fixture(scope="module")
def bootstrap():
    # Small fetches, so that a throttle stops a new replica long before it has the whole log.

    command = [ROOT / "tests/oracle/start_kafka", "3", "replica.fetch.max.bytes=1024"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as jvm:
        address = jvm.stdout.readline().strip()
        assert address, "Kafka did not start"
        yield address


@pytest.fixture(scope="module")
def admin(bootstrap):
    return AdminClient({"bootstrap.servers": bootstrap})


@pytest.fixture
def real(bootstrap):
    with mb.RealCluster(bootstrap, timeout=PATIENCE) as cluster:
        yield cluster


def settle(admin, real):
    """Any node may answer the client. Each applies changes in order, so wait for a newer one."""
    mark = str(next(MARKS))
    for node in "123":
        configure(admin, "broker", node, "log.cleaner.backoff.ms", mark)
        resource = ConfigResource("broker", node)

        def applied(resource=resource):
            settings = admin.describe_configs([resource])[resource].result()
            return settings["log.cleaner.backoff.ms"].value == mark

        real.eventually(applied)


def create(admin, real, topic):
    admin.create_topics([topic])[topic.topic].result()
    real.eventually(mb.stable_assignment(topic.topic))
    settle(admin, real)


def guarded(real, step, name):
    scenario = Scenario(Case("real", real), mb.Setup())
    step(scenario, name)
    return scenario


def refusal(real, step, name):
    """What the step says when it has no time to wait."""
    real.timeout = 0
    with pytest.raises(mb.CheckFailed) as error:
        guarded(real, step, name)
    real.timeout = PATIENCE
    return str(error.value)


def configure(admin, kind, name, key, value):
    entry = ConfigEntry(key, value, incremental_operation=AlterConfigOpType.SET)
    resource = ConfigResource(kind, name, incremental_configs=[entry])
    admin.incremental_alter_configs([resource])[resource].result()


def reassign(bootstrap, topic, replicas):
    """confluent-kafka cannot, so Kafka's own tool does."""
    jars = subprocess.check_output([ROOT / "tests/oracle/kafka_jars"], text=True).strip()
    tool = "org.apache.kafka.tools.reassign.ReassignPartitionsCommand"
    with tempfile.NamedTemporaryFile("w") as plan:
        moves = [{"topic": topic, "partition": 0, "replicas": replicas}]
        print(json.dumps({"version": 1, "partitions": moves}), file=plan, flush=True)
        options = ["--bootstrap-server", bootstrap, "--reassignment-json-file", plan.name]
        java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", jars]
        subprocess.run([*java, tool, *options, "--execute", "--throttle", "1"], check=True)


def test_a_reassignment_fails_the_guard_though_the_partition_has_a_leader(bootstrap, admin, real):
    create(admin, real, NewTopic("moving", 1, replica_assignment=[[1]]))
    producer = Producer({"bootstrap.servers": bootstrap, "batch.num.messages": 1})
    for _ in range(50):
        producer.produce("moving", bytes(2000))
    assert producer.flush(PATIENCE) == 0
    scenario = guarded(real, TOPIC_GUARD, '"moving"')

    reassign(bootstrap, "moving", [2])
    settle(admin, real)
    assert real.snapshot(["moving"], [])["topics"]["moving"][0]["leader"] == 1
    assert "has replicas [2, 1], but only [1] in sync" in refusal(real, TOPIC_GUARD, '"moving"')
    with pytest.raises(mb.CheckFailed, match=r"moving/0 replicas: \[1\] -> \[2, 1\]"):
        scenario.before_step("when", None)

    for side in "leader", "follower":
        configure(admin, "topic", "moving", f"{side}.replication.throttled.replicas", "")
    real.eventually(mb.stable_assignment("moving"))
    settle(admin, real)
    guarded(real, TOPIC_GUARD, '"moving"').before_step("when", None)
    [state] = real.snapshot(["moving"], [])["topics"]["moving"]
    assert (state["replicas"], state["leader_epoch"], state["high_watermark"]) == ([2], 1, 50)


def test_a_rebalance_fails_the_guard(admin, real):
    create(admin, real, NewTopic("shared", 2))

    def member(name):
        consumer = Consumer(
            real.client_config(name) | {"group.id": "g", "heartbeat.interval.ms": 100}
        )
        consumer.subscribe(["shared"])
        return closing(consumer)

    def owns_something(consumer):
        consumer.poll(0.05)
        return consumer.assignment()

    def poll_until_assigned(*consumers):
        real.eventually(lambda: all([*map(owns_something, consumers)]))

    with member("first") as first:
        poll_until_assigned(first)
        guarded(real, GROUP_GUARD, "g").before_step("when", None)
        scenario = guarded(real, GROUP_GUARD, "g")
        # The first cannot rejoin until it is polled, so the rebalance stays where it is.
        with member("second") as second:
            real.eventually(lambda: real.why_not(mb.not_rebalancing("g")))
            described = admin.describe_consumer_groups(["g"])["g"].result()
            assert described.state.name == "PREPARING_REBALANCING"
            assert "group g is in PreparingRebalance" in refusal(real, GROUP_GUARD, "g")
            with pytest.raises(mb.CheckFailed, match="state: Stable -> PreparingRebalance"):
                scenario.before_step("when", None)

            poll_until_assigned(first, second)
            guarded(real, GROUP_GUARD, "g")
            members = real.snapshot()["groups"]["g"]["members"]
            assert sorted(owned["shared"] for owned in members.values()) == [[0], [1]]
    assert "group g has no members" in refusal(real, GROUP_GUARD, "g")


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_a_rebalance_that_is_over_and_changed_nothing_fails_the_guard(admin, real, protocol):
    create(admin, real, NewTopic(topic := f"brief-{protocol}", 1))

    def member(name, group):
        config = real.client_config(name) | {"group.id": group, "group.protocol": protocol}
        consumer = Consumer(
            config | ({"heartbeat.interval.ms": 100} if protocol == "classic" else {})
        )
        consumer.subscribe([topic])
        return closing(consumer)

    def poll_until_stable(group, *consumers):
        def is_stable():
            for consumer in consumers:
                consumer.poll(0.05)
            state = real.snapshot([], [group])["groups"].get(group, {})
            owners = [owned for owned in state.get("members", {}).values() if owned]
            return owners and (state["state"], len(state["members"])) == ("Stable", len(consumers))

        real.eventually(is_stable)

    with member("stays", topic) as stays:
        poll_until_stable(topic, stays)
        quiet = guarded(real, GROUP_GUARD, topic)
        stays.commit(offsets=[TopicPartition(topic, 0, 0)], asynchronous=False)
        with member("elsewhere", f"{topic}-2") as elsewhere:
            poll_until_stable(f"{topic}-2", elsewhere)
        quiet.before_step("when", None)

        scenario = guarded(real, GROUP_GUARD, topic)
        before = real.snapshot([], [topic])
        with member("visits", topic) as visits:
            poll_until_stable(topic, stays, visits)
        poll_until_stable(topic, stays)
        assert real.snapshot([], [topic]) == before
        with pytest.raises(mb.CheckFailed, match=f"group {topic}: it rebalanced"):
            scenario.before_step("when", None)


def test_a_group_guard_that_cannot_see_generations_fails_unless_told(kafka, monkeypatch):
    kafka.create_topic("t")
    kafka.perform(mb.add_member("g", "m", ["t"]))
    denied = mb.request().topic("__consumer_offsets")
    kafka.when(denied).always().then(mb.fail("TOPIC_AUTHORIZATION_FAILED"))
    with mb.RealCluster(kafka.bootstrap()) as real:
        assert "could not read __consumer_offsets" in refusal(real, GROUP_GUARD, "g")
        monkeypatch.setenv("MINI_BROKER_REAL_SNAPSHOTS_ONLY", "1")
        guarded(real, GROUP_GUARD, "g").before_step("when", None)


def test_what_is_missing_fails_and_is_not_created(admin, real):
    assert "does not exist" in refusal(real, TOPIC_GUARD, '"absent"')
    assert "does not exist" in refusal(real, GROUP_GUARD, "absent")
    create(admin, real, NewTopic("later", 1))
    assert "absent" not in admin.list_topics(timeout=PATIENCE).topics
    with pytest.raises(mb.UsageError, match="read-only"):
        real.produce(("later", 0), mb.Message("v"))


@pytest.mark.parametrize("runner", RUNNERS)
def test_the_same_feature_runs_but_for_its_faults(bootstrap, admin, real, runner, tmp_path):
    if real.why_not(mb.stable_assignment("payment-events")):
        create(admin, real, NewTopic("payment-events", 3, 3))
    variables = {"MINI_BROKER_REAL_BOOTSTRAP": bootstrap, "MINI_BROKER_REAL_PRODUCE": "1"}
    outcome = run_feature(runner, tmp_path, **variables)
    assert outcome.tests.pop("a confirmed payment") is None, outcome.output
    assert len(outcome.tests) == 2
    for failure in outcome.tests.values():
        assert f"needs mini-broker to inject a fault, and {bootstrap} is a real cluster" in failure
    snapshot = json.loads((outcome.artifacts / "partition_snapshot.json").read_text())
    assert [len(state["in_sync"]) for state in snapshot["topics"]["payment-events"]] == [3, 3, 3]
    assert snapshot["groups"]["order-svc"]["state"] == "Stable"


@pytest.mark.kafka(users={"alice": "secret"}, tls=True, topics=["t"])
def test_security_settings_apply_and_a_guard_that_cannot_look_fails(kafka):
    config = kafka.client_config("guards")
    with mb.RealCluster(kafka.bootstrap(), config) as real:
        real.require(mb.stable_assignment("t"))
    with mb.RealCluster(kafka.bootstrap(), config | {"sasl.password": "wrong"}, timeout=1) as real:
        for look in real.snapshot, lambda: real.require(mb.not_rebalancing("g")):
            with pytest.raises(mb.CheckFailed, match="could not look"):
                look()
