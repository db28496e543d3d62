import pytest
from order_service import OrderService

from mini_broker import CheckFailed, about_to_commit, committed, drained, evict_member

CONFIRMED = '{"type": "payment.confirmed"}'


def test_pays_an_order_once(kafka):
    kafka.create_topic("payment-events").append([CONFIRMED])
    kafka.when(about_to_commit("order-svc", ("payment-events", 0), record=0)).then(evict_member())

    service = OrderService(kafka.client_config("order-svc-1"))
    kafka.spawn(service.run)

    kafka.eventually(committed("order-svc", ("payment-events", 0), record=0))
    assert kafka.deliveries("order-svc", ("payment-events", 0), record=0) == 2
    assert service.transitions == ["PAID"]


def test_exploring_finds_the_double_payment(explore):
    def pays_once(kafka):
        kafka.create_topic("payment-events").append([CONFIRMED])
        service = OrderService(kafka.client_config("order-svc-1"), idempotent=False)
        kafka.spawn(service.run)
        kafka.eventually(drained("order-svc"))
        assert service.transitions == ["PAID"]

    with pytest.raises(CheckFailed, match="eviction at"):
        explore(pays_once, faults="eviction", pairs=False)
