"""A cluster with a row in every table.

`python3 stored_sample.py N` writes it to stored/ as the sample of format N. A sample is never
written again, since it stands for the folders that users have.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from confluent_kafka import TopicPartition
from confluent_kafka.admin import ConfigResource
from folders import (
    act,
    admin_for,
    call_registry,
    consumer_for,
    producer_for,
    read_committed,
    send,
    setting,
)
from harness import ORDERS_0, PATIENCE_S, Served, numbered
from raw_kafka import new_producer_id, produce, topic_id

SAMPLES = Path(__file__).parent / "stored"
# The clock stands still, so the open transaction never times out.
ARGUMENTS = ("--brokers", "3", "--seed", "7", "--clock", "manual")


def fill_topics(served):
    served.post("/v1/topics", {"name": "orders", "partitions": 2, "config": {"retention.ms": "-1"}})
    assert produce(served, b"trimmed", new_producer_id(served), 0)[0] == 0
    act(served, "append", **ORDERS_0, records=numbered(6))
    act(served, "trim", **ORDERS_0, before=2)
    act(served, "elect_unclean", **ORDERS_0, to=2, log_end=5)
    assert send(producer_for(served.bootstrap, compression_type="zstd"), "orders", "z" * 500) == 5
    act(served, "reassign", topic="orders", partition=1, replicas=[3, 1])
    act(served, "add_partitions", topic="orders", count=1)
    act(served, "commit", group="billing", **ORDERS_0, offset=3)

    served.post("/v1/topics", {"name": "latest", "config": {"cleanup.policy": "compact"}})
    for key, value in ["a1", "b2", "a3", ("c", None)]:
        act(served, "append", topic="latest", records=[{"key": key, "value": value}])
    act(served, "compact", topic="latest")

    served.post("/v1/topics", {"name": "gone", "records": numbered(3)})
    act(served, "commit", group="billing", topic="gone", partition=0, offset=1)
    act(served, "delete_topic", topic="gone")

    admin = admin_for(served)
    change = ConfigResource("broker", "1", {"leader.replication.throttled.rate": "777777"})
    admin.alter_configs([change])[change].result(PATIENCE_S)


def fill_transactions(served):
    served.post("/v1/topics", {"name": "ledger"})
    producer = producer_for(served.bootstrap, transactional_id="teller")
    producer.init_transactions(PATIENCE_S)
    consumer = consumer_for(served.bootstrap, "billing")
    group = consumer.consumer_group_metadata()
    consumer.close()
    for value, end in [("yes", producer.commit_transaction), ("no", producer.abort_transaction)]:
        producer.begin_transaction()
        send(producer, "ledger", value)
        end(PATIENCE_S)
    producer.begin_transaction()
    send(producer, "ledger", "open")
    served.post("/v1/topics", {"name": "trimmed"})
    send(producer, "trimmed", "open")
    act(served, "trim", topic="trimmed", partition=0, before=1)
    producer.send_offsets_to_transaction([TopicPartition("orders", 0, 6)], group, PATIENCE_S)
    return producer


def fill(served):
    """Returns the producer that has a transaction open."""
    fill_topics(served)
    for subject, schema in [("orders-value", '"string"'), ("gone-value", '"long"')]:
        call_registry(served, "POST", f"/subjects/{subject}/versions", {"schema": schema})
    call_registry(served, "DELETE", "/subjects/gone-value")
    call_registry(served, "PUT", "/config/orders-value", {"compatibility": "FULL"})
    return fill_transactions(served)


def state(served):
    """All that a restart must leave as it was."""
    snapshot = served.get("/v1/snapshot")
    kept = ("leader", "replicas", "log_start", "high_watermark", "log_end")
    partitions = {}
    for topic, entries in snapshot["topics"].items():
        for entry in entries:
            query = f"?topic={topic}&partition={entry['partition']}"
            partitions[f"{topic}/{entry['partition']}"] = {
                **{field: entry[field] for field in kept},
                "topic_id": topic_id(served, topic),
                "records": [
                    [record[field] for field in ("offset", "timestamp", "key", "value")]
                    for record in served.get("/v1/records" + query)["records"]
                ],
                "batches": [
                    [batch[field] for field in ("first", "last", "compression")]
                    for batch in served.get("/v1/batches" + query)["batches"]
                ],
            }
    admin = admin_for(served)
    return {
        "cluster_id": admin.list_topics(timeout=PATIENCE_S).cluster_id,
        "partitions": partitions,
        "committed": {name: group["committed"] for name, group in snapshot["groups"].items()},
        "read_committed": read_committed(served.bootstrap, "ledger"),
        "settings": [
            setting(served, "topic", "orders", "retention.ms"),
            setting(served, "topic", "latest", "cleanup.policy"),
            setting(served, "broker", "1", "leader.replication.throttled.rate"),
        ],
        "registry": [
            call_registry(served, "GET", "/subjects"),
            call_registry(served, "GET", "/subjects?deleted=true"),
            call_registry(served, "GET", "/schemas/ids/1")["schema"],
            call_registry(served, "GET", "/config/orders-value")["compatibilityLevel"],
        ],
    }


def write_sample(number):
    with tempfile.TemporaryDirectory() as folder:
        served = Served("--data-dir", folder, *ARGUMENTS)
        try:
            fill(served)
            expected = json.dumps(state(served))
        finally:
            served.stop()
        content = (Path(folder) / "mini-broker.db").read_bytes()
    with open(SAMPLES / f"format-{number}.db.gz", "xb") as sample:
        sample.write(gzip.compress(content, mtime=0))
    (SAMPLES / f"format-{number}.json").write_text(expected + "\n")


if __name__ == "__main__":
    write_sample(int(sys.argv[1]))
