"""Calls of librdkafka, through confluent-kafka."""

import json

from confluent_kafka import (
    OFFSET_END,
    Consumer,
    KafkaException,
    Producer,
    TopicPartition,
    libversion,
)
from steps import serve_steps


class Steps:
    def subscribe(self, command):
        settings = {"group.id": command.group, "enable.auto.commit": False, **command.settings}
        self.lost = []
        self.consumer = Consumer(settings)
        self.consumer.subscribe(
            [command.topic],
            on_assign=lambda *_: None,
            on_revoke=lambda *_: None,
            on_lost=lambda _, partitions: self.lost.extend(each.partition for each in partitions),
        )

    def poll(self, _):
        self.lost.clear()
        record = self.consumer.poll(0.05)
        if record is not None and record.error():
            raise KafkaException(record.error())
        return {"values": [] if record is None else [record.value().decode()], "lost": self.lost}

    def commit_async(self, _):
        self.consumer.commit(asynchronous=True)

    def committed(self, command):
        return self.consumer.committed([TopicPartition(command.topic, command.partition)])[0].offset

    def seek_to_end(self, command):
        self.consumer.seek(TopicPartition(command.topic, command.partition, OFFSET_END))

    def close(self, _):
        self.consumer.close()

    def open_producer(self, command):
        statistics = {"statistics.interval.ms": 20, "stats_cb": self.count_in_flight}
        self.producer = Producer({**command.settings, **statistics})

    def count_in_flight(self, statistics):
        brokers = json.loads(statistics)["brokers"].values()
        self.in_flight = sum(broker["waitresp_msg_cnt"] for broker in brokers)

    def await_in_flight(self, command):
        """Returns once that many records are written to a socket, and not yet answered."""
        # What is queued now tells of an earlier time.
        self.producer.poll(0)
        self.in_flight = 0
        while self.in_flight < command.count:
            self.producer.poll(0.05)

    def produce(self, command):
        for value in command.values:
            self.producer.produce(command.topic, value, partition=0)

    def flush(self, _):
        """Gives the name of the fatal error, if there was one."""
        try:
            self.producer.flush()
            self.producer.poll(0)
        except KafkaException as failure:
            if not failure.args[0].fatal():
                raise
            return failure.args[0].name()
        return None


serve_steps(libversion()[0], Steps())
