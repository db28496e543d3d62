"""A service for `run` and `explore`. It writes each order to a ledger until it gets SIGTERM."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

from kafka import KafkaConsumer
from kafka.errors import CommitFailedError

ledger = Path(os.environ["MINI_BROKER_RUN_DIR"]) / "ledger"
ledger.touch()
stopping = []
signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))


def charge(order):
    if "idempotent" in sys.argv and order in ledger.read_text().split():
        return
    with ledger.open("a") as file:
        print(order, file=file)


consumer = KafkaConsumer(
    "orders",
    bootstrap_servers=os.environ["KAFKA_BOOTSTRAP_SERVERS"],
    client_id="billing-1",
    group_id="billing",
    api_version=(2, 5, 0),
    auto_offset_reset="earliest",
    enable_auto_commit=False,
    max_poll_records=1,
    heartbeat_interval_ms=50,
    fetch_max_wait_ms=20,
    retry_backoff_ms=10,
)
while not stopping:
    for [record] in consumer.poll(timeout_ms=20).values():
        with suppress(CommitFailedError):
            if "commit-first" in sys.argv:
                consumer.commit()
                charge(record.value.decode())
            else:
                charge(record.value.decode())
                consumer.commit()
consumer.close()
