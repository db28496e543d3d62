#include "tests/unit/transactions/transaction_test.hpp"

namespace mini_broker {
namespace {

using enum ErrorCode;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class TransactionRules : public TransactionTest {
 protected:
  protocol::OffsetFetchResponse::Partition fetch_offset(bool require_stable) {
    const protocol::OffsetFetchRequest request{
        .group_id = "g",
        .topics = {{{.name = "out", .partition_indexes = {1}}}},
        .require_stable = require_stable};
    return script.call(script.coordinator("c", "g"), request, 7).topics.at(0).partitions.at(0);
  }
};
INSTANTIATE_TEST_SUITE_P(Protocols, TransactionRules, both_protocols(), protocol_name);

TEST_P(TransactionRules, OffsetsTakeEffectWithTheCommit) {
  ASSERT_EQ(producer.send_offset("g", out1, 3), none);
  EXPECT_EQ(fetch_offset(false).committed_offset, -1);
  EXPECT_EQ(fetch_offset(true).error_code, unstable_offset_commit);
  ASSERT_EQ(producer.abort(), none);
  EXPECT_EQ(fetch_offset(true).error_code, none);
  EXPECT_EQ(fetch_offset(true).committed_offset, -1);

  ASSERT_EQ(producer.send_offset("g", out1, 5), none);
  ASSERT_EQ(producer.commit(), none);
  EXPECT_EQ(fetch_offset(true).committed_offset, 5);
}

TEST_P(TransactionRules, TheOffsetThatArrivedLastWins) {
  ScriptedProducer later{script, "later", GetParam()};
  ASSERT_EQ(later.init(), none);
  ASSERT_EQ(producer.send_offset("g", out1, 3), none);
  ASSERT_EQ(later.send_offset("g", out1, 4), none);
  ASSERT_EQ(later.commit(), none);
  ASSERT_EQ(producer.commit(), none);
  EXPECT_EQ(fetch_offset(true).committed_offset, 4);

  ASSERT_EQ(producer.send_offset("g", out1, 9), none);
  script.perform(commit("g", out1, Offset{6}));
  ASSERT_EQ(producer.commit(), none);
  EXPECT_EQ(fetch_offset(true).committed_offset, 6);
}

TEST_P(TransactionRules, EvictionBeforeTheCommitHitsTheMemberAndNotTheProducer) {
  const auto ids = script.stable_group("g", {{"a", {{"out", {0}}}}, {"b", {{"out", {1}}}}});
  script.when(about_to_commit("g", out1, Record{4}), {evict_member()});
  const Identity member{ids.at("b"), {}, 1};
  EXPECT_EQ(producer.send_offset("g", out1, 4, {ids.at("b"), {}, 7}), illegal_generation);
  EXPECT_EQ(producer.send_offset("g", out1, 4, member), none);
  EXPECT_EQ(producer.send_offset("g", out1, 5, member), unknown_member_id);
  EXPECT_TRUE(script.holds(member_left("g", "b")));
}

TEST_P(TransactionRules, CommittedFiresAtEndTxnAndHoldsItsReply) {
  script.when(committed("g", out1, Record{4}), {hold("reply")});
  ASSERT_EQ(producer.send_offset("g", out1, 5), none);
  EXPECT_FALSE(script.holds(held("reply")));
  const auto reply = producer.send_end(true);
  EXPECT_TRUE(script.holds(committed("g", out1, Record{4})));
  EXPECT_FALSE(reply.arrived());
  script.perform(release("reply"));
  EXPECT_EQ(reply.error(), none);
}

TEST_P(TransactionRules, FailureBeforeLosesTheCommitAndFailureAfterLosesItsReply) {
  script.when(about_to_commit_transaction("t"), {fail("COORDINATOR_NOT_AVAILABLE")});
  script.when(transaction_committed().client("p-t"), {fail("NOT_COORDINATOR")});
  ASSERT_EQ(producer.write(out0, {"a"}), none);
  EXPECT_EQ(producer.commit(), coordinator_not_available);
  EXPECT_THAT(read_committed(script, out0), IsEmpty());
  EXPECT_EQ(producer.commit(), not_coordinator);
  EXPECT_THAT(read_committed(script, out0), ElementsAre("a"));
  EXPECT_EQ(producer.commit(), none);
}

TEST_P(TransactionRules, AbortPointsFireInOrder) {
  script.when(about_to_abort_transaction("t"), {hold("before")});
  script.when(transaction_aborted("t"), {hold("after")});
  ASSERT_EQ(producer.write(out0, {"a"}), none);
  const auto reply = producer.send_end(false);
  EXPECT_EQ(producer.state(), "Ongoing");
  script.perform(release("before"));
  EXPECT_EQ(producer.state(), "CompleteAbort");
  EXPECT_FALSE(reply.arrived());
  script.perform(release("after"));
  EXPECT_EQ(reply.error(), none);
}

TEST_P(TransactionRules, FencedProducerCannotComeBack) {
  script.when(about_to_commit_transaction(), {fence_producer()});
  ASSERT_EQ(producer.write(out0, {"a"}), none);
  EXPECT_EQ(producer.commit(), producer_fenced);
  EXPECT_EQ(producer.init(true), producer_fenced);
  EXPECT_EQ(fetch_now(script, out0, 0, true).last_stable_offset, 2);
  EXPECT_THAT(read_committed(script, out0), IsEmpty());
}

TEST_P(TransactionRules, ImpossibleActionsSayWhy) {
  EXPECT_THAT([&] { script.perform(abort_transaction("t")); },
              ThrowsMessage<UsageError>(HasSubstr("no open transaction; its state is Empty")));
  EXPECT_THAT([&] { script.perform(fence_producer("u")); },
              ThrowsMessage<UsageError>(HasSubstr("the ids are t")));
}

// KAFKA-17754
TEST_P(TransactionRules, LateEndTxnTearsTheNextTransactionOnlyOnTheFirstProtocol) {
  script.when(about_to_commit_transaction("t"), {hold("late"), disconnect()});
  ASSERT_EQ(producer.write(out0, {"first"}), none);
  EXPECT_FALSE(producer.send_end(true).arrived());
  ASSERT_EQ(producer.commit(), none);

  ASSERT_EQ(producer.write(out0, {"x"}), none);
  script.perform(release("late"));
  ASSERT_EQ(producer.write(out1, {"y"}), none);
  ASSERT_EQ(producer.abort(), none);

  EXPECT_THAT(read_committed(script, out1), IsEmpty());
  if (second()) {
    EXPECT_THAT(read_committed(script, out0), ElementsAre("first"));
  } else {
    EXPECT_THAT(read_committed(script, out0), ElementsAre("first", "x"));
  }
}

TEST_P(TransactionRules, DrainedDoesNotWaitForMarkersOrAbortedRecords) {
  ASSERT_EQ(producer.write(out0, {"a", "b"}), none);
  ASSERT_EQ(producer.commit(), none);
  script.perform(commit("g", out0, Offset{1}));
  EXPECT_FALSE(script.holds(drained("g")));
  script.perform(commit("g", out0, Offset{2}));
  EXPECT_TRUE(script.holds(drained("g")));
  ASSERT_EQ(producer.write(out0, {"c"}), none);
  EXPECT_FALSE(script.holds(drained("g")));
  ASSERT_EQ(producer.abort(), none);
  EXPECT_TRUE(script.holds(drained("g")));
}

TEST_P(TransactionRules, CeilingAtAMarkerLetsTheNextVisibleRecordThrough) {
  ASSERT_EQ(producer.write(out0, {"a"}), none);
  ASSERT_EQ(producer.commit(), none);
  ASSERT_EQ(producer.write(out0, {"aborted"}), none);
  ASSERT_EQ(producer.abort(), none);
  ASSERT_EQ(producer.write(out0, {"b", "c"}), none);
  ASSERT_EQ(producer.commit(), none);
  script.stable_group("g", {{"reader", {{"out", {0}}}}});
  const Rule rule = script.when(about_to_commit("g", out0, Record{1}), {rebalance()});
  EXPECT_THAT(read_committed(script, out0), ElementsAre("a", "b"));
  script.broker.rules.cancel(rule);
}

}  // namespace
}  // namespace mini_broker
