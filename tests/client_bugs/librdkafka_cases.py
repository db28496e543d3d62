"""Bugs of librdkafka. docs/client-bugs.md names the reports."""

import signal

from case import bug
from stage import FIRST, GROUP, STUCK_AFTER, TOPIC, action, appending, numbers

COOPERATIVE = {"partition.assignment.strategy": "cooperative-sticky"}
STOCK_REFRESH = {"topic.metadata.refresh.interval.ms": 300_000}


def read_first_five(kafka, app, settings):
    kafka.create_topic()
    kafka.append(0, 4)
    kafka.do("commit", group=GROUP, **FIRST, offset=0)
    app.subscribe(settings)
    app.read_through(4)


def read_on_unless_stuck(kafka, app, *refusal):
    """Appends 5 to 9, and polls until they are read or that refusal has kept coming."""
    kafka.append(5, 9)
    enough = kafka.refusals(*refusal) + STUCK_AFTER
    app.poll_until(
        "it reads on or is stuck", lambda: "9" in app.read or kafka.refusals(*refusal) >= enough
    )
    return {"read": app.read, "stuck": kafka.refusals(*refusal) >= enough}


@bug(
    "librdkafka",
    "2.0.2",
    "2.10.0",
    wrong={"lost": [0], "read": numbers(0, 4) + numbers(0, 9)},
    right={"lost": [], "read": numbers(0, 9)},
)
def commit_during_rebalance(kafka, app):
    # A refresh just after the join makes it join again, which would restore its generation.
    read_first_five(kafka, app, COOPERATIVE | STOCK_REFRESH)
    kafka.rule("reply", action("hold", gate="join"), api="JoinGroup")
    stable = kafka.rule("group_stable", group=GROUP)
    # A second heartbeat shows that the client took the answer to the first as good.
    settled = kafka.rule("request", api="Heartbeat", after=stable, skip=1)
    kafka.do("rebalance", group=GROUP)
    app.poll_until("it rejoins", lambda: kafka.holds("held", gate="join"))
    app.call("commit_async")
    kafka.do("release", gate="join")

    def has_settled():
        # Any request to the coordinator ends the wait of a parked heartbeat.
        app.call("committed", **FIRST)
        return kafka.fired(settled)

    app.poll_until("the group settles", has_settled)
    refused = [e["error"] for e in kafka.get("history")["events"] if e["kind"] == "commit_refused"]
    assert refused == ["ILLEGAL_GENERATION"], refused
    kafka.append(5, 9)
    app.read_through(9)
    return {"lost": app.lost, "read": app.read}


@bug(
    "librdkafka",
    "2.0.2",
    "2.3.0",
    wrong={"status": -signal.SIGABRT, "in assignor": True},
    right={"status": 0, "in assignor": False},
)
def close_before_first_assignment(kafka, app):
    kafka.create_topic()
    refusal = kafka.rule(
        "request", action("fail", error="NOT_COORDINATOR"), api="SyncGroup", always=True
    )
    app.subscribe(COOPERATIVE)
    app.poll_until("it has joined", lambda: kafka.fired(refusal))
    status, log = app.last_call("close")
    return {"status": status, "in assignor": "sticky_assignor_state_destroy" in log}


@bug(
    "librdkafka",
    "2.0.2",
    "2.6.1",
    wrong={"read": numbers(0, 4), "stuck": True},
    right={"read": numbers(0, 9), "stuck": False},
)
def offset_lookup_on_follower(kafka, app):
    read_first_five(kafka, app, {"client.rack": "2"})
    assert kafka.holds("delivered", **FIRST, record=4, node=2)
    answered = kafka.rule("reply", api="ListOffsets")
    app.call("seek_to_end", **FIRST)
    app.poll_until("it asks for the end", lambda: kafka.fired(answered))
    return read_on_unless_stuck(kafka, app, "ListOffsets", 2, "NOT_LEADER_OR_FOLLOWER")


@bug(
    "librdkafka",
    "2.0.2",
    "2.3.0",
    wrong={"fatal": "OUT_OF_ORDER_SEQUENCE_NUMBER", "log": numbers(0, 4)},
    right={"fatal": None, "log": numbers(0, 9)},
)
def idempotent_retry_after_disconnect(kafka, app):
    kafka.create_topic()
    # Frequent Metadata requests would take all five places in flight.
    settings = {"enable.idempotence": True, "batch.num.messages": 1, **STOCK_REFRESH}
    app.call("open_producer", settings=app.settings(settings))
    app.call("produce", topic=TOPIC, values=numbers(0, 4))
    assert app.call("flush") is None
    lost = kafka.rule("about_to_append", action("disconnect"), **FIRST, record=5)
    too_few = action("fail", error="NOT_ENOUGH_REPLICAS")
    kafka.rule(
        "about_to_append", action("hold", gate="retry"), too_few, **FIRST, record=5, after=lost
    )
    app.call("produce", topic=TOPIC, values=["5"])
    kafka.wait("held", gate="retry")
    app.call("produce", topic=TOPIC, values=numbers(6, 9))
    app.call("await_in_flight", count=2)
    kafka.do("release", gate="retry")
    fatal = app.call("flush")
    assert kafka.refusals("Produce", 1, "OUT_OF_ORDER_SEQUENCE_NUMBER")
    return {"fatal": fatal, "log": kafka.values(TOPIC)}


@bug(
    "librdkafka",
    "2.2.0",
    "2.3.0",
    wrong={"read": numbers(0, 4), "stuck": True},
    right={"read": numbers(0, 9), "stuck": False},
)
def two_quick_leader_changes(kafka, app):
    read_first_five(kafka, app, {})
    validating = kafka.rule(
        "request",
        action("fail", error="KAFKA_STORAGE_ERROR"),
        api="OffsetForLeaderEpoch",
        node=2,
        always=True,
    )
    kafka.do("move_leader", **FIRST, to=2)
    app.poll_until("it validates its position", lambda: kafka.fired(validating))
    kafka.do("move_leader", **FIRST, to=1)
    kafka.cancel(validating)
    return read_on_unless_stuck(kafka, app, "OffsetForLeaderEpoch", 1, "FENCED_LEADER_EPOCH")


@bug("librdkafka", "2.2.0", "2.3.0", wrong=[*numbers(0, 4), "10"], right=numbers(0, 10))
def failed_validation(kafka, app):
    read_first_five(kafka, app, {"auto.offset.reset": "latest"})
    kafka.rule("leader_changed", appending(5, 9), **FIRST, node=2)
    kafka.rule("request", action("fail", error="UNKNOWN_SERVER_ERROR"), api="OffsetForLeaderEpoch")
    reset = kafka.rule("reply", api="ListOffsets", optional=True)
    kafka.do("move_leader", **FIRST, to=2)
    app.poll_until("it reads on or resets", lambda: "9" in app.read or kafka.fired(reset))
    kafka.append(10, 10)
    app.read_through(10)
    return app.read
