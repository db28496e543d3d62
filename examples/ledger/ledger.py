"""Copies orders to a ledger in batches. It has the bug that the README finds and fixes."""

import os
from pathlib import Path

from confluent_kafka import Consumer, Message

LEDGER = Path(os.environ["MINI_BROKER_RUN_DIR"], "ledger")
settings: dict[str, str | bool] = {
    "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
    "group.id": "ledger",
    "auto.offset.reset": "earliest",
}
consumer = Consumer(settings)
batch: list[Message] = []


def save(records: list[Message]) -> None:
    with LEDGER.open("ab") as ledger:
        ledger.writelines((record.value() or b"") + b"\n" for record in records)


# After a rebalance, the partition's next owner will read the unsaved records again.
consumer.subscribe(["orders"], on_revoke=lambda *_: batch.clear())
while True:
    record = consumer.poll(1.0)
    if record is not None and not record.error():
        batch.append(record)
    if record is None or len(batch) == 4:
        save(batch)
        batch.clear()
