// What coordinators and partitions forget of producers that stay idle.
#include "tests/unit/transactions/transaction_test.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;

using IdleTransactionalId = TransactionTest;
INSTANTIATE_TEST_SUITE_P(Protocols, IdleTransactionalId, both_protocols(), protocol_name);

TEST_P(IdleTransactionalId, LeavesNothingBehind) {
  ASSERT_EQ(producer.write(out0, {"a"}), ErrorCode::none);
  ASSERT_EQ(producer.commit(), ErrorCode::none);
  script.perform(advance(7 * 24h - 1ms));
  EXPECT_TRUE(script.broker.topics.require(out0).producers.all().empty());
  EXPECT_EQ(script.broker.transactions.all().size(), 1U);
  script.perform(advance(1ms));
  EXPECT_TRUE(script.broker.transactions.all().empty());
}

TEST_P(IdleTransactionalId, WritesOnAfterThePartitionHasForgottenIt) {
  ASSERT_EQ(producer.write(out0, {"a"}), ErrorCode::none);
  ASSERT_EQ(producer.commit(), ErrorCode::none);
  script.perform(advance(24h));
  ASSERT_EQ(producer.write(out0, {"b"}), ErrorCode::none);
  ASSERT_EQ(producer.commit(), ErrorCode::none);
  EXPECT_THAT(read_committed(script, out0), testing::ElementsAre("a", "b"));
}

TEST(IdleProducer, StaysWhileItsTransactionIsOpen) {
  Script script({.config = {{"producer.id.expiration.ms", "1000"}}});
  script.create_topic("out");
  const TopicPartition out{"out", 0};
  const ProducerStates& states = script.broker.topics.require(out).producers;
  ScriptedProducer producer(script, "t");
  ASSERT_EQ(producer.init(), ErrorCode::none);
  ASSERT_EQ(producer.write(out, {"a"}), ErrorCode::none);
  script.perform(advance(2s));
  EXPECT_EQ(states.all().size(), 1U);
  ASSERT_EQ(producer.abort(), ErrorCode::none);
  script.perform(advance(999ms));
  EXPECT_EQ(states.all().size(), 1U);
  script.perform(advance(1ms));
  EXPECT_TRUE(states.all().empty());
  EXPECT_THAT(read_committed(script, out), testing::IsEmpty());
}

TEST(IdleProducer, IsForgottenInRealTimeAndMayThenSendAnySequence) {
  Script script({.clock = ClockMode::real});
  script.create_topic("out");
  const auto write = [&](int sequence) {
    const protocol::Bytes batch =
        Script::batch({"a"}, {.producer_id = 7, .producer_epoch = 0, .base_sequence = sequence});
    return script.produce({"writer"}, {"out", 0}, batch).error();
  };
  ASSERT_EQ(write(0), ErrorCode::none);
  script.wait(23h);
  EXPECT_EQ(write(5), ErrorCode::out_of_order_sequence_number);
  script.wait(1h + 5min);
  EXPECT_EQ(write(5), ErrorCode::none);
}

}  // namespace
}  // namespace mini_broker
