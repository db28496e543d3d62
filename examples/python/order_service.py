"""An order service on confluent-kafka. It knows nothing of mini-broker."""

import json
import threading
from contextlib import suppress
from typing import Any

from confluent_kafka import Consumer, KafkaException

GROUP = "order-svc"
TOPIC = "payment-events"


class OrderService:
    def __init__(self, config: dict[str, Any], idempotent: bool = True) -> None:
        own = {"group.id": GROUP, "auto.offset.reset": "earliest", "enable.auto.commit": False}
        self._config = config | own
        self._idempotent = idempotent
        self.transitions: list[str] = []

    @property
    def state(self) -> str:
        return self.transitions[-1] if self.transitions else "PENDING"

    def run(self, stop: threading.Event) -> None:
        consumer = Consumer(self._config)
        consumer.subscribe([TOPIC])
        try:
            while not stop.is_set():
                message = consumer.poll(0.01)
                if message is None or message.error():
                    continue
                self._handle(json.loads(message.value()))
                # If this is refused, the record comes again.
                with suppress(KafkaException):
                    consumer.commit(message=message, asynchronous=False)
        finally:
            consumer.close()

    def _handle(self, event: dict[str, str]) -> None:
        if event["type"] == "payment.confirmed" and not (self._idempotent and self.state == "PAID"):
            self.transitions.append("PAID")
