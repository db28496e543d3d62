import pytest
from order_service import OrderService
from pytest_bdd import parsers, scenarios, then

from mini_broker import Setup

scenarios("features/payments.feature")


@pytest.fixture
def kafka_setup():
    return Setup(topics=["payment-events:3"], aliases={"payment": "payment-events"})


@pytest.fixture(autouse=True)
def service(kafka):
    service = OrderService(kafka.client_config("order-svc-1"))
    kafka.spawn(service.run)
    return service


@then(parsers.parse('the order becomes "{state}"'))
def order_becomes(kafka, service, state):
    kafka.eventually(lambda: service.state == state, what=f"the order to be {state}")


@then("no duplicate state transitions are recorded")
def no_duplicates(service):
    assert len(service.transitions) == len(set(service.transitions))
