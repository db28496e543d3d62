"""Histories to look at, played on the real program."""

import json
import re
from contextlib import closing, suppress

from folders import act
from harness import ORDERS_0, numbered
from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.errors import CommitFailedError

EMBEDDED = re.compile(r'(?<=<script type="application/json" id="data">).*?(?=</script>)', re.DOTALL)


def saved_page(served, **text):
    with closing(served.begin("POST", "/v1/page", text)) as connection:
        return connection.getresponse().read().decode()


def bill(served, client, topic, until):
    """Processes and commits one record at a time, and returns the consumer once `until` holds."""
    settings = served.get(f"/v1/client-config?client=kafka-python&id={client}")
    settings |= {"enable_auto_commit": False, "auto_offset_reset": "earliest"}
    consumer = KafkaConsumer(topic, group_id="billing", **settings)
    while not served.post("/v1/check", until)["holds"]:
        for records in consumer.poll(timeout_ms=20, max_records=1).values():
            [record] = records
            place = {"topic": topic, "partition": record.partition}
            work = {"group": "billing", "client": client, "record": record.offset}
            served.post("/v1/processed", work | place)
            done = {TopicPartition(**place): OffsetAndMetadata(record.offset + 1, "")}
            with suppress(CommitFailedError):
                consumer.commit(done)
    return closing(consumer)


def headline_duplicate(served):
    """The README's GoogleTest. Use it in a `with`, at whose end the consumer leaves."""
    served.post("/v1/topics", {"name": "orders", "records": numbered(10)})
    point = {"point": "about_to_commit", "group": "billing", "record": 4, **ORDERS_0}
    served.post("/v1/rules", {"when": point, "then": [{"do": "evict_member"}]})
    return bill(served, "billing-1", "orders", point | {"point": "committed", "record": 9})


def busy_cluster(served):
    """Members that the broker plays, and a fault of each common kind. It needs three nodes."""
    records = [
        {"partition": number % 3, "key": f"order-{number}", "value": f'{{"cents": {number}00}}'}
        for number in range(12)
    ]
    served.post("/v1/topics", {"name": "payments", "partitions": 3, "records": records})
    for member in ("ledger-1", "ledger-2"):
        act(served, "add_member", group="ledger", member=member, topics=["payments"])
    first = {"topic": "payments", "partition": 0}
    act(served, "commit", group="ledger", offset=1, **first)
    act(served, "move_leader", **first)
    act(served, "reassign", topic="payments", partition=1, replicas=[3, 1])
    act(served, "stop_node", node=3)
    act(served, "start_node", node=3)


def lengthened(html, count):
    """The page with its events repeated, further on in the log each time, up to this many."""
    data = json.loads(EMBEDDED.search(html)[0])
    story = data["events"]
    data["events"] = []
    for index in range(count):
        lap, place = divmod(index, len(story))
        event = story[place] | {"sequence": index + 1}
        event["time_us"] += lap * data["taken_at_us"]
        event |= {
            name: event[name] + lap * 10 for name in event.keys() & {"first", "last", "offset"}
        }
        data["events"].append(event)
    data["taken_at_us"] = data["events"][-1]["time_us"]
    return EMBEDDED.sub(lambda _: json.dumps(data, separators=(",", ":")), html)
