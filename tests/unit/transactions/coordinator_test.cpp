#include "mini_broker/core/faults/diagnosis.hpp"
#include "tests/unit/transactions/transaction_test.hpp"

namespace mini_broker {
namespace {

using enum ErrorCode;
using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Coordinator = TransactionTest;
INSTANTIATE_TEST_SUITE_P(Protocols, Coordinator, both_protocols(), protocol_name);

TEST_P(Coordinator, RefusesBadInitRequests) {
  const auto init = [&](const protocol::InitProducerIdRequest& request, int node = 0) {
    return script.send({"p", node == 0 ? producer.coordinator().node : node}, request).error();
  };
  EXPECT_EQ(init({"", 1000}), invalid_request);
  EXPECT_EQ(init({"t", 1000, 5, -1}), invalid_request);
  EXPECT_EQ(init({"t", 0}), invalid_transaction_timeout);
  EXPECT_EQ(init({"t", 900'001}), invalid_transaction_timeout);
  EXPECT_EQ(init({"t", 1000}, producer.coordinator().node % 3 + 1), not_coordinator);
  EXPECT_EQ(init({"t", 1000, producer.held.id + 1, 0}), producer_fenced);
}

TEST_P(Coordinator, RepeatedInitGetsTheSameEpochAndAnOlderOneIsFenced) {
  ScriptedProducer retry = producer;
  ScriptedProducer stale = producer;
  ASSERT_EQ(producer.init(true), none);
  ASSERT_EQ(retry.init(true), none);
  EXPECT_EQ(retry.held.epoch, 1);
  ASSERT_EQ(producer.init(true), none);
  EXPECT_EQ(stale.init(true), producer_fenced);
}

TEST_P(Coordinator, NewInstanceAbortsAndFencesTheOldOne) {
  ASSERT_EQ(producer.write(out0, {"zombie"}), none);
  ScriptedProducer successor{script, "t", GetParam()};
  EXPECT_EQ(successor.init(), concurrent_transactions);
  ASSERT_EQ(successor.init(), none);
  EXPECT_EQ(successor.held, (ProducerEpoch{producer.held.id, 2}));

  EXPECT_EQ(producer.produce(out0, {"late"}, 9).error(), invalid_producer_epoch);
  EXPECT_EQ(producer.produce(out1, {"late"}, 12).error(), invalid_producer_epoch);
  EXPECT_EQ(producer.add(out0, 1), invalid_producer_epoch);
  EXPECT_EQ(producer.add(out0, 2), producer_fenced);
  EXPECT_EQ(producer.commit(), producer_fenced);
  EXPECT_EQ(producer.init(true), producer_fenced);

  ASSERT_EQ(successor.write(out0, {"new"}), none);
  ASSERT_EQ(successor.commit(), none);
  EXPECT_THAT(read_committed(script, out0), ElementsAre("new"));
}

TEST_P(Coordinator, RepeatedEndSucceedsOnlyWithTheSameOutcome) {
  EXPECT_EQ(producer.commit(), invalid_txn_state);
  ASSERT_EQ(producer.write(out0, {"a"}), none);
  ScriptedProducer retry = producer;
  ASSERT_EQ(producer.commit(), none);
  EXPECT_EQ(producer.held.epoch, second() ? 1 : 0);
  EXPECT_EQ(retry.abort(), invalid_txn_state);
  EXPECT_EQ(retry.commit(), none);
  EXPECT_EQ(retry.held, producer.held);
  EXPECT_EQ(fetch_now(script, out0, 0, true).high_watermark, 2);
}

TEST_P(Coordinator, OnlyTheSecondProtocolAbortsWhatNeverBegan) {
  EXPECT_EQ(producer.abort(), second() ? none : invalid_txn_state);
  EXPECT_EQ(producer.held.epoch, second() ? 1 : 0);
}

TEST_P(Coordinator, UnknownProducerHasNoMapping) {
  ++producer.held.id;
  EXPECT_EQ(producer.write(out0, {"a"}), invalid_producer_id_mapping);
  EXPECT_EQ(producer.commit(), invalid_producer_id_mapping);
  EXPECT_EQ(ScriptedProducer(script, "other").describe().error_code, transactional_id_not_found);
}

TEST_P(Coordinator, WriteToAPartitionThatWasNotAddedDependsOnTheVersion) {
  EXPECT_EQ(producer.produce(out0, {"a"}, 10).error(), invalid_txn_state);
  EXPECT_EQ(producer.produce(out0, {"a"}, 11).error(), transaction_abortable);
  EXPECT_EQ(producer.produce(out0, {"a"}, 12).error(), none);
  const auto plain = Script::batch(
      {"b"}, {.producer_id = producer.held.id, .producer_epoch = 0, .base_sequence = 1});
  EXPECT_EQ(script.produce({"p"}, out0, plain).error(), invalid_txn_state);
}

TEST_P(Coordinator, OneUnknownPartitionKeepsTheOthersOut) {
  const protocol::AddPartitionsToTxnRequest request{
      {}, "t", producer.held.id, 0, {{"out", {0, 7}}}};
  const auto answers = script.call(producer.coordinator(), request, 3)
                           .results_by_topic_v3_and_below.at(0)
                           .results_by_partition;
  EXPECT_EQ(answers.at(0).partition_error_code, operation_not_attempted);
  EXPECT_EQ(answers.at(1).partition_error_code, unknown_topic_or_partition);
  EXPECT_EQ(producer.state(), "Empty");
}

TEST_P(Coordinator, TimesOutOnTheClusterClockAndSaysSo) {
  ASSERT_EQ(producer.write(out0, {"a"}), none);
  script.perform(advance(59'999ms));
  EXPECT_THAT(
      messages_of(find_blockers(script.broker)),
      Contains("transaction t of p-t is open and holds read_committed readers of out/0 at offset "
               "0; unless its producer ends it, only its timeout does: advance(1ms)"));
  script.perform(advance(1ms));
  EXPECT_THAT(messages_of(find_blockers(script.broker)), IsEmpty());
  EXPECT_TRUE(script.holds(transaction_aborted("t")));
  EXPECT_FALSE(script.holds(transaction_aborted("other")));
  EXPECT_EQ(producer.commit(), second() ? invalid_txn_state : producer_fenced);

  ASSERT_EQ(producer.init(true), none);
  ASSERT_EQ(producer.write(out0, {"b"}), none);
  ASSERT_EQ(producer.commit(), none);
  EXPECT_THAT(read_committed(script, out0), ElementsAre("b"));
}

TEST_P(Coordinator, ForgetsAnIdleId) {
  script.perform(advance(7 * 24h));
  EXPECT_EQ(producer.write(out0, {"a"}), invalid_producer_id_mapping);
  const ProducerEpoch before = producer.held;
  ASSERT_EQ(producer.init(true), none);
  EXPECT_NE(producer.held.id, before.id);
}

TEST_P(Coordinator, LastEpochGivesWayToANewProducerId) {
  Transaction& kept = script.broker.transactions.require("t");
  while (kept.producer().epoch < 32'765) kept.initialise({}, 1min);
  ASSERT_EQ(producer.init(), none);
  ASSERT_EQ(producer.write(out0, {"a"}), none);
  ScriptedProducer retry = producer;
  ASSERT_EQ(producer.commit(), none);
  EXPECT_EQ(retry.send_end(true).error(), none);
  if (!second()) {
    ASSERT_EQ(producer.init(true), none);
  }
  EXPECT_NE(producer.held.id, retry.held.id);
  EXPECT_EQ(producer.held.epoch, 0);
  EXPECT_THAT(read_committed(script, out0), ElementsAre("a"));
}

TEST_P(Coordinator, MovesWithItsStateWhenItsNodeStops) {
  ASSERT_EQ(producer.write(out0, {"a"}), none);
  const int before = producer.coordinator().node;
  script.perform(stop_node(before));
  const int asked = before % 3 + 1;
  const auto found = script.call({"p", asked}, protocol::FindCoordinatorRequest{"t", 1}, 3);
  EXPECT_NE(found.node_id, before);
  EXPECT_EQ(found.node_id, producer.coordinator().node);
  ASSERT_EQ(producer.commit(), none);
  EXPECT_THAT(read_committed(script, out0), ElementsAre("a"));
}

TEST_P(Coordinator, LoadsUntilItsGateIsReleased) {
  script.perform(move_transaction_coordinator("t", {}, "loading"));
  EXPECT_EQ(producer.write(out0, {"a"}),
            second() ? not_enough_replicas : coordinator_load_in_progress);
  script.perform(release("loading"));
  EXPECT_EQ(producer.write(out0, {"a"}), none);
}

TEST_P(Coordinator, CompletesOnlyOnceTheMarkerIsReplicated) {
  ASSERT_EQ(producer.write(out0, {"a"}), none);
  ASSERT_EQ(producer.write(out1, {"b"}), none);
  script.perform(lag_replica(out0, 2));
  ASSERT_EQ(producer.commit(), none);
  EXPECT_EQ(producer.state(), "PrepareCommit");
  EXPECT_EQ(producer.write(out1, {"c"}), concurrent_transactions);
  EXPECT_THAT(read_committed(script, out0), IsEmpty());
  EXPECT_THAT(read_committed(script, out1), ElementsAre("b"));
  EXPECT_THAT(messages_of(find_blockers(script.broker)),
              Contains(HasSubstr("stays in PrepareCommit")));

  // The new leader never had the marker, so it is written again.
  script.perform(move_leader(out0, 2));
  EXPECT_TRUE(script.holds(transaction_committed("t")));
  EXPECT_THAT(read_committed(script, out0), ElementsAre("a"));
}

TEST_P(Coordinator, DescribesAndListsWhatIsOpen) {
  ASSERT_EQ(producer.write(out0, {"a", "b"}), none);
  ASSERT_EQ(producer.send_offset("g", out1, 1), none);
  const auto described = producer.describe();
  EXPECT_EQ(described.transaction_state, "Ongoing");
  EXPECT_EQ(described.transaction_start_time_ms, script.broker.clock.now_ms());
  ASSERT_EQ(described.topics.size(), 2);
  EXPECT_EQ(described.topics[0].topic, "__consumer_offsets");
  EXPECT_THAT(described.topics[0].partitions, ElementsAre('g' % 50));

  const auto writer = script.call({"admin"}, protocol::DescribeProducersRequest{{{"out", {0}}}})
                          .topics.at(0)
                          .partitions.at(0)
                          .active_producers.at(0);
  EXPECT_EQ(writer.last_sequence, 1);
  EXPECT_EQ(writer.current_txn_start_offset, 0);

  script.perform(advance(5ms));
  const auto list = [&](const protocol::ListTransactionsRequest& request) {
    return script.call(producer.coordinator(), request);
  };
  EXPECT_EQ(list({{"Ongoing"}, {producer.held.id}, 4}).transaction_states.size(), 1);
  EXPECT_THAT(list({{}, {}, 5}).transaction_states, IsEmpty());
  EXPECT_EQ(list({.transactional_id_pattern = "[s-u]"}).transaction_states.size(), 1);
  EXPECT_THAT(list({.transactional_id_pattern = "t.+"}).transaction_states, IsEmpty());
  EXPECT_EQ(list({.transactional_id_pattern = "("}).error_code, invalid_regular_expression);
  EXPECT_THAT(list({{"Open"}}).transaction_states, IsEmpty());
  EXPECT_THAT(list({{"Open", "Empty"}}).unknown_state_filters, ElementsAre("Open"));
}

TEST_P(Coordinator, ANewOneDoesNotKnowTheEpochBeforeTheLast) {
  ScriptedProducer retry = producer;
  ASSERT_EQ(producer.init(true), none);
  script.perform(move_transaction_coordinator("t"));
  EXPECT_EQ(retry.init(true), producer_fenced);
}

TEST_P(Coordinator, ATimeoutWaitsUntilItHasLoaded) {
  ASSERT_EQ(producer.write(out0, {"a"}), none);
  script.perform(move_transaction_coordinator("t", {}, "loading"));
  script.perform(advance(1h));
  EXPECT_EQ(script.broker.transactions.require("t").state(), TransactionState::ongoing);
  script.perform(release("loading"));
  EXPECT_EQ(producer.state(), "CompleteAbort");
}

TEST_P(Coordinator, AWriteThatWasRefusedWhileItLoadedIsNotOvertaken) {
  if (!second()) {
    ASSERT_EQ(producer.add(out0), none);
  }
  const auto write = [&](int sequence) {
    const protocol::Bytes batch = Script::batch({"a"}, {.transactional = true,
                                                        .producer_id = producer.held.id,
                                                        .producer_epoch = producer.held.epoch,
                                                        .base_sequence = sequence});
    const protocol::ProduceRequest request{
        .transactional_id = "t",
        .acks = -1,
        .topic_data = {{.name = "out", .partition_data = {{0, batch}}}}};
    return script.send({"p-t"}, request, second() ? 12 : 11).error();
  };
  script.perform(move_transaction_coordinator("t", {}, "loading"));
  EXPECT_EQ(write(0), not_enough_replicas);
  script.perform(release("loading"));
  EXPECT_EQ(write(1), out_of_order_sequence_number);
  EXPECT_EQ(write(0), none);
  EXPECT_EQ(write(1), none);
}

TEST(TransactionVersion, IsAdvertisedAsAFeature) {
  const auto level = [](const Settings& config) {
    Script script{{.config = config}};
    for (const auto& feature :
         script.call({"c"}, protocol::ApiVersionsRequest{"c", "1"}).finalized_features) {
      if (feature.name == "transaction.version") return int{feature.max_version_level};
    }
    return 0;
  };
  EXPECT_EQ(level({}), 2);
  EXPECT_EQ(level({{"transaction.version", "1"}}), 1);
}

}  // namespace
}  // namespace mini_broker
