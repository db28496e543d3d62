#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

using Classic = GroupScript;

TEST_F(Classic, FirstMemberLeadsAtOnce) {
  const Joined first = rejoin("c1");
  EXPECT_EQ(first.reply.get().leader, first.id);
  EXPECT_EQ(partitions_in(sync({"c1"}, "g", first, {{first.id, {{"orders", {0, 1}}}}})),
            (Partitions{{"orders", {0, 1}}}));
  EXPECT_EQ(transcript(), R"(
topic orders created (2 partitions)
g: c1 joined
g: rebalance started (c1 joined)
g: generation 1 is stable; c1: orders [0, 1]
)");
}

TEST_F(Classic, NegativePartitionReachesTheMemberButNotTheSnapshot) {
  const Joined first = rejoin("c1");
  const Partitions given{{"orders", {-1, 0}}, {"other", {-2}}};
  EXPECT_EQ(partitions_in(sync({"c1"}, "g", first, {{first.id, given}})), given);
  EXPECT_EQ(broker.snapshot().groups.at("g").members, (Assignment{{"c1", {{"orders", {0}}}}}));
}

TEST_F(Classic, RebalanceEndsWhenTheLastKnownMemberRejoins) {
  settle_two();
  const Joined third = rejoin("c3");
  EXPECT_EQ(heartbeat("c1", 1).error(), ErrorCode::rebalance_in_progress);
  const Joined leader = rejoin("c1");
  EXPECT_FALSE(third.reply.arrived());
  rejoin("c2");
  EXPECT_EQ(third.reply.get().generation_id, 2);
  EXPECT_THAT(third.reply.get().members, IsEmpty());
  EXPECT_EQ(leader.reply.get().members.size(), 3);
}

TEST_F(Classic, CommitsAreCheckedAsKafkaChecksThem) {
  settle_two();
  EXPECT_EQ(commit_as("c1", 0, 1).error(), ErrorCode::illegal_generation);
  EXPECT_EQ(commit_as("nobody", -1, 1).error(), ErrorCode::unknown_member_id);
  perform(rebalance("g"));
  EXPECT_EQ(commit_as("c1", 1, 2).error(), ErrorCode::none) << "while joins are awaited";
  rejoin("c1");
  rejoin("c2");
  EXPECT_EQ(commit_as("c1", 2, 3).error(), ErrorCode::rebalance_in_progress)
      << "while the sync is awaited";
  EXPECT_EQ(committed_offset(), 2);
}

TEST_F(Classic, AdvanceTimesOutOnlyMembersThatAreGone) {
  settle_two();
  perform(advance(1h));
  EXPECT_TRUE(holds(has_members("g", 2)));
  perform(silence("c2"));
  perform(advance(9999ms));
  EXPECT_EQ(heartbeat("c1", 1).error(), ErrorCode::none);
  EXPECT_THAT(messages_of(find_blockers(broker)),
              Contains(HasSubstr("session timeout ends that: advance(1ms)")));
  transcript();
  perform(advance(1ms));
  EXPECT_EQ(transcript(), R"(
>> advance(ms 1)
g: c2 is out (session timed out)
g: rebalance started (c2: session timed out)
)");
}

TEST_F(Classic, MemberThatHangsUpOrComesBackUnderANewIdTimesOut) {
  settle_two();
  hang_up({"c2"});
  ids.erase("c1");
  const Joined reborn = rejoin("c1");
  perform(advance(10s));
  EXPECT_EQ(reborn.reply.get().members.size(), 1);
}

TEST_F(Classic, RebalanceTimeoutSparesNobody) {
  settle_two();
  const Joined leader = rejoin("c1");
  perform(advance(59999ms));
  EXPECT_FALSE(leader.reply.arrived());
  perform(advance(1ms));
  EXPECT_EQ(leader.reply.get().members.size(), 1);
  EXPECT_EQ(heartbeat("c2", 1).error(), ErrorCode::unknown_member_id);
}

