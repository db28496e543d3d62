// A rolling restart loses a commit, and auto.offset.reset decides what that costs.
#include <optional>
#include <string>

#include <mini_broker/gtest.hpp>

#include "order_service.hpp"

using namespace mini_broker;
using namespace std::chrono_literals;
using testing::Not;

class Payments : public KafkaTest {
 protected:
  const TopicPartition payments{"payment-events", 2};

  void SetUp() override { kafka.create_topic(payments.topic, {.partitions = 12}); }

  Action payment_of(const std::string& order) {
    return append(payments.topic,
                  {{.key = order, .value = "payment.confirmed", .partition = payments.partition}});
  }
};

class RollingRestart : public Payments {
 protected:
  void start_and_pay_first_order(OrderService::Mode mode, const std::string& reset) {
    service.emplace(support::with(kafka.client_config("orders-1"), {{"auto.offset.reset", reset}}),
                    mode, [this](const support::Received& event) {
                      kafka.processed("order-svc", event.partition, event.record(), "orders-1");
                    });
    running = spawn([this](const std::stop_token& stop) { service->run(stop); });
    kafka.eventually(fetching("order-svc"));
    kafka.perform(payment_of("order-1"));
    kafka.eventually(committed("order-svc", payments, Record{0}));
  }

  void restart_and_lose_the_commit() {
    kafka.perform(reassign(payments, {1, 2}, Stage::replicas_added));
    kafka.when(node_stopped(2)).then(lose_commits("order-svc"), evict_member("order-svc"));
    kafka.when(node_started(3)).then(resume_reassignment(payments));
    kafka.perform(rolling_restart());
    kafka.eventually(stable_assignment(payments.topic));
  }

  std::optional<OrderService> service;
  Spawned running;
};

TEST_F(RollingRestart, EarliestReplaysThePaymentAndTheOrderChangesTwice) {
  start_and_pay_first_order(OrderService::Mode::naive, "earliest");
  restart_and_lose_the_commit();
  kafka.eventually(drained("order-svc"));

  EXPECT_EQ(service->order("order-1").status, "PAID");  // the final state hides the bug
  EXPECT_EQ(service->order("order-1").transitions, 2);
  EXPECT_THAT(kafka.history(), HasFinding(Check::offset_reset));
  EXPECT_THAT(kafka.history(), HasFinding(Check::duplicate_processing));
}

// The cluster's rewind and the reset are still findings. No service can prevent those.
TEST_F(RollingRestart, IdempotentHandlerChangesTheOrderOnce) {
  start_and_pay_first_order(OrderService::Mode::idempotent, "earliest");
  restart_and_lose_the_commit();
  kafka.eventually(drained("order-svc"));

  EXPECT_EQ(service->order("order-1").status, "PAID");
  EXPECT_EQ(service->order("order-1").transitions, 1);
  EXPECT_THAT(kafka.history(), Redelivered("order-svc", payments, Record{0}));
  EXPECT_THAT(kafka.history(), ProcessedExactlyOnce("order-svc"));
}

TEST_F(RollingRestart, LatestRepeatsNothingButSkipsAPayment) {
  start_and_pay_first_order(OrderService::Mode::naive, "latest");
  kafka.when(member_joining("order-svc")).then(payment_of("order-2"));
  restart_and_lose_the_commit();
  kafka.eventually(fetching("order-svc"));
  kafka.perform(payment_of("order-3"));
  kafka.eventually(drained("order-svc"));

  EXPECT_EQ(service->order("order-1").transitions, 1);
  EXPECT_EQ(service->order("order-2").status, "PENDING");  // paid for, and never sent
  EXPECT_EQ(service->order("order-3").status, "PAID");
  EXPECT_THAT(kafka.history(), HasFinding(Check::lost_processing));
}

// A consumer that a test uses to watch a topic wants this test's events, and all of them. `latest`
// keeps older ones out, and the seek makes it irrelevant when the consumer became ready.
TEST_F(Payments, TestConsumerIsPinnedWithLatestAndSeek) {
  kafka.perform(payment_of("from an earlier test"));
  const Offset start{kafka.snapshot().topics.at(payments.topic).at(2).high_watermark};
  kafka.perform(payment_of("order-1"));

  support::Consumer probe(support::with(
      kafka.client_config("probe"),
      {{"group.id", "probe"}, {"auto.offset.reset", "latest"}, {"enable.auto.commit", "false"}}));
  probe.subscribe({payments.topic});
  kafka.eventually("the probe to fetch", [&] {
    EXPECT_FALSE(probe.poll(1ms).has_value());
    return !kafka.why_not(fetching("probe"));
  });
  EXPECT_THAT(kafka.history(), Not(Delivered("probe", payments, Record{1})));

  support::must(probe.seek(payments, start), "seek");
  EXPECT_EQ(probe.take(1).front().key, "order-1");
  EXPECT_THAT(kafka.history(), Not(Delivered("probe", payments, Record{0})));
}
