#include <mini_broker/gtest_explore.hpp>

#include "examples/billing/billing_service.hpp"

using namespace mini_broker;

// With Mode::naive, the explorer finds the eviction that charges an order twice.
void charges_each_order_once(ExploredCluster& kafka) {
  kafka.create_topic("orders").append(numbered(10));
  BillingService billing{kafka.client_config("billing-1"), BillingService::Mode::idempotent};
  auto running = kafka.spawn([&](std::stop_token stop) { billing.run(stop); });

  kafka.eventually(drained("billing"));
  EXPECT_EQ(billing.charges(), 10);
}

TEST(Billing, ChargesEachOrderOnce) { explore(charges_each_order_once, {.runs = 30}); }

void two_instances_get_through_the_orders(ExploredCluster& kafka) {
  kafka.create_topic("orders", {.partitions = 2}).append(0, numbered(5)).append(1, numbered(5));
  const auto serve = [&](const Instance& self, const std::stop_token& stop) {
    BillingService(kafka.client_config(self.name)).run(stop);
  };
  const Scope running = kafka.spawn_instances("billing", {.count = 2}, serve);

  kafka.eventually(drained("billing"));
}

TEST(Billing, SurvivesRedeploys) {
  explore(two_instances_get_through_the_orders, {.faults = {Fault::redeploy}, .runs = 4});
}

using ShardedBilling = ShardedExploreTest;
INSTANTIATE_TEST_SUITE_P(, ShardedBilling, each_shard());

TEST_P(ShardedBilling, SurvivesRebalances) {
  explore(charges_each_order_once, {.faults = graceful_faults(), .runs = 10});
}