TEST_F(Classic, RealClockTimesOutAConnectedMemberThatSaysNothing) {
  Script real({.clock = ClockMode::real});
  real.stable_group("g", {{"c1", {}}});
  real.wait(9999ms);
  EXPECT_TRUE(real.holds(has_members("g", 1)));
  real.wait(1ms);
  EXPECT_TRUE(real.holds(has_members("g", 0)));
}

TEST_F(Classic, StaticMemberComesBackWithoutARebalanceAndFencesItsPredecessor) {
  auto request = join_request("g", {"orders"});
  request.group_instance_id = "pod-0";
  const Joined old = join({"old"}, request);
  sync({"old"}, "g", old, {{old.id, {{"orders", {1}}}}});

  const Joined fresh = join({"new"}, request);
  EXPECT_TRUE(fresh.reply.get().skip_assignment);
  EXPECT_EQ(fresh.reply.get().generation_id, 1);
  EXPECT_EQ(partitions_in(sync({"new"}, "g", fresh)), (Partitions{{"orders", {1}}}));
  EXPECT_EQ(send({"old"}, protocol::HeartbeatRequest{"g", 1, old.id, "pod-0"}).error(),
            ErrorCode::fenced_instance_id);
}

TEST_F(Classic, RefusesAJoinThatDoesNotFit) {
  settle_two();
  EXPECT_EQ(send({"c3"}, join_request("g", {"orders"}, "roundrobin")).error(),
            ErrorCode::inconsistent_group_protocol);
  EXPECT_EQ(send({"c3"}, join_request("", {"orders"})).error(), ErrorCode::invalid_group_id);
  auto hasty = join_request("g", {"orders"});
  hasty.session_timeout_ms = 5999;
  EXPECT_EQ(send({"c3"}, hasty).error(), ErrorCode::invalid_session_timeout);
  EXPECT_TRUE(holds(has_members("g", 2)));
}

TEST_F(Classic, ClientThatHangsUpOnItsNewIdBlocksNobody) {
  settle_two();
  call({"c3"}, join_request("g", {"orders"}));
  const Joined leader = rejoin("c1");
  rejoin("c2");
  EXPECT_FALSE(leader.reply.arrived());
  hang_up({"c3"});
  EXPECT_TRUE(leader.reply.arrived());
}

TEST_F(Classic, ParksHeartbeatsOnlyForClientsKnownToBearIt) {
  settle_two();
  call({"c1"}, protocol::ApiVersionsRequest{"librdkafka", "2.0.2"});
  EXPECT_TRUE(heartbeat("c2", 1).arrived());

  const auto until_a_third = heartbeat("c1", 1);
  wait(3332ms);
  EXPECT_FALSE(until_a_third.arrived());
  wait(1ms);
  EXPECT_EQ(until_a_third.error(), ErrorCode::none);

  const auto until_a_request = heartbeat("c1", 1);
  EXPECT_TRUE(commit_as("c1", 1, 1).arrived());
  EXPECT_EQ(until_a_request.error(), ErrorCode::none);

  const auto until_a_rebalance = heartbeat("c1", 1);
  wait(2ms);
  perform(evict_member("g", "c2"));
  EXPECT_EQ(until_a_rebalance.error(), ErrorCode::rebalance_in_progress);
}

TEST_F(Classic, WakesLibrdkafkaOnlyOnceItsNextHeartbeatIsDue) {
  settle_two();
  call({"c1"}, protocol::ApiVersionsRequest{"librdkafka", "2.0.2"});
  const protocol::OffsetFetchRequest offsets{.groups = {{"g"}}};
  const auto before_offsets = heartbeat("c1", 1);
  const auto too_soon = send({"c1"}, offsets);
  EXPECT_EQ(before_offsets.error(), ErrorCode::none);
  wait(1ms);
  EXPECT_FALSE(too_soon.arrived());
  wait(1ms);
  EXPECT_TRUE(too_soon.arrived());
  EXPECT_TRUE(send({"c1"}, offsets).arrived());

  const auto before_a_rebalance = heartbeat("c1", 1);
  perform(evict_member("g", "c2"));
  EXPECT_FALSE(before_a_rebalance.arrived());
  wait(2ms);
  EXPECT_EQ(before_a_rebalance.error(), ErrorCode::rebalance_in_progress);
}

