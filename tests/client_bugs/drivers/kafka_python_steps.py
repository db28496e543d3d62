"""Calls of kafka-python."""

import kafka
from steps import serve_steps


class Steps:
    def subscribe(self, command):
        self.consumer = kafka.KafkaConsumer(
            command.topic, group_id=command.group, enable_auto_commit=False, **command.settings
        )

    def poll(self, _):
        batches = self.consumer.poll(timeout_ms=100).values()
        return {"values": [record.value.decode() for batch in batches for record in batch]}


serve_steps(kafka.__version__, Steps())
