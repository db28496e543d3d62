#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

using Replication = ReplicaScript;

TEST_F(Replication, LagHoldsBackTheHighWatermarkAndAcksAll) {
  perform(lag_replica(orders0, 3));
  EXPECT_EQ(produce({"hasty"}, orders0, batch({"a"}), 1).error(), ErrorCode::none);
  const auto careful = produce({"careful"}, orders0, batch({"b"}));
  const auto reading = fetch({"reader"}, orders0, 0);
  EXPECT_FALSE(careful.arrived());
  EXPECT_FALSE(reading.arrived());
  perform(catch_up(orders0, 3));
  EXPECT_EQ(careful.error(), ErrorCode::none);
  EXPECT_THAT(offsets_in(reading.get()), ElementsAre(0, 1));
}

TEST_F(Replication, LaggardTimesOutTheWriteAndThenLeavesTheIsr) {
  perform(lag_replica(orders0, 3));
  const auto write = produce({"writer"}, orders0, batch({"a"}));
  perform(advance(5s));
  EXPECT_EQ(write.error(), ErrorCode::request_timed_out);
  EXPECT_THAT(messages_of(find_blockers(broker)),
              Contains(HasSubstr("until catch_up or advance(25000ms)")));
  perform(advance(25s));
  EXPECT_THAT(partition().in_sync_nodes(), ElementsAre(1, 2));
  EXPECT_EQ(partition().high_watermark, 1);
  EXPECT_THAT([&] { perform(move_leader(orders0, 3)); }, IsRefused("elect_unclean"));
}

TEST_F(Replication, TooFewInSyncRefusesAcksAllAndFreezesTheHighWatermark) {
  create_topic("safe", 1, 3, {{"min.insync.replicas", "3"}});
  perform(stop_node(3));
  EXPECT_EQ(produce({"writer"}, {"safe", 0}, batch({"a"})).error(), ErrorCode::not_enough_replicas);
  EXPECT_EQ(produce({"writer"}, {"safe", 0}, batch({"a"}), 1).error(), ErrorCode::none);
  const auto reading = fetch({"reader"}, {"safe", 0}, 0);
  EXPECT_FALSE(reading.arrived());
  perform(start_node(3));
  EXPECT_THAT(offsets_in(reading.get()), ElementsAre(0));
}

TEST_F(Replication, MovedLeaderFencesOldEpochsAndHintsAtTheNewLeader) {
  perform(move_leader(orders0, 2));
  const auto write = produce({"writer"}, orders0, batch({"a"})).get();
  EXPECT_EQ(write.responses[0].partition_responses[0].error_code,
            ErrorCode::not_leader_or_follower);
  EXPECT_EQ(write.responses[0].partition_responses[0].current_leader,
            (protocol::CurrentLeader{2, 1}));
  EXPECT_EQ(write.node_endpoints.at(0).port, 9093);
  EXPECT_EQ(fetch_in_epoch(2, 0, 0).error(), ErrorCode::fenced_leader_epoch);
  EXPECT_EQ(fetch_in_epoch(2, 0, 0).get().responses[0].partitions[0].current_leader.leader_epoch,
            1);
  EXPECT_EQ(fetch_in_epoch(2, 0, 2).error(), ErrorCode::unknown_leader_epoch);
  EXPECT_EQ(fetch_in_epoch(1, 0, -1).error(), ErrorCode::none) << "a follower serves v11 and later";
  EXPECT_EQ(send({"old"}, fetch_request(orders0, 0), 10).error(),
            ErrorCode::not_leader_or_follower);
}

TEST_F(Replication, UncleanElectionTruncatesAndAClientCanTell) {
  perform(append("orders", numbered(10)));
  perform(elect_unclean(orders0, 2, Offset{6}));
  EXPECT_EQ(fetch_in_epoch(2, 10, 1).error(), ErrorCode::offset_out_of_range);
  perform(append("orders", numbered(6)));
  const auto ended = call(
      {"reader", 2}, protocol::OffsetForLeaderEpochRequest{.topics = {{"orders", {{0, 1, 0}}}}});
  EXPECT_EQ(ended.topics[0].partitions[0].end_offset, 6);
  EXPECT_EQ(fetch_in_epoch(2, 10, 1, 0).get().responses[0].partitions[0].diverging_epoch,
            (protocol::FetchResponse::DivergingEpoch{0, 6}));
  EXPECT_EQ(offsets_in(fetch_in_epoch(2, 0, 1).get()).size(), 12);
}

