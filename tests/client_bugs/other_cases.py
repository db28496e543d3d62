"""Bugs of kafka-python, aiokafka, kafkajs and the Java client."""

from case import bug
from stage import FIRST, GROUP, STUCK_AFTER, TOPIC, action, numbers


@bug("kafka-python", "2.2.8", "2.2.9", wrong=numbers(0, 9), right=numbers(5, 9))
def slow_offset_fetch(kafka, app):
    kafka.create_topic()
    kafka.append(0, 9)
    kafka.do("commit", group=GROUP, **FIRST, offset=5)
    kafka.rule("reply", action("hold", gate="offsets"), api="OffsetFetch")
    # In both releases the heartbeat thread races `poll` over the fetched records, so it must sleep.
    no_heartbeats = {"heartbeat_interval_ms": 120_000, "session_timeout_ms": 300_000}
    app.subscribe({"auto_offset_reset": "earliest", **no_heartbeats})
    app.poll_until("it asks for its offset", lambda: kafka.holds("held", gate="offsets"))
    app.poll()
    kafka.do("release", gate="offsets")
    app.read_through(9)
    return app.read


@bug(
    "aiokafka",
    "0.12.0",
    "0.13.0",
    wrong={"stuck": True, "asked for coordinator": False, "log": ["first"]},
    right={"stuck": False, "asked for coordinator": True, "log": ["first", "second"]},
)
def dead_transaction_coordinator(kafka, app):
    kafka.create_topic()
    app.call("open_producer", settings=app.settings({"transactional_id": "t"}, "-producer"))
    kafka.do("move_transaction_coordinator", transactional_id="t", to=2)
    app.call("transact", topic=TOPIC, value="first")
    asked = kafka.rule("request", api="FindCoordinator", optional=True)
    kafka.do("stop_node", node=2)
    second = app.start("transact", op="transact", topic=TOPIC, value="second")

    # A stopped node sees nothing, so the evidence is the client's own log.
    def stuck():
        failures = [each for each in second.events if "AddPartitionsToTxn" in each]
        return sum("NodeNotReadyError" in each for each in failures) >= STUCK_AFTER

    app.wait("it commits or is stuck", lambda: second.ended or stuck(), [second])
    log = kafka.values(TOPIC)
    return {"stuck": stuck(), "asked for coordinator": kafka.fired(asked), "log": log}


GAVE_UP = {"error": "KafkaJSGroupCoordinatorNotFound", "restart": False}


@bug(
    "kafkajs",
    "2.2.4",
    "2.2.4",
    workaround="a crash handler",
    wrong={"crashes": [GAVE_UP], "running": False, "read": []},
    right={"crashes": [GAVE_UP], "running": True, "read": numbers(0, 4)},
)
def coordinator_outage(kafka, app):
    kafka.create_topic()
    kafka.append(0, 4)
    # Three tries at each of three nodes.
    unavailable = action("fail", error="COORDINATOR_NOT_AVAILABLE")
    kafka.rule("request", unavailable, api="FindCoordinator", times=9)
    app.subscribe({"retry.retries": 2, "restartAfterCrash": bool(app.release.workaround)})
    app.poll_until("it reads or stops", lambda: "4" in app.read or not app.call("state")["running"])
    return {**app.call("state"), "read": app.read}


@bug("java", "3.2.1", "3.2.3", wrong=numbers(0, 9) + numbers(5, 10), right=numbers(0, 10))
def fetch_during_last_auto_commit(kafka, app):
    kafka.create_topic()
    kafka.append(0, 4)
    # The only commit is then the one before the rejoin.
    app.subscribe({"auto.offset.reset": "earliest", "auto.commit.interval.ms": "3600000"})
    app.read_through(4)
    kafka.rule("about_to_deliver", action("hold", gate="fetch"), **FIRST, record=5, no_ceiling=True)
    kafka.append(5, 9)
    app.poll_until("it fetches 5", lambda: kafka.holds("held", gate="fetch"))
    kafka.rule("reply", action("hold", gate="commit"), api="OffsetCommit")
    rejoined = kafka.rule("group_stable", group=GROUP)
    kafka.do("rebalance", group=GROUP)
    app.poll_until("it commits", lambda: kafka.holds("held", gate="commit"))
    kafka.do("release", gate="fetch")
    kafka.wait("delivered", **FIRST, record=9)
    # The records are on their way. One poll takes them from the socket, and the next returns them.
    for _ in range(5):
        app.poll()
    kafka.do("release", gate="commit")
    app.poll_until("it rejoins", lambda: kafka.fired(rejoined))
    kafka.append(10, 10)
    app.read_through(10)
    return app.read


@bug("java", "3.8.0", "4.0.0", wrong=["committed", "aborted on 0"], right=["committed"])
def late_end_of_transaction(kafka, app):
    def send(partition, value):
        app.call("send", topic=TOPIC, partition=partition, value=value)

    kafka.create_topic(partitions=2)
    late = action("hold", gate="late"), action("disconnect")
    kafka.rule("about_to_commit_transaction", *late, transactional_id="t")
    app.call("open_producer", settings=app.settings({"transactional.id": "t"}))
    app.call("begin")
    send(0, "committed")
    app.call("commit")

    app.call("begin")
    send(0, "aborted on 0")
    kafka.do("release", gate="late")
    send(1, "aborted on 1")
    app.call("abort")

    ends = [f"end of {partition}" for partition in (0, 1)]
    for partition, end in enumerate(ends):
        kafka.do("append", topic=TOPIC, partition=partition, records=[{"value": end}])
    app.subscribe({"auto.offset.reset": "earliest", "isolation.level": "read_committed"})
    for end in ends:
        app.read_through(end)
    return [value for value in app.read if value not in ends]
