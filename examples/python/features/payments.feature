Feature: Payments

  Background:
    Given the payment topic has a stable partition assignment
    And the consumer group "order-svc" is not in rebalance

  Scenario: a confirmed payment
    When the broker delivers a "payment.confirmed" event on partition 2
    Then the order becomes "PAID"
    And no duplicate state transitions are recorded

  @faults
  Scenario: the partition moves while the payment is handled
    Given the partition is reassigned before the commit
    When the broker delivers a "payment.confirmed" event on partition 2
    Then the order becomes "PAID"
    And no duplicate state transitions are recorded

  @faults
  Scenario: the payment comes twice
    Given the consumer is evicted before the commit
    When the broker delivers a "payment.confirmed" event on partition 2
    Then the consumer group "order-svc" was sent the event 2 times
    And no duplicate state transitions are recorded
