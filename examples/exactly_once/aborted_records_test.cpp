// The Java consumer reads uncommitted records by default, and so acts on aborted ones.
#include <mini_broker/gtest.hpp>

#include "tests/support/consumer.hpp"
#include "tests/support/producer.hpp"
#include "values.hpp"

using namespace mini_broker;
using support::must;
using testing::ElementsAre;

class AbortedPayments : public KafkaTest {
 protected:
  AbortedPayments() { kafka.create_topic("payments"); }

  // Aborts three payments, and then commits one.
  void pay(bool flush_before_abort) {
    support::Producer producer(support::with(
        kafka.client_config("payer"), {{"transactional.id", "payer"}, {"linger.ms", "30000"}}));
    must(rd_kafka_init_transactions(producer.handle(), -1), "init_transactions");
    must(rd_kafka_begin_transaction(producer.handle()), "begin_transaction");
    producer.produce("payments", numbered(3));
    if (flush_before_abort) producer.flush();
    must(rd_kafka_abort_transaction(producer.handle(), -1), "abort_transaction");

    must(rd_kafka_begin_transaction(producer.handle()), "begin_transaction");
    producer.produce("payments", Message{.value = "paid"});
    must(rd_kafka_commit_transaction(producer.handle(), -1), "commit_transaction");
  }

  // Everything up to the committed payment.
  std::vector<std::string> read(const std::string& isolation) {
    support::Consumer consumer(support::with(
        kafka.client_config("ledger"),
        {{"group.id", "ledger"}, {"enable.auto.commit", "false"}, {"isolation.level", isolation}}));
    consumer.assign({{{"payments", 0}, Offset{0}}});
    std::vector<support::Received> seen;
    while (seen.empty() || seen.back().value != "paid") seen.push_back(consumer.take(1).front());
    return values_of(seen);
  }
};

TEST_F(AbortedPayments, OnlyReadCommittedLeavesThemOut) {
  pay(true);
  ASSERT_THAT(values_of(kafka.records({"payments", 0})), ElementsAre("0", "1", "2", "paid"));
  EXPECT_THAT(read("read_uncommitted"), ElementsAre("0", "1", "2", "paid"));
  EXPECT_THAT(read("read_committed"), ElementsAre("paid"));
}

// A test of isolation that is written this way passes whatever the consumer's setting is.
TEST_F(AbortedPayments, WithoutAFlushTheyNeverReachTheLog) {
  pay(false);
  EXPECT_THAT(values_of(kafka.records({"payments", 0})), ElementsAre("paid"));
  EXPECT_THAT(read("read_uncommitted"), ElementsAre("paid"));
}
