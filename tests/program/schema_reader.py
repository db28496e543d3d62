"""A consumer that asks the registry once, as a deserializer does before it has a schema cached.

The argument says what it does if that fails: skip the record, retry, or exit.
"""

import os
import signal
import sys
import time
import urllib.request
from pathlib import Path

from confluent_kafka import Consumer

ledger = Path(os.environ["MINI_BROKER_RUN_DIR"]) / "ledger"
stopping = []
signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))
schemas = []


def can_decode():
    while not schemas:
        try:
            with urllib.request.urlopen(os.environ["SCHEMA_REGISTRY_URL"] + "/schemas") as answer:
                schemas.append(answer.read())
        except OSError:
            if sys.argv[1] == "skip":
                return False
            if sys.argv[1] == "exit":
                raise
            time.sleep(1)
    return True


consumer = Consumer(
    {
        "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
        "group.id": "billing",
        "auto.offset.reset": "earliest",
        "enable.auto.commit": False,
    }
)
consumer.subscribe(["orders"])
while not stopping:
    record = consumer.poll(1)
    if record is None or record.error():
        continue
    if can_decode():
        with ledger.open("a") as file:
            print(record.offset(), file=file)
    consumer.commit(record)
consumer.close()
