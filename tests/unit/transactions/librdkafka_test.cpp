#include <mini_broker/gtest.hpp>
#include <mini_broker/json.hpp>

#include "tests/support/producer.hpp"

namespace mini_broker {
namespace {

using support::must;
using testing::ElementsAre;

class LibrdkafkaTransactions : public KafkaTest {
 protected:
  LibrdkafkaTransactions() {
    kafka.create_topic("out", {.partitions = 2});
    must(rd_kafka_init_transactions(producer.handle(), -1), "init_transactions");
  }

  void begin() { must(rd_kafka_begin_transaction(producer.handle()), "begin_transaction"); }
  void write(int partition, const std::string& value) {
    producer.produce("out", Message{.value = value, .partition = partition});
    producer.flush();
  }
  support::Error end(bool commit) {
    const support::Owned<rd_kafka_error_t, rd_kafka_error_destroy> error(
        commit ? rd_kafka_commit_transaction(producer.handle(), -1)
               : rd_kafka_abort_transaction(producer.handle(), -1));
    return rd_kafka_error_code(error.get());
  }
  std::vector<std::string> visible(int partition) {
    std::vector<std::string> values;
    for (const Message& record : kafka.records({"out", partition}, {.read_committed = true}))
      values.push_back(record.value.value());
    return values;
  }

  support::Producer producer{support::with(kafka.client_config("p"), {{"transactional.id", "t"}})};
};

TEST_F(LibrdkafkaTransactions, SecondInstanceFencesTheFirst) {
  begin();
  write(0, "zombie");
  const support::Producer successor{
      support::with(kafka.client_config("q"), {{"transactional.id", "t"}})};
  must(rd_kafka_init_transactions(successor.handle(), -1), "init_transactions");
  EXPECT_EQ(end(true), RD_KAFKA_RESP_ERR__FENCED);
  EXPECT_THAT(visible(0), ElementsAre());
}

TEST_F(LibrdkafkaTransactions, CommitAfterTheTimeoutFails) {
  begin();
  write(0, "slow");
  kafka.perform(advance(std::chrono::minutes{1}));
  kafka.require(transaction_aborted("t"));
  EXPECT_EQ(end(true), RD_KAFKA_RESP_ERR__FENCED);
  EXPECT_THAT(visible(0), ElementsAre());
}

TEST_F(LibrdkafkaTransactions, CommitFollowsTheCoordinator) {
  const Rule moved =
      kafka.when(about_to_commit_transaction("t")).then(move_transaction_coordinator());
  kafka.when(about_to_commit_transaction("t")).after(moved).then(stop_node());
  begin();
  write(0, "a");
  EXPECT_THAT(visible(0), ElementsAre());
  must(end(true), "commit_transaction");
  EXPECT_THAT(visible(0), ElementsAre("a"));
  EXPECT_THAT(kafka.history(), RequestFailed("EndTxn", "NOT_COORDINATOR"));
}

TEST_F(LibrdkafkaTransactions, JsonRuleFencesTheProducer) {
  kafka.add_rule(rule_from_json(R"(
{"when": {"point": "about_to_commit_transaction", "transactional_id": "t"},
 "then": [{"do": "fence_producer"}]})"));
  begin();
  write(0, "a");
  EXPECT_EQ(end(true), RD_KAFKA_RESP_ERR__FENCED);
}

// KAFKA-17754. This client keeps its epoch between transactions.
TEST_F(LibrdkafkaTransactions, LateCommitTearsTheNextTransaction) {
  kafka.when(about_to_commit_transaction("t")).then(hold("late"), disconnect());
  begin();
  write(0, "first");
  must(end(true), "commit_transaction");
  begin();
  write(0, "x");
  kafka.perform(release("late"));
  write(1, "y");
  must(end(false), "abort_transaction");
  EXPECT_THAT(visible(0), ElementsAre("first", "x"));
  EXPECT_THAT(visible(1), ElementsAre());
}

}  // namespace
}  // namespace mini_broker
