"""Clients keep writing while the program is killed again and again.

MINI_BROKER_KILLS sets how often.
"""

import os
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from confluent_kafka import KafkaException, TopicPartition
from folders import FolderTest, committed, consumer_for, producer_for, read_committed
from harness import PATIENCE_S

KILLS = int(os.environ.get("MINI_BROKER_KILLS", "10"))
TOPICS = ("--topic", "plain", "--topic", "idempotent", "--topic", "atomic:2")


def until_done(call, *arguments):
    """As librdkafka asks of a transactional application."""
    while True:
        try:
            return call(*arguments, PATIENCE_S)
        except KafkaException as failure:
            if not failure.args[0].retriable():
                raise


class Load:
    """Four writers. Each lists what was acknowledged to it."""

    def __init__(self, bootstrap):
        self.bootstrap = bootstrap
        self.stopping = threading.Event()
        self.progress = threading.Condition()
        self.acknowledged = {"plain": [], "idempotent": [], "atomic": [], "commits": []}
        pool = ThreadPoolExecutor(4)
        self.writers = [
            pool.submit(self.produce, "plain", acks=1),
            pool.submit(self.produce, "idempotent", enable_idempotence=True),
            pool.submit(self.transact),
            pool.submit(self.commit),
        ]
        pool.shutdown(wait=False)

    def numbers(self):
        number = 1
        while not self.stopping.is_set():
            yield number
            number += 1

    def note(self, writer, entry):
        with self.progress:
            self.acknowledged[writer].append(entry)
            self.progress.notify()

    def produce(self, topic, **settings):
        def delivered(error, message):
            assert error is None, error
            self.note(topic, (message.offset(), message.value().decode()))

        producer = producer_for(self.bootstrap, linger_ms=0, batch_num_messages=3, **settings)
        for number in self.numbers():
            producer.produce(topic, str(number), partition=0, on_delivery=delivered)
            while len(producer) > 8 and not self.stopping.is_set():
                producer.poll(0.1)
        assert producer.flush(PATIENCE_S) == 0

    def transact(self):
        producer = producer_for(
            self.bootstrap, transactional_id="atomic", transaction_timeout_ms=600_000, linger_ms=0
        )
        until_done(producer.init_transactions)
        with closing(consumer_for(self.bootstrap, "atomic")) as consumer:
            group = consumer.consumer_group_metadata()
        for number in self.numbers():
            producer.begin_transaction()
            for partition in (0, 1):
                producer.produce("atomic", str(number), partition=partition)
            offsets = [TopicPartition("plain", 0, number)]
            until_done(producer.send_offsets_to_transaction, offsets, group)
            if number % 3 == 0:
                producer.flush(PATIENCE_S)
                until_done(producer.abort_transaction)
            else:
                until_done(producer.commit_transaction)
                self.note("atomic", number)

    def commit(self):
        with closing(consumer_for(self.bootstrap, "commits")) as consumer:
            for number in self.numbers():
                offsets = [TopicPartition("plain", 0, number)]
                try:
                    [answer] = consumer.commit(offsets=offsets, asynchronous=False)
                except KafkaException:
                    continue  # A commit that a kill cuts short promises nothing.
                if answer.error is None:
                    self.note("commits", number)

    def await_more(self, count):
        with self.progress:
            goals = [(done, len(done) + count) for done in self.acknowledged.values()]
            if self.progress.wait_for(lambda: all(len(d) >= g for d, g in goals), PATIENCE_S):
                return
        for writer in self.writers:
            if writer.done():
                writer.result()
        raise AssertionError(f"a writer is stuck: {[(len(done), goal) for done, goal in goals]}")

    def finish(self):
        self.stopping.set()
        for writer in self.writers:
            writer.result(PATIENCE_S)


class Kills(FolderTest):
    def test_nothing_acknowledged_is_lost(self):
        arguments = (*self.held_port(), *TOPICS)
        served = self.serve_folder(*arguments)
        load = Load(served.bootstrap)
        self.addCleanup(load.stopping.set)
        chance = random.Random(1)
        for _ in range(KILLS):
            load.await_more(chance.randint(2, 8))
            # A later commit would hide a lost one, so look on a port that the writers do not know.
            aside = self.restart(served)
            for group in ("commits", "atomic"):
                last = load.acknowledged[group][-1]
                self.assertGreaterEqual(committed(aside, group, "plain"), last)
            aside.stop(signal.SIGKILL)
            served = self.serve_folder(*arguments)
        load.finish()

        done = load.acknowledged
        plain = read_committed(served.bootstrap, "plain")
        self.assertEqual([entry for entry in done["plain"] if plain[entry[0]] != entry[1]], [])
        once = read_committed(served.bootstrap, "idempotent")
        self.assertTrue(once == [str(number + 1) for number in range(len(done["idempotent"]))])
        for partition in (0, 1):
            values = read_committed(served.bootstrap, "atomic", partition)
            self.assertEqual(values, [str(number) for number in done["atomic"]])
        self.assertEqual(committed(served, "atomic", "plain"), done["atomic"][-1])
