"""A consumer with production settings, for the virtual clock. It stops at SIGTERM.

Each argument is a way to handle a record: slow, report, hang-after-loss or nap-after-loss.
"""

import json
import os
import signal
import sys
import threading
import time
import urllib.request
from pathlib import Path

from confluent_kafka import Consumer

ledger = Path(os.environ["MINI_BROKER_RUN_DIR"]) / "ledger"
stopping = []
signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))


def report(record):
    body = {"group": "billing", "topic": "orders", "partition": 0, "record": record.offset()}
    address = os.environ["MINI_BROKER_CONTROL"] + "/v1/processed"
    urllib.request.urlopen(address, json.dumps(body).encode(), timeout=1).close()
    urllib.request.urlopen(os.environ["SCHEMA_REGISTRY_URL"] + "/subjects", timeout=1).close()


def on_lost(*_):
    if "hang-after-loss" in sys.argv:
        threading.Event().wait()
    if "nap-after-loss" in sys.argv:
        for _ in range(32_000):
            time.sleep(0.005)


consumer = Consumer(
    {
        "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
        "group.id": "billing",
        "auto.offset.reset": "earliest",
    }
)
consumer.subscribe(["orders"], on_lost=on_lost)
while not stopping:
    record = consumer.poll(1)
    if record is None or record.error():
        continue
    if "slow" in sys.argv and not ledger.exists():
        time.sleep(310)
    if "report" in sys.argv:
        report(record)
    with ledger.open("a") as file:
        print(record.offset(), file=file)
consumer.close()