TEST_F(Replication, WriteThatANewLeaderLacksIsNotAcknowledged) {
  perform(lag_replica(orders0, 2));
  const auto write = produce({"writer"}, orders0, batch({"a"}));
  perform(move_leader(orders0, 2));
  EXPECT_EQ(write.error(), ErrorCode::not_leader_or_follower);
  EXPECT_EQ(partition().log.end(), 0);
}

TEST_F(Replication, PartitionIsLeaderlessUntilItsLastInSyncReplicaIsBack) {
  perform(stop_node(3));
  perform(append("orders", numbered(1)));
  perform(stop_node(1));
  perform(stop_node(2));
  perform(start_node(3));
  EXPECT_EQ(send({"c", 3}, protocol::MetadataRequest{.topics = std::nullopt}).error(),
            ErrorCode::leader_not_available);
  perform(start_node(2));
  EXPECT_EQ(partition().leader, 2);
  EXPECT_EQ(partition().high_watermark, 1);
}

TEST_F(Replication, RollingRestartCanBeHeldAndEndsAsItBegan) {
  when(node_stopped(2), {hold("down")});
  perform(rolling_restart());
  EXPECT_THAT(broker.nodes.running(), ElementsAre(1, 3));
  EXPECT_FALSE(holds(stable_assignment("orders")));
  perform(release("down"));
  EXPECT_TRUE(holds(stable_assignment("orders")));
  EXPECT_EQ(partition().leader, 1);
  EXPECT_EQ(partition().leader_epoch, 2);
}

TEST_F(Replication, StaleMetadataAndCutsConcernOneClient) {
  const auto leader_told = [&](const std::string& client) {
    return call({client}, protocol::MetadataRequest{.topics = std::nullopt})
        .topics[0]
        .partitions[0]
        .leader_id;
  };
  perform(stale_metadata("c1"));
  perform(move_leader(orders0, 2));
  EXPECT_EQ(leader_told("c1"), 1);
  EXPECT_EQ(leader_told("c2"), 2);
  perform(fresh_metadata("c1"));
  EXPECT_EQ(leader_told("c1"), 2);
  perform(cut_off("c1", 2));
  EXPECT_FALSE(produce({"c1", 2}, orders0, batch({"a"})).arrived());
  EXPECT_TRUE(produce({"c2", 2}, orders0, batch({"a"})).arrived());
  perform(restore("c1"));
  EXPECT_TRUE(produce({"c1", 2}, orders0, batch({"a"})).arrived());
}

class Reassigning : public ReplicaScript {
 protected:
  Reassigning() : ReplicaScript(4) {
    perform(append("orders", numbered(3)));
    transcript();
  }

  ErrorCode alter(std::optional<std::vector<int>> replicas) {
    return send({"admin"},
                protocol::AlterPartitionReassignmentsRequest{
                    .topics = {{"orders", {{0, std::move(replicas)}}}}})
        .error();
  }
};

TEST_F(Reassigning, RunsThroughItsStagesWithOneNewEpoch) {
  perform(reassign(orders0, {4, 2, 3}));
  EXPECT_EQ(transcript(), R"(
>> reassign(orders/0, replicas [4, 2, 3])
orders/0 has replicas [4, 2, 3, 1], in sync [2, 3, 1]
reassignment of orders/0 to [4, 2, 3]: replicas_added
reassignment of orders/0 to [4, 2, 3]: caught_up
orders/0 has replicas [4, 2, 3, 1], in sync [4, 2, 3, 1]
reassignment of orders/0 to [4, 2, 3]: in_sync
node 4 leads orders/0, epoch 1
reassignment of orders/0 to [4, 2, 3]: leader_moved
orders/0 has replicas [4, 2, 3], in sync [4, 2, 3]
reassignment of orders/0 to [4, 2, 3]: completed
)");
  EXPECT_EQ(partition().leader_epoch, 1);
  EXPECT_EQ(fetch_in_epoch(1, 0, -1).error(), ErrorCode::not_leader_or_follower);
  EXPECT_EQ(offsets_in(fetch_in_epoch(4, 0, 1).get()).size(), 3);
}