TEST_F(Classic, ParksNoHeartbeatOfAJavaMemberThatClosesWithoutLeaving) {
  const auto is_parked = [&](const std::string& group, const std::string& assignor,
                             const std::optional<std::string>& instance) {
    const From from = coordinator(group, group);
    call(from, protocol::ApiVersionsRequest{"apache-kafka-java", "4.3.1"});
    auto request = join_request(group, {"orders"}, assignor);
    request.group_instance_id = instance;
    const Joined member = join(from, request);
    EXPECT_EQ(sync(from, group, member).error(), ErrorCode::none);
    return !send(from, protocol::HeartbeatRequest{group, 1, member.id, instance}).arrived();
  };
  EXPECT_TRUE(is_parked("plain", "range", {}));
  EXPECT_FALSE(is_parked("static", "range", "instance-1"));
  EXPECT_FALSE(is_parked("streams", "stream", {}));
}

class ClassicOnTwoNodes : public GroupScript {
 protected:
  ClassicOnTwoNodes() : GroupScript({.brokers = 2}) {}
};

TEST_F(ClassicOnTwoNodes, ACooperativeLibrdkafkaLeaderHearsNoOtherMetadataWhileItAssigns) {
  const From refreshing{"c1", 3 - coordinator("c1", "g").node};
  for (const From& from : {coordinator("c1", "g"), refreshing}) {
    call(from, protocol::ApiVersionsRequest{"librdkafka", "2.0.2"});
  }
  rejoin("c1", "cooperative-sticky");
  EXPECT_TRUE(send(coordinator("c1", "g"), protocol::MetadataRequest{}).arrived());

  const auto until_the_limit = send(refreshing, protocol::MetadataRequest{});
  const auto behind_it = send(refreshing, protocol::ApiVersionsRequest{"librdkafka", "2.0.2"});
  wait(99ms);
  EXPECT_FALSE(until_the_limit.arrived());
  wait(1ms);
  EXPECT_TRUE(behind_it.arrived());

  const auto until_assigned = send(refreshing, protocol::MetadataRequest{});
  EXPECT_FALSE(until_assigned.arrived());
  call(coordinator("c1", "g"), protocol::SyncGroupRequest{"g", 1, ids["c1"]}, 3);
  EXPECT_TRUE(until_assigned.arrived());
}

TEST_F(Classic, MemberIdsFollowFromTheSeedAndTheNameAlone) {
  Script other;
  const auto reversed = other.stable_group("g", {{"a", {}}, {"c2", {}}});
  settle_two();
  EXPECT_EQ(ids["c2"], reversed.at("c2"));
  EXPECT_NE(Script({.seed = 2}).stable_group("g", {{"c2", {}}}).at("c2"), ids["c2"]);
}

TEST_F(Classic, OffsetsOfAnEmptyGroupExpireAfterSevenDays) {
  settle_two();
  commit_as("c1", 1, 5);
  perform(advance(24h * 30));
  EXPECT_EQ(committed_offset(), 5) << "while its topic is subscribed";
  perform(evict_member("g", "c1"));
  perform(evict_member("g", "c2"));
  perform(advance(24h * 7 - 1ms));
  EXPECT_EQ(committed_offset(), 5);
  perform(advance(1ms));
  EXPECT_EQ(broker.groups.find("g"), nullptr) << "the group goes with its last offset";
}

}  // namespace
}  // namespace mini_broker
