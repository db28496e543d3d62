"""Kafka's own command-line tools, each run as its script in Kafka's bin/ would run it."""

import json
import re
import subprocess
import tempfile

from clients import KAFKA_VERSION, Client, java
from driver import TIMEOUT_S
from scenarios import FIRST, GROUP, TOPIC, Scenario, expect

TOOLS = Client("kafka-tools", KAFKA_VERSION, "java", command=None, usual_preset="")


def _run(stage, tool, options, given=""):
    bootstrap = ["--bootstrap-server", stage.kafka.bootstrap]
    command = [*java(), f"org.apache.kafka.tools.{tool}", *bootstrap, *options.split()]
    result = subprocess.run(
        command, input=given, capture_output=True, text=True, timeout=TIMEOUT_S, check=False
    )
    assert result.returncode == 0, f"{tool} {options}:\n{result.stdout}{result.stderr}"
    return result.stdout


def _expect_line(output, pattern):
    assert re.search(pattern, output, re.MULTILINE), f"no line matches {pattern}:\n{output}"


def topics(stage):
    def run(options):
        return _run(stage, "TopicCommand", f"--topic {TOPIC} {options}")

    run("--create --partitions 2 --replication-factor 3 --config retention.ms=12345")
    run("--alter --partitions 3")
    described = run("--describe")
    _expect_line(described, r"PartitionCount: 3\tReplicationFactor: 3\t.*retention\.ms=12345")
    for each in stage.kafka.topics()[TOPIC]:
        replicas = ",".join(map(str, each["replicas"]))
        _expect_line(
            described,
            f"Partition: {each['partition']}\tLeader: {each['leader']}\tReplicas: {replicas}\t",
        )
    run("--delete")
    expect("topics", list(stage.kafka.topics()), [])


def consumer_groups(stage):
    def run(options):
        return _run(stage, "consumer.group.ConsumerGroupCommand", options)

    stage.create_topic(records=10)
    stage.kafka.do("commit", group=GROUP, **FIRST, offset=4)
    expect("listed", run("--list").split(), [GROUP])
    run(f"--group {GROUP} --topic {TOPIC} --reset-offsets --shift-by 3 --execute")
    stage.kafka.do("add_member", group=GROUP, member="m1", topics=[TOPIC])
    _expect_line(run(f"--group {GROUP} --describe"), rf"^{GROUP} +{TOPIC} +0 +7 +10 +3 .* m1\s*$")
    stage.kafka.do("remove_member", group=GROUP, member="m1")
    run(f"--group {GROUP} --delete")
    expect("groups", list(stage.kafka.get("snapshot")["groups"]), [])


def reassign_partitions(stage):
    stage.create_topic(records=10)
    stage.kafka.do("reassign", **FIRST, replicas=[1])
    with tempfile.NamedTemporaryFile("w") as plan:
        json.dump({"version": 1, "partitions": [{**FIRST, "replicas": [3, 2]}]}, plan)
        plan.flush()

        def run(option):
            tool = "reassign.ReassignPartitionsCommand"
            return _run(stage, tool, f"--reassignment-json-file {plan.name} {option}")

        run("--execute")
        stage.kafka.wait("stable_assignment", topic=TOPIC)
        expect("replicas", stage.kafka.topics()[TOPIC][0]["replicas"], [3, 2])
        _expect_line(run("--verify"), f"{TOPIC}-0 is completed")


def console_producer(stage):
    stage.create_topic()
    _run(stage, "ConsoleProducer", f"--topic {TOPIC}", given="a\nb\n")
    expect("stored", stage.kafka.values(TOPIC), ["a", "b"])


def console_consumer(stage):
    stage.create_topic(records=3)
    options = f"--topic {TOPIC} --group {GROUP} --from-beginning --max-messages 3"
    expect("printed", _run(stage, "consumer.ConsoleConsumer", options).split(), ["0", "1", "2"])
    expect("committed", stage.kafka.get("committed-offset", group=GROUP, **FIRST)["offset"], 3)


TOOL_SCENARIOS = [
    Scenario("kafka-" + run.__name__.replace("_", "-"), run)
    for run in [topics, consumer_groups, reassign_partitions, console_producer, console_consumer]
]
