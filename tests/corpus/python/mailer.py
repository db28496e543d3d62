"""Sends a mail for each order, at least once, from a pool of threads."""

import time
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import takewhile

from confluent_kafka import Consumer, KafkaException, TopicPartition
from service import BOOTSTRAP, append, log, start, stopping

BUG = start("commit_highest_done", "revoke_clears_all")


def send_mail(order: bytes) -> None:
    time.sleep(0.25 if order.endswith(b"2") else 0.03)  # Some mail servers are slow.
    append("mails", order)


class Mailer:
    def __init__(self) -> None:
        self.consumer = Consumer(
            {
                "bootstrap.servers": BOOTSTRAP,
                "group.id": "mailer",
                "auto.offset.reset": "earliest",
                "enable.auto.commit": False,
                "partition.assignment.strategy": "cooperative-sticky",
            }
        )
        self.pool = ThreadPoolExecutor(3)
        # Both are by partition. The jobs of each are by offset, in order.
        self.jobs: dict[int, dict[int, Future[None]]] = defaultdict(dict)
        self.to_commit: dict[int, int] = {}

    def run(self) -> None:
        self.consumer.subscribe(["orders"], on_revoke=self.on_revoke)
        while not stopping.is_set():
            self.poll()
            self.commit()
        self.pool.shutdown()
        self.commit()
        self.consumer.close()

    def poll(self) -> None:
        order = self.consumer.poll(0.1)
        if order is None:
            return
        if order.error():
            # After a failed offset lookup, librdkafka reads nothing until it joins again.
            log(order.error())
            self.consumer.unsubscribe()
            self.consumer.subscribe(["orders"], on_revoke=self.on_revoke)
            return
        self.jobs[order.partition()][order.offset()] = self.pool.submit(send_mail, order.value())

    def commit(self) -> None:
        for partition, jobs in self.jobs.items():
            if BUG == "commit_highest_done":
                done = [offset for offset in jobs if jobs[offset].done()]
            else:
                done = list(takewhile(lambda offset, jobs=jobs: jobs[offset].done(), jobs))
            if done:
                self.to_commit[partition] = done[-1] + 1
                for offset in [offset for offset in jobs if offset <= done[-1]]:
                    job = jobs.pop(offset)
                    if job.done():
                        job.result()
        if not self.to_commit:
            return
        offsets = [TopicPartition("orders", *position) for position in self.to_commit.items()]
        try:
            for answer in self.consumer.commit(offsets=offsets, asynchronous=False):
                if not answer.error:
                    self.to_commit.pop(answer.partition, None)
        except KafkaException as error:
            log(error)

    def on_revoke(self, _: Consumer, revoked: list[TopicPartition]) -> None:
        partitions = [each.partition for each in revoked]
        if BUG == "revoke_clears_all":
            partitions = list(self.jobs)
        for partition in partitions:
            self.to_commit.pop(partition, None)
            for job in self.jobs.pop(partition, {}).values():
                job.cancel()


Mailer().run()
