from typing import Any

from order_service import OrderService

from mini_broker import Setup
from mini_broker.behave import after_scenario, before_step, start_scenario  # noqa: F401

SETUP = Setup(topics=["payment-events:3"], aliases={"payment": "payment-events"})


def before_scenario(context: Any, scenario: Any) -> None:
    start_scenario(context, scenario, SETUP)
    context.service = OrderService(context.kafka.client_config("order-svc-1"))
    context.kafka.spawn(context.service.run)