TEST_F(Reassigning, EpochRisesForARemovalButNotForAnAdditionOrAReordering) {
  perform(reassign(orders0, {4, 3, 2, 1}));
  EXPECT_EQ(partition().leader_epoch, 0);
  perform(reassign(orders0, {4, 1}));
  EXPECT_EQ(partition().leader, 1);
  EXPECT_EQ(partition().leader_epoch, 1);
  const protocol::ElectLeadersRequest preferred{.topic_partitions = {{{"orders", {0}}}}};
  EXPECT_EQ(send({"admin"}, preferred).error(), ErrorCode::none);
  EXPECT_EQ(partition().leader, 4);
  EXPECT_EQ(send({"admin"}, preferred).error(), ErrorCode::election_not_needed);
}

TEST_F(Reassigning, CanBeSteppedAndIsUnstableThoughItHasALeader) {
  perform(reassign(orders0, {4}, Stage::replicas_added));
  for (const Stage stage :
       {Stage::replicas_added, Stage::caught_up, Stage::in_sync, Stage::leader_moved}) {
    EXPECT_EQ(partition().reassignment.value().stage, stage);
    EXPECT_NE(partition().leader, no_leader);
    EXPECT_FALSE(holds(stable_assignment("orders")));
    perform(step_reassignment(orders0));
  }
  EXPECT_TRUE(holds(stable_assignment("orders")));
}

TEST_F(Reassigning, AdminRequestsDriveAndShowTheSameState) {
  when(reassignment(orders0, Stage::caught_up), {hold("gate")});
  EXPECT_EQ(alter({{4, 2, 3}}), ErrorCode::none);
  const auto listed =
      call({"admin"}, protocol::ListPartitionReassignmentsRequest{}).topics.at(0).partitions.at(0);
  EXPECT_THAT(listed.adding_replicas, ElementsAre(4));
  EXPECT_THAT(listed.removing_replicas, ElementsAre(1));
  EXPECT_EQ(alter(std::nullopt), ErrorCode::none);
  perform(release("gate"));
  EXPECT_THAT(partition().replica_nodes(), testing::UnorderedElementsAre(1, 2, 3));
  EXPECT_EQ(alter(std::nullopt), ErrorCode::no_reassignment_in_progress);
  EXPECT_EQ(alter({{2, 2}}), ErrorCode::invalid_replica_assignment);
}

TEST_F(Reassigning, ImpossibleActionsChangeNothing) {
  EXPECT_THAT([&] { perform(move_leader(orders0, 4)); }, IsRefused("node 4 is no replica"));
  EXPECT_THAT([&] { perform(elect_unclean(orders0, 4)); }, IsRefused("node 4 is no replica"));
  EXPECT_THAT([&] { perform(lag_replica(orders0, 4)); }, IsRefused("node 4 is no replica"));
  EXPECT_THAT([&] { perform(reassign(orders0, {4, 9})); }, IsRefused("there is no node 9"));
  EXPECT_THAT([&] { perform(reassign(orders0, {4, 4})); }, IsRefused("among the replicas twice"));
  EXPECT_THAT([&] { perform(step_reassignment(orders0)); }, IsRefused("is not being reassigned"));
  EXPECT_EQ(transcript(), "\n");
}

TEST_F(Reassigning, WaitsForAStoppedReplica) {
  perform(stop_node(4));
  perform(reassign(orders0, {4}));
  EXPECT_THAT(messages_of(find_blockers(broker)), Contains(HasSubstr("waits for node 4")));
  EXPECT_THAT([&] { perform(move_leader(orders0, 4)); }, IsRefused("node 4 is stopped"));
  perform(start_node(4));
  EXPECT_EQ(partition().leader, 4);
}

}  // namespace
}  // namespace mini_broker
