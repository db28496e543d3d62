// The payload is right, and the consumer still sends a notification twice.
#include <mini_broker/gtest_explore.hpp>
#include <mini_broker/pact/gtest.hpp>

#include "consumers.hpp"
#include "notification_service.hpp"
#include "payment_service.hpp"
#include "tests/support/producer.hpp"

using namespace mini_broker;

namespace {

pact::Pact tolerant_pact() {
  Cluster layout({.brokers = 3});
  layout.create_topic("payments", {.replicas = 2});
  using enum pact::Tolerance;
  return pact::PactBuilder({.consumer = "notification-service",
                            .version = "1.0.0",
                            .provider = "payment-service",
                            .tolerates = {redelivery, replay, leader_change}})
      .expects("a payment")
      .given_snapshot("payments has two replicas", layout.snapshot())
      .json(pact::object(consumers::payment_fields()))
      .build();
}

Runner notifies_once(bool remembers) {
  return runner_of([remembers](ExploredCluster& kafka) {
    NotificationService service{kafka.client_config("notifier"), remembers};
    auto running = kafka.spawn([&](std::stop_token stop) { service.run(stop); });
    kafka.eventually(drained("notifications"));
    EXPECT_EQ(service.sent.load(), 1);
  });
}

}  // namespace

TEST_F(KafkaTest, AValidPaymentIsAnnouncedTwiceAfterAReassignmentWithALostCommit) {
  const TopicPartition payments{"payments", 0};
  kafka.create_topic("payments", {.replicas = 2});
  const pact::TopicContract contract(kafka, "payments", {consumers::notification()});
  kafka.when(committed("notifications", payments, Record{0}))
      .then(reassign(payments, {3, 2}), lose_commits(), evict_member());

  support::Producer producer(kafka.client_config("payment-service"));
  producer.produce("payments", Message{.value = payment_service::json()});
  producer.flush();
  NotificationService service{kafka.client_config("notifier")};
  auto running = spawn([&](std::stop_token stop) { service.run(stop); });
  kafka.eventually(drained("notifications"));

  EXPECT_EQ(contract.report().checked, 1);
  EXPECT_EQ(service.sent.load(), 2);
}

TEST(Delivery, VerifyingThePactFindsTheSecondNotification) {
  const auto result =
      verify_delivery(tolerant_pact(), "payments", notifies_once(false), {.max_failures = 1});

  EXPECT_FALSE(result.passed());
  EXPECT_THAT(to_string(result),
              testing::AllOf(testing::HasSubstr("service.sent"),
                             testing::HasSubstr("differs from the snapshot of \"payments has")));
}

TEST(Delivery, TheFixedServiceToleratesWhatItsPactSays) {
  EXPECT_THAT(verify_delivery(tolerant_pact(), "payments", notifies_once(true), {.runs = 30}),
              pact::Verified());
}
