// Corners in which the oracle showed what Apache Kafka does.
#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

class AsKafka : public GroupScript {
 protected:
  void leave(const std::string& client) {
    const protocol::LeaveGroupRequest request{.group_id = "g", .member_id = ids.at(client)};
    ASSERT_EQ(send({"admin"}, request, 2).error(), ErrorCode::none);
    ids.erase(client);
  }

  void ask_for_id(const std::string& client) {
    ids[client] = call({client}, join_request("g", {"orders"})).member_id;
  }

  ErrorCode delete_offset() {
    return send({"admin"}, protocol::OffsetDeleteRequest{"g", {{"orders", {{0}}}}}).error();
  }
};

TEST_F(AsKafka, TheLeadPassesToAMemberThatStays) {
  settle_two();
  leave("c1");
  const Joined newcomer = rejoin("c0");
  rejoin("c2");
  EXPECT_EQ(newcomer.reply.get().leader, ids["c2"]);
}

TEST_F(AsKafka, LeavingWithAnUnusedIdStartsARebalance) {
  settle_two();
  ask_for_id("c3");
  EXPECT_EQ(heartbeat("c1", 1).error(), ErrorCode::none);
  leave("c3");
  EXPECT_EQ(heartbeat("c1", 1).error(), ErrorCode::rebalance_in_progress);
}

TEST_F(AsKafka, AnUnusedIdKeepsARebalanceAndItsSubscriptionsAlive) {
  settle_two();
  ask_for_id("c3");
  leave("c1");
  leave("c2");
  EXPECT_EQ(group().state(), GroupState::preparing);
  EXPECT_EQ(delete_offset(), ErrorCode::group_subscribed_to_topic);
  hang_up({"c3"});
  EXPECT_EQ(group().state(), GroupState::empty);
  EXPECT_EQ(delete_offset(), ErrorCode::none);
}

TEST_F(AsKafka, ACompactedTopicNamesTheRecordsWithoutAKey) {
  create_topic("latest", 1, 1, {{"cleanup.policy", "compact"}});
  const auto reply = produce({"writer"}, {"latest", 0}, batch({"a", "b"})).get();
  const auto& answer = reply.responses.at(0).partition_responses.at(0);
  EXPECT_EQ(answer.error_code, ErrorCode::invalid_record);
  EXPECT_EQ(answer.record_errors.size(), 2);
  EXPECT_EQ(answer.log_start_offset, 0);
}

TEST_F(AsKafka, AFetchWaitsForTheKnownPartitions) {
  auto request = fetch_request(orders0, 0);
  auto& wanted = request.topics[0].partitions;
  wanted.push_back({.partition = 9});
  const auto reply = send({"reader"}, request, 12);
  EXPECT_FALSE(reply.arrived());
  produce({"writer"}, orders0, batch({"a"}));
  EXPECT_EQ(reply.error(), ErrorCode::unknown_topic_or_partition);
}

TEST_F(AsKafka, ABatchThatIsCutShortUsesUpItsPartitionsShareOfAFetch) {
  const protocol::Bytes one = batch({"a"});
  const auto size = static_cast<std::int32_t>(one.size());
  for (const int partition : {0, 0, 1}) produce({"writer"}, {"orders", partition}, one);
  auto request = fetch_request(orders0, 0);
  auto& wanted = request.topics[0].partitions;
  wanted[0].partition_max_bytes = size + 1;
  wanted.emplace_back(wanted[0]).partition = 1;
  const auto second_batches = [&](std::int32_t max_bytes) {
    request.max_bytes = max_bytes;
    return call({"reader"}, request, 12).responses.at(0).partitions.at(1).records.size();
  };
  EXPECT_EQ(second_batches(2 * size), 0);
  EXPECT_EQ(second_batches(2 * size + 1), 1);
}

TEST_F(AsKafka, AnAdvanceInsideAnAdvanceEndsNoLiveSession) {
  stable_group("g", {{"silent", {}}});
  stable_group("other", {{"live", {}}});
  when(member_left("g"), {advance(1ms)});
  perform(silence("silent"));
  perform(advance(1h));
  EXPECT_THAT(transcript(), HasSubstr("session timed out"));
  EXPECT_TRUE(holds(has_members("other", 1)));
}

