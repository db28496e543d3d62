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

using ShardedBilling = ShardedExploreTest;
INSTANTIATE_TEST_SUITE_P(, ShardedBilling, each_shard());

TEST_P(ShardedBilling, SurvivesRebalances) {
  explore(charges_each_order_once, {.faults = graceful_faults(), .runs = 10});
}
