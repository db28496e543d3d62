"""Kafka's own command-line tools, each run as its script in Kafka's bin/ would run it."""

import json
import re
import subprocess
import tempfile

from clients import KAFKA_VERSION, Client, java
from driver import TIMEOUT_S
from scenarios import FIRST, GROUP, TOPIC, Scenario, expect

TOOLS = Client("kafka-tools", KAFKA_VERSION, "java", command=None, usual_preset="")


def _command(stage, tool, options, address):
    bootstrap = ["--bootstrap-server", address or stage.kafka.bootstrap]
    main = tool if tool.startswith("kafka.") else f"org.apache.kafka.tools.{tool}"
    return [*java(), main, *bootstrap, *options.split()]


def _run_on_cluster_clock(stage, tool, options, address=None):
    command = _command(stage, tool, options, address)
    job = stage.kafka.ask_program("spawn", name=tool, command=command)["job"]
    end = stage.kafka.ask_program("join", job=job, timeout_ms=300_000)
    assert end.get("code") == 0, f"{tool} {options}: {end}"


def _run(stage, tool, options, given="", address=None):
    command = _command(stage, tool, options, address)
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


def share_groups(stage):
    def run(options):
        return _run(stage, "consumer.group.ShareGroupCommand", options)

    stage.create_topic(records=10)
    run(f"--group {GROUP} --topic {TOPIC} --reset-offsets --to-earliest --execute")
    expect("listed", run("--list").split(), [GROUP])
    stage.kafka.do("commit", group=GROUP, **FIRST, offset=4)
    stage.kafka.do("add_member", group=GROUP, member="m1", topics=[TOPIC])
    _expect_line(run(f"--group {GROUP} --describe"), rf"^{GROUP} +{TOPIC} +0 +4 +6\s*$")
    _expect_line(run(f"--group {GROUP} --describe --members"), rf" m1 .* {TOPIC}:0\s*$")
    stage.kafka.do("remove_member", group=GROUP, member="m1")
    run(f"--group {GROUP} --topic {TOPIC} --delete-offsets")
    expect("offsets", stage.kafka.get("snapshot")["groups"][GROUP]["committed"], [])
    run(f"--group {GROUP} --delete")
    expect("groups", list(stage.kafka.get("snapshot")["groups"]), [])


def console_share_consumer(stage):
    stage.create_topic(records=3)
    stage.kafka.do("configure_group", group=GROUP, config={"share.auto.offset.reset": "earliest"})
    options = f"--topic {TOPIC} --group {GROUP} --max-messages 3"
    printed = _run(stage, "consumer.ConsoleShareConsumer", options)
    expect("printed", printed.split(), ["0", "1", "2"])
    stage.kafka.wait("drained", group=GROUP)


SASL_BESIDE_PLAINTEXT = (
    "listeners=PLAINTEXT://:0,SASL_PLAINTEXT://:0",
    "sasl.enabled.mechanisms=SCRAM-SHA-512,OAUTHBEARER",
    "listener.name.sasl_plaintext.oauthbearer.connections.max.reauth.ms=30000",
)


def _run_logged_in(stage, tool, options, mechanism, module, run=_run):
    address = stage.kafka.get("bootstrap", listener="SASL_PLAINTEXT")["bootstrap"]
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(f"security.protocol=SASL_PLAINTEXT\nsasl.mechanism={mechanism}\n")
        file.write(f"sasl.jaas.config=org.apache.kafka.common.security.{module};\n")
        file.flush()
        return run(stage, tool, f"{options} --command-config {file.name}", address=address)


def scram_users(stage):
    def run(options):
        return _run(stage, "kafka.admin.ConfigCommand", f"--entity-type users {options}")

    run("--entity-name bob --alter --add-config SCRAM-SHA-512=[iterations=8192,password=secret]")
    module = "scram.ScramLoginModule required username=bob password=secret"
    describe = "--entity-type users --describe"
    described = _run_logged_in(
        stage, "kafka.admin.ConfigCommand", describe, "SCRAM-SHA-512", module
    )
    _expect_line(described, "'bob' are SCRAM-SHA-512=iterations=8192$")
    run("--entity-name bob --alter --delete-config SCRAM-SHA-512")
    expect("users", run("--describe").split(), [])