using ReplicasAsKafka = ReplicaScript;

TEST_F(ReplicasAsKafka, AShrinkingReassignmentWaitsForItsWholeTarget) {
  perform(stop_node(2));
  perform(reassign(orders0, {1, 2}));
  EXPECT_THAT(partition().in_sync_nodes(), ElementsAre(1, 3));
  perform(start_node(2));
  EXPECT_THAT(partition().replica_nodes(), ElementsAre(1, 2));
}

TEST_F(ReplicasAsKafka, ARepeatedReassignmentStillWaitsForItsNewReplica) {
  perform(reassign(orders0, {1, 2}));
  perform(stop_node(3));
  for (int i = 0; i < 2; ++i) perform(reassign(orders0, {1, 3}));
  EXPECT_THAT(partition().replica_nodes(), ElementsAre(1, 3, 2));
}

TEST_F(ReplicasAsKafka, ANewOrderNeedsNoLeader) {
  for (const int node : {1, 2, 3}) perform(stop_node(node));
  perform(reassign(orders0, {3, 2, 1}));
  EXPECT_FALSE(partition().reassignment);
}

TEST_F(ReplicasAsKafka, CancellingIsAnUncleanElectionIfOnlyNewReplicasAreInSync) {
  perform(reassign(orders0, {1}));
  perform(reassign(orders0, {2}, Stage::leader_moved));
  perform(lag_replica(orders0, 1));
  produce({"writer", 2}, orders0, batch({"a"}), 1);
  perform(advance(30s));
  EXPECT_THAT([&] { perform(cancel_reassignment(orders0)); }, IsRefused("no in-sync replica"));
  perform(configure_topic("orders", {{"unclean.leader.election.enable", "true"}}));
  perform(cancel_reassignment(orders0));
  EXPECT_EQ(partition().leader, 1);
  EXPECT_EQ(partition().log.end(), 0);
}

TEST_F(ReplicasAsKafka, ANewLeaderGivesALaggingFollowerItsWholeTime) {
  perform(lag_replica(orders0, 3));
  produce({"writer"}, orders0, batch({"a"}), 1);
  perform(advance(20s));
  perform(move_leader(orders0, 2));
  perform(advance(29s));
  EXPECT_THAT(partition().in_sync_nodes(), ElementsAre(1, 2, 3));
  perform(advance(1s));
  EXPECT_THAT(partition().in_sync_nodes(), ElementsAre(1, 2));
}

TEST_F(ReplicasAsKafka, AnUncleanElectionLosesAllOfABatchThatWillBeRetried) {
  const auto sent = batch({"a", "b"}, {.producer_id = 7, .producer_epoch = 0, .base_sequence = 0});
  perform(lag_replica(orders0, 3));
  const auto first_try = produce({"writer"}, orders0, sent);
  perform(elect_unclean(orders0, 2, Offset{1}));
  EXPECT_EQ(first_try.error(), ErrorCode::not_leader_or_follower);
  EXPECT_EQ(produce({"writer", 2}, orders0, sent).error(), ErrorCode::none);
  EXPECT_EQ(partition().log.end(), 2);
}

TEST_F(ReplicasAsKafka, StaleMetadataIsOfOneMoment) {
  const protocol::Uuid id = broker.topics.require("orders").id;
  perform(stale_metadata());
  perform(stop_node(1));
  perform(delete_topic("orders"));
  const auto all = call({"reader", 2}, protocol::MetadataRequest{.topics = std::nullopt});
  EXPECT_EQ(all.topics.at(0).partitions.at(0).leader_id, 1);
  EXPECT_EQ(all.brokers.at(0).node_id, 1);
  EXPECT_EQ(all.controller_id, 2);
  protocol::MetadataRequest by_id;
  by_id.topics.emplace().push_back({.topic_id = id});
  EXPECT_EQ(call({"reader", 2}, by_id).topics.at(0).name, "orders");
}

}  // namespace
}  // namespace mini_broker
