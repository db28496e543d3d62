"""Publishes each customer's running total exactly once, and restores the totals from that topic."""

import os
import signal
import sys
import time
from contextlib import closing, suppress
from select import select
from threading import Timer
from uuid import uuid4

from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    KafkaError,
    KafkaException,
    Message,
    Producer,
    TopicPartition,
)
from service import BOOTSTRAP, log, start, stopping

BUG = start("restore_awaits_marker", "restore_stops_early", "watermark_error_is_fatal")

# Python runs no handler while librdkafka blocks, so the watchdog learns of SIGTERM from this pipe.
signals, wakeup = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
signal.set_wakeup_fd(wakeup)


def start_over() -> None:
    if select([signals], [], [], 0)[0]:
        os._exit(0)
    os.execv(sys.executable, sys.orig_argv)


def new_consumer(group: str, settings: dict[str, object]) -> Consumer:
    common = {"bootstrap.servers": BOOTSTRAP, "group.id": group, "enable.auto.commit": False}
    return Consumer(common | settings)


class Meter:
    """Lasts until its first error. The next one starts from what was committed."""

    def __init__(self) -> None:
        self.producer = Producer(
            {"bootstrap.servers": BOOTSTRAP, "transactional.id": f"meter-{uuid4()}"}
        )
        self.consumer = new_consumer("meter", {"auto.offset.reset": "earliest"})
        # For a reader of committed records, a topic ends at its first open transaction.
        isolation = "read_committed" if BUG == "restore_stops_early" else "read_uncommitted"
        self.probe = new_consumer("meter-restore", {"isolation.level": isolation})
        self.totals: dict[bytes, int] | None = None
        self.membership = b""

    def on_assign(self, consumer: Consumer, _: list[TopicPartition]) -> None:
        self.membership = consumer.consumer_group_metadata()
        self.totals = None

    def end_of_totals(self) -> int:
        try:
            return self.probe.get_watermark_offsets(TopicPartition("totals", 0), timeout=10)[1]
        except KafkaException as error:
            if BUG == "watermark_error_is_fatal":
                sys.exit(str(error))
            raise

    def restore(self) -> dict[bytes, int]:
        totals: dict[bytes, int] = {}
        position, end = 0, self.end_of_totals()
        with closing(new_consumer("meter-restore", {"enable.partition.eof": True})) as reader:
            reader.assign([TopicPartition("totals", 0, OFFSET_BEGINNING)])
            while position < end:
                if (record := reader.poll(1)) is None:
                    continue
                if not record.error():
                    customer, total = record.value().split()
                    totals[customer] = int(total)
                    position = record.offset() + 1
                elif record.error().code() != KafkaError._PARTITION_EOF:
                    raise KafkaException(record.error())
                elif BUG != "restore_awaits_marker":
                    position = record.offset()
        return totals

    def count(self, order: Message) -> None:
        if self.totals is None:
            self.totals = self.restore()
        customer = order.key()
        self.totals[customer] = self.totals.get(customer, 0) + int(order.value()[1:])
        self.producer.begin_transaction()
        self.producer.produce("totals", b"%b %d" % (customer, self.totals[customer]))
        position = TopicPartition("orders", order.partition(), order.offset() + 1)
        # After its coordinator restarts, librdkafka can wait here for ever: see docs/clients.md.
        watchdog = Timer(30, start_over)
        watchdog.start()
        try:
            self.producer.send_offsets_to_transaction([position], self.membership)
        finally:
            watchdog.cancel()
        self.producer.commit_transaction()

    def run(self) -> None:
        try:
            self.producer.init_transactions()
            self.consumer.subscribe(["orders"], on_assign=self.on_assign)
            while not stopping.is_set():
                if (order := self.consumer.poll(0.2)) is None:
                    continue
                if order.error():
                    raise KafkaException(order.error())
                self.count(order)
        except KafkaException as error:
            log(error)
            with suppress(KafkaException):
                self.producer.abort_transaction(5)
            time.sleep(1)
        self.probe.close()
        self.consumer.close()


while not stopping.is_set():
    Meter().run()
