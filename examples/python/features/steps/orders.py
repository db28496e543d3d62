from typing import Any

from behave import then


@then('the order becomes "{state}"')
def order_becomes(context: Any, state: str) -> None:
    context.kafka.eventually(
        lambda: context.service.state == state, what=f"the order to be {state}"
    )


@then("no duplicate state transitions are recorded")
def no_duplicates(context: Any) -> None:
    transitions = context.service.transitions
    assert len(transitions) == len(set(transitions)), transitions
