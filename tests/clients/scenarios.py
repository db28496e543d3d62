"""What every client has to do. Each scenario gets a cluster of its own."""

import itertools
from dataclasses import dataclass
from functools import partial

TOPIC = "orders"
GROUP = "billing"
FIRST = {"topic": TOPIC, "partition": 0}
PROTOCOLS = ["eager", "cooperative", "kip848"]


def numbered(numbers, padding=""):
    return [{"key": f"k{n}", "value": f"{n}{padding}", "header": f"h{n}"} for n in numbers]


def appending(numbers, partition=0):
    """The action that appends those records."""
    records = [
        {"key": r["key"], "value": r["value"], "headers": [{"key": "h", "value": r["header"]}]}
        for r in numbered(numbers)
    ]
    return {"do": "append", "topic": TOPIC, "partition": partition, "records": records}


def expect(what, actual, expected):
    assert actual == expected, f"{what}: got {actual}, expected {expected}"


def numbers_read(consumer):
    return [int(record["value"]) for record in consumer.records]


class Stage:
    """One client library and one cluster."""

    def __init__(self, client, driver, kafka):
        self.client = client
        self.driver = driver
        self.kafka = kafka
        self.commands = []
        self.shortens_waits = True

    def _settings(self, name, role):
        settings = self.kafka.get("client-config", id=name, client=self.client.preset(role))
        if self.shortens_waits:
            return settings
        kept = self.kafka.bootstrap, name, "consumer"  # The last is group.protocol.
        return {key: value for key, value in settings.items() if value in kept}

    def start(self, op, name, role, /, **fields):
        settings = self._settings(name, role)
        command = self.driver.start(name, op=op, settings=settings, **{"topic": TOPIC, **fields})
        self.commands.append(command)
        return command

    def produce(self, *batches, codec="none", aborted=(), **fields):
        batches = [{"records": each, "abort": n in aborted} for n, each in enumerate(batches)]
        self.start("produce", "p", "producer", codec=codec, batches=batches, **fields).finish()

    def consumer(self, name="c1", protocol="eager", **fields):
        if "forward_to" in fields:
            fields["producer_settings"] = self._settings(f"{name}-producer", "producer")
        return self.start("consume", name, protocol, group=GROUP, protocol=protocol, **fields)

    def admin(self, op, **fields):
        return self.start(op, "admin", "producer", **fields).finish()

    def wait(self, what, holds):
        self.driver.wait(what, holds, self.commands)

    def running(self):
        return [command for command in self.commands if not command.ended]

    def create_topic(self, partitions=1, records=0):
        self.kafka.post("topics", name=TOPIC, partitions=partitions)
        if records:
            self.append(range(records))

    def append(self, numbers, partition=0):
        self.kafka.post("actions", **appending(numbers, partition))

    def read_through(self, consumer, offset):
        """Stops the consumer once it has read and committed that record."""
        self.wait(f"{offset} is read", lambda: offset in (r["offset"] for r in consumer.records))
        self.kafka.wait("committed", group=GROUP, **FIRST, record=offset)
        consumer.stop()

    def share_evenly(self, *consumers):
        """Waits until the consumers say that they have equal shares of four partitions."""
        self.wait(
            "the partitions are shared evenly",
            lambda: (
                all(len(each.owned) == 4 // len(consumers) for each in consumers)
                and len(set().union(*(each.owned for each in consumers))) == 4
            ),
        )

    def check_owners_read(self, number, *consumers):
        """The broker agrees on who owns what, and a new record in each reaches its owner alone."""
        members = {each.name: {TOPIC: sorted(each.owned)} for each in consumers}
        self.kafka.wait("assigned", group=GROUP, members=members)
        earlier = [len(each.records) for each in consumers]
        for partition in range(4):
            self.append([number], partition)
        self.wait("all is read", lambda: sum(len(c.records) for c in consumers) >= sum(earlier) + 4)
        self.kafka.wait("drained", group=GROUP)
        for consumer, skipped in zip(consumers, earlier, strict=True):
            read = sorted((r["partition"], int(r["value"])) for r in consumer.records[skipped:])
            owned = members[consumer.name][TOPIC]
            expect(f"read by {consumer.name}", read, [(partition, number) for partition in owned])

    def check_protocol(self, protocol):
        """The client did not quietly fall back to another protocol."""
        assignor = self.kafka.get("snapshot")["groups"][GROUP]["assignor"]
        found = {"cooperative-sticky": "cooperative", "uniform": "kip848"}.get(assignor, "eager")
        expect(f"the protocol of assignor {assignor}", found, protocol)


def round_trip(stage, codec):
    # Producers send plain whatever compression would not shrink.
    sent = numbered(range(10), padding=" é" * 200)
    stage.create_topic()
    stage.produce(sent, codec=codec)
    stored = {batch["compression"] for batch in stage.kafka.get("batches", **FIRST)["batches"]}
    expect("stored codecs", stored, {codec})
    expect("stored values", stage.kafka.values(TOPIC), [record["value"] for record in sent])
    consumer = stage.consumer()
    stage.read_through(consumer, 9)
    expect("read", consumer.records, [{"partition": 0, "offset": n, **sent[n]} for n in range(10)])


def group_of_two(stage, protocol):
    stage.create_topic(partitions=4)
    first = stage.consumer("c1", protocol)
    stage.share_evenly(first)
    stage.check_owners_read(0, first)
    second = stage.consumer("c2", protocol)
    stage.share_evenly(first, second)
    stage.check_owners_read(1, first, second)
    stage.check_protocol(protocol)
    first.stop()
    stage.share_evenly(second)
    stage.check_owners_read(2, second)
    second.stop()
    stage.kafka.wait("has_members", group=GROUP, count=0)


def exact_duplicate(stage, protocol):
    stage.create_topic(records=10)
    stage.kafka.when("about_to_commit", {"do": "evict_member"}, group=GROUP, **FIRST, record=4)
    consumer = stage.consumer("c1", protocol)
    stage.read_through(consumer, 9)
    expect("read", numbers_read(consumer), [0, 1, 2, 3, 4, 4, 5, 6, 7, 8, 9])


def default_settings(stage, protocol):
    """The exact duplicate again, for a client that is given nothing but its address and id."""
    stage.shortens_waits = False
    exact_duplicate(stage, protocol)


def dictated_assignment(stage, protocol):
    def dictate(*shares):
        members = {f"c{n}": {TOPIC: share} for n, share in enumerate(shares, 1)}
        stage.kafka.do("assign", group=GROUP, members=members)

    def check(number, *shares):
        stage.wait(f"they own {shares}", lambda: tuple(sorted(c.owned) for c in pair) == shares)
        stage.check_owners_read(number, *pair)

    stage.create_topic(partitions=4)
    dictate([2], [0, 1, 3])
    pair = [stage.consumer(name, protocol) for name in ("c1", "c2")]
    check(0, [2], [0, 1, 3])
    dictate([0, 1, 3], [2])
    check(1, [0, 1, 3], [2])
    stage.check_protocol(protocol)


def _read_across_leaders(stage, consumer):
    read = numbers_read(consumer)
    if stage.client.rejoins_on_leader_change:
        # The record whose commit loses that race comes again at once.
        return [number for number, _ in itertools.groupby(read)]
    return read


def _move_under_both(stage, under_producer, under_consumer):
    """Changes the partition in the middle of producing, and again in the middle of consuming."""
    stage.kafka.when("about_to_append", {**under_producer, **FIRST}, **FIRST, record=5)
    stage.kafka.when("delivered", {**under_consumer, **FIRST}, **FIRST, record=4)
    stage.produce(numbered(range(5)), numbered([5]), numbered(range(6, 10)))
    expect("stored", stage.kafka.values(TOPIC), [str(n) for n in range(10)])
    consumer = stage.consumer()
    stage.read_through(consumer, 9)
    expect("read", _read_across_leaders(stage, consumer), list(range(10)))
    return stage.kafka.topics()[TOPIC][0]


def leader_move(stage):
    stage.create_topic()
    _, second, third = stage.kafka.topics()[TOPIC][0]["replicas"]
    moves = [{"do": "move_leader", "to": node} for node in (second, third)]
    expect("leader", _move_under_both(stage, *moves)["leader"], third)


def reassignment(stage):
    stage.create_topic()
    stage.kafka.do("reassign", **FIRST, replicas=[1])
    moves = [{"do": "reassign", "replicas": nodes} for nodes in ([2, 3], [1])]
    expect("replicas", _move_under_both(stage, *moves)["replicas"], [1])


def _read_across_truncation(stage, written):
    """Once ten records are read, the last five are lost and others take their offsets."""
    stage.create_topic(records=10)
    election = {"do": "elect_unclean", **FIRST, "log_end": 5}
    stage.kafka.when("committed", election, appending(written), group=GROUP, **FIRST, record=9)
    consumer = stage.consumer()
    stage.wait("the last record is read", lambda: written[-1] in numbers_read(consumer))
    consumer.stop()
    read = _read_across_leaders(stage, consumer)
    expect("read before", read[:10], list(range(10)))
    return read[10:]


def truncation(stage):
    """The log now ends before the consumer's position. Without detection it starts again."""
    again = [] if "truncation_detection" not in stage.client.lacks else [0, 1, 2, 3, 4]
    expect("read after", _read_across_truncation(stage, [105, 106]), [*again, 105, 106])


def truncation_detected(stage):
    """The log has grown past the consumer's position, so only leader epochs show the loss."""
    written = list(range(105, 115))
    expect("read after", _read_across_truncation(stage, written), written)


def transactions(stage):
    stage.create_topic()
    batches = numbered([0, 1]), numbered([2, 3]), numbered([4])
    stage.produce(*batches, aborted=[1], transactional_id="t")
    consumer = stage.consumer()
    stage.read_through(consumer, 6)
    expect("read", numbers_read(consumer), [0, 1, 4])
    expect("offsets, between markers", [r["offset"] for r in consumer.records], [0, 1, 6])


def transactional_offsets(stage, protocol):
    stage.create_topic(records=3)
    stage.kafka.post("topics", name="copies")
    stage.read_through(stage.consumer("c1", protocol, forward_to="copies", transactional_id="t"), 2)
    expect("copied", stage.kafka.values("copies"), ["0", "1", "2"])
    kinds = [event["kind"] for event in stage.kafka.get("history")["events"]]
    expect("transactions", kinds.count("transaction_committed"), 3)


def admin_topics(stage):
    stage.admin("create_topic", partitions=2)
    expect("replicas", [len(each["replicas"]) for each in stage.kafka.topics()[TOPIC]], [3, 3])
    stage.admin("grow_topic", partitions=5)
    expect("partitions", len(stage.kafka.topics()[TOPIC]), 5)
    stage.admin("set_config", name="retention.ms", value="12345")
    expect("retention.ms", stage.admin("get_config", name="retention.ms"), "12345")
    stage.admin("delete_topic")
    expect("topics", list(stage.kafka.topics()), [])


def admin_groups(stage, protocol):
    stage.create_topic(records=3)
    stage.consumer("c1", protocol)
    stage.kafka.wait("committed", group=GROUP, **FIRST, record=2)
    expect("members", stage.admin("group_members", group=GROUP, protocol=protocol), ["c1"])
    expect("offset", stage.admin("group_offset", group=GROUP), 3)


def delete_records(stage):
    stage.create_topic(records=10)
    stage.admin("delete_records", before=7)
    consumer = stage.consumer()
    stage.read_through(consumer, 9)
    expect("read", numbers_read(consumer), [7, 8, 9])


@dataclass(frozen=True)
class Scenario:
    name: str
    run: object
    # Features, by the names that clients.py uses for what a client lacks.
    needs: tuple = ()
    # The cluster and its presets are in debug mode.
    debug: bool = False
    # Broker settings, each as NAME=VALUE.
    settings: tuple = ()
    clock: str = "manual"


def _plain(run, *needs):
    return [Scenario(run.__name__, run, needs)]


def _each(run, variants, *needs):
    return [
        Scenario(f"{run.__name__}/{variant}", partial(_run_with, run, variant), (*needs, variant))
        for variant in variants
    ]


def _run_with(run, variant, stage):
    run(stage, variant)


SCENARIOS = [
    *_each(round_trip, ["none", "gzip", "snappy", "lz4", "zstd"]),
    *_each(group_of_two, PROTOCOLS),
    *_each(exact_duplicate, PROTOCOLS),
    *_each(default_settings, ["eager", "kip848"]),
    *_each(dictated_assignment, PROTOCOLS),
    Scenario("debug_presets", partial(round_trip, codec="none"), debug=True),
    *_plain(leader_move),
    *_plain(reassignment),
    *_plain(truncation, "reset_past_end"),
    *_plain(truncation_detected, "truncation_detection"),
    *_plain(transactions, "transactions"),
    *_each(transactional_offsets, ["eager", "kip848"], "transactions"),
    *_plain(admin_topics),
    *_each(admin_groups, ["eager", "kip848"]),
    *_plain(delete_records, "delete_records"),
]