def renewed_token(stage):
    """The producer writes for three sessions, so it has to log in again on the same connection.

    The virtual clock keeps to the real pace while the JVM starts, which may use up some of them.
    """
    stage.create_topic()
    module = "oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub=bob"
    options = f"--topic {TOPIC} --num-records 100 --record-size 1 --throughput 1"
    _run_logged_in(
        stage, "ProducerPerformance", options, "OAUTHBEARER", module, _run_on_cluster_clock
    )
    expect("stored", len(stage.kafka.values(TOPIC)), 100)
    events = stage.kafka.get("history")["events"]
    writes = [event for event in events if event["kind"] == "appended"]
    expect("connections that wrote", len({event["connection"] for event in writes}), 1)
    assert writes[-1]["time_us"] - writes[0]["time_us"] > 30_000_000, "one session was enough"


def configs(stage):
    def run(options):
        return _run(stage, "kafka.admin.ConfigCommand", options)

    run(f"--group {GROUP} --alter --add-config consumer.session.timeout.ms=50000")
    _expect_line(run("--entity-type groups --describe"), r"^ +consumer.session.timeout.ms=50000 ")
    run("--broker-defaults --alter --add-config log.retention.ms=12345")
    described = run("--broker 2 --describe --all")
    _expect_line(described, r"^ +log.retention.ms=12345 .*DEFAULT_CONFIG:log.retention.hours=168")
    assert described.count(" sensitive=") > 340, described


def metadata_quorum(stage):
    status = _run(stage, "MetadataQuorumCommand", "describe --status")
    _expect_line(status, r'^CurrentVoters: +\[\{"id": 1.*"id": 3')
    _expect_line(_run(stage, "MetadataQuorumCommand", "describe --replication"), r"^1\s.*Leader")
    features = _run(stage, "FeatureCommand", "describe")
    _expect_line(features, r"metadata.version\s.*FinalizedVersionLevel: 4\.3-IV0")


def offsets_topic(stage):
    def read(formatter, count):
        options = "--topic __consumer_offsets --partition {} --offset earliest --max-messages {}"
        named = f" --formatter org.apache.kafka.tools.consumer.{formatter}MessageFormatter"
        return _run(stage, "consumer.ConsoleConsumer", options.format(ord("g") % 50, count) + named)

    stage.create_topic(records=10)
    stage.kafka.do("commit", group="g", **FIRST, offset=4)
    _expect_line(read("Offsets", 1), rf'"group":"g","topic":"{TOPIC}","partition":0.*"offset":4,')
    stage.kafka.do("add_member", group="g", member="m1", topics=[TOPIC])
    _expect_line(read("GroupMetadata", 3), r'"generation":1,.*"clientId":"m1"')


def acls(stage):
    def run(options):
        return _run(stage, "AclCommand", options)

    consumer = f"--allow-principal User:billing --consumer --topic {TOPIC} --group {GROUP}"
    run(f"--add {consumer}")
    stage.kafka.do("deny", principal="guest", operation="Write", resource=f"topic:{TOPIC[:2]}*")
    listed = run(f"--list --topic {TOPIC} --resource-pattern-type match")
    _expect_line(listed, r"User:billing, host=\*, operation=READ, permissionType=ALLOW")
    _expect_line(listed, r"PREFIXED.*\n.*User:guest, host=\*, operation=WRITE, permissionType=DENY")
    run(f"--remove --force {consumer}")
    expect("principals", re.findall(r"User:\w+", run("--list")), ["User:guest"])


def configs_for_quotas(stage):
    def run(options):
        return _run(stage, "kafka.admin.ConfigCommand", options)

    entity = "--entity-type clients --entity-name billing"
    run(f"{entity} --alter --add-config producer_byte_rate=1024,consumer_byte_rate=2048")
    run(f"{entity} --alter --delete-config consumer_byte_rate")
    stage.kafka.do("set_quota", config={"consumer_byte_rate": "99"})
    described = run("--entity-type clients --describe")
    _expect_line(described, r"client-id 'billing' are producer_byte_rate=1024.0$")
    _expect_line(described, r"default client-id are consumer_byte_rate=99.0$")


AUTHORIZER = (
    "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users=User:ANONYMOUS",
)

TOOL_SCENARIOS = [
    Scenario("kafka-" + run.__name__.replace("_", "-"), run)
    for run in [
        topics,
        consumer_groups,
        reassign_partitions,
        console_producer,
        console_consumer,
        configs,
        metadata_quorum,
        offsets_topic,
        share_groups,
        console_share_consumer,
    ]
]
TOOL_SCENARIOS += [
    Scenario("kafka-acls", acls, settings=AUTHORIZER),
    Scenario("kafka-configs-quotas", configs_for_quotas),
    Scenario("kafka-configs-users", scram_users, settings=SASL_BESIDE_PLAINTEXT),
    Scenario(
        "kafka-producer-perf-test", renewed_token, settings=SASL_BESIDE_PLAINTEXT, clock="virtual"
    ),
]
