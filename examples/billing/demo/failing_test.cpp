#include <mini_broker/gtest.hpp>

#include "examples/billing/billing_service.hpp"

using namespace mini_broker;

// Fails on every run, as it should. See it with: ./dev demo
TEST_F(KafkaTest, ChargesEachOrderOnce) {
  kafka.create_topic("orders", {.partitions = 1}).append(numbered(10));
  kafka.when(about_to_commit("billing", {"orders", 0}, Record{4})).then(evict_member());

  BillingService billing{kafka.client_config("billing-1")};  // your code, on librdkafka
  auto running = spawn([&](std::stop_token stop) { billing.run(stop); });

  kafka.eventually(committed("billing", {"orders", 0}, Record{9}));
  EXPECT_THAT(kafka.history(), Redelivered("billing", {"orders", 0}, Record{4}));
  EXPECT_EQ(billing.charges(), 10);
}
