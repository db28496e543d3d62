// Group points and actions under KIP-848.
#include <gmock/gmock.h>

#include "mini_broker/core/faults/diagnosis.hpp"
#include "tests/unit/consumer_groups/peer.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;

TEST_F(ConsumerGroup, RebalanceTakesEverythingAndGivesItBack) {
  converge({&b, &a});
  const Partitions before = a.owned;
  script.perform(rebalance("g"));
  converge({&a});
  EXPECT_EQ(a.owned, Partitions{});
  b.beat();
  EXPECT_EQ(b.owned, Partitions{});
  converge({&a, &b});
  EXPECT_EQ(a.owned, before);
  EXPECT_TRUE(script.holds(has_members("g", 2)));
}

TEST_F(ConsumerGroup, ADictatedSwapWaitsForEachOwner) {
  converge({&a, &b});
  const Assignment swapped{{"a", orders({2, 3})}, {"b", orders({0})}};
  script.perform(assign("g", swapped));
  converge({&a});
  EXPECT_EQ(a.owned, Partitions{});
  converge({&a, &b});
  EXPECT_TRUE(script.holds(assigned("g", swapped)));
}

TEST_F(ConsumerGroup, APlayedMemberMayComeFirstAndStayLast) {
  script.perform(add_member("g", "ghost", {"orders"}));
  a.beat();
  EXPECT_TRUE(script.holds(assigned("g", {{"a", orders({0, 2})}, {"ghost", orders({1, 3})}})));
  a.leave();
  EXPECT_TRUE(script.holds(assigned("g", {{"ghost", orders({0, 1, 2, 3})}})));
  script.perform(rebalance("g"));
  EXPECT_TRUE(script.holds(assigned("g", {{"ghost", orders({0, 1, 2, 3})}})));
  const auto classic = script.join(b.from(), Script::join_request("g", {"orders"}));
  EXPECT_THAT(classic.reply.get().members, testing::SizeIs(2));
}

TEST_F(ConsumerGroup, ExpectMembersKeepsTheFirstFromTakingEverything) {
  script.perform(expect_members("g", 2));
  converge({&a});
  EXPECT_EQ(a.owned, Partitions{});
  EXPECT_EQ(describe_group().group_state, "Assigning");
  b.beat();
  a.beat();
  EXPECT_TRUE(script.holds(assigned("g", {{"a", orders({0, 2})}, {"b", orders({1, 3})}})));
}

TEST_F(ConsumerGroup, MemberJoiningHoldsTheJoin) {
  a.beat();
  script.when(member_joining("g", "b"), {hold("gate")});
  const auto join = b.send();
  converge({&a});
  EXPECT_TRUE(script.holds(has_members("g", 1)));
  script.perform(release("gate"));
  EXPECT_EQ(join.get().member_epoch, 3);
}

TEST_F(ConsumerGroup, RebalanceStartedAndMemberLeftHoldTheTarget) {
  for (const Point& point : {rebalance_started("g"), member_left("g", "b")}) {
    converge({&a, &b});
    script.when(point, {hold("gate")});
    b.leave();
    converge({&a});
    EXPECT_EQ(a.owned, orders({0, 1}));
    script.perform(release("gate"));
    a.beat();
    EXPECT_EQ(a.owned, orders({0, 1, 2, 3}));
  }
}

TEST_F(ConsumerGroup, AboutToAssignHoldsTheTargetAndLetsARuleDictateIt) {
  a.beat();
  const Assignment wanted{{"a", orders({3})}, {"b", orders({0, 1, 2})}};
  script.when(about_to_assign("g").member("b"), {hold("gate"), assign("g", wanted)});
  const auto join = b.send();
  converge({&a});
  EXPECT_FALSE(join.arrived());
  EXPECT_EQ(a.owned, orders({0, 1, 2, 3}));
  script.perform(release("gate"));
  b.hear(join.get());
  converge({&a, &b});
  EXPECT_TRUE(script.holds(assigned("g", wanted)));
}

TEST_F(ConsumerGroup, AHeartbeatThatFailsOrIsEvictedAtAboutToAssignAssignsNothing) {
  const Rule first = script.when(about_to_assign("g"), {fail("COORDINATOR_NOT_AVAILABLE")});
  EXPECT_EQ(a.beat(), ErrorCode::coordinator_not_available);
  EXPECT_TRUE(script.holds(fired(first)));
  EXPECT_EQ(describe_group().group_state, "Assigning");
  script.when(about_to_assign("g"), {evict_member()});
  EXPECT_EQ(a.beat(), ErrorCode::unknown_member_id);
  EXPECT_EQ(describe_group().group_state, "Empty");
}

TEST_F(ConsumerGroup, GroupStableHoldsTheReplyThatCompletesIt) {
  script.when(group_stable("g"), {hold("gate")});
  const auto join = a.send();
  EXPECT_FALSE(join.arrived());
  script.perform(release("gate"));
  a.hear(join.get());
  EXPECT_EQ(a.owned, orders({0, 1, 2, 3}));
}

TEST_F(ConsumerGroup, AdvanceTimesOutOnlyTheSilentMember) {
  converge({&a, &b});
  script.perform(silence("b"));
  EXPECT_THAT(messages_of(find_blockers(script.broker)),
              testing::Contains(testing::HasSubstr("45000ms")));
  script.perform(advance(44'999ms));
  EXPECT_TRUE(script.holds(has_members("g", 2)));
  script.perform(advance(1ms));
  a.beat();
  EXPECT_TRUE(script.holds(assigned("g", {{"a", orders({0, 1, 2, 3})}})));
}

TEST_F(ConsumerGroup, MembersKeepTheirEpochsWhenTheCoordinatorMoves) {
  script.call(a.from(), protocol::ApiVersionsRequest{"apache-kafka-java", "4.3.1"});
  a.beat();
  const auto parked = a.send();
  script.perform(move_coordinator("g", {}, "loading"));
  EXPECT_EQ(parked.error(), ErrorCode::not_coordinator);
  EXPECT_EQ(a.beat(), ErrorCode::coordinator_load_in_progress);
  script.perform(release("loading"));
  EXPECT_EQ(a.beat(), ErrorCode::none);
  EXPECT_EQ(a.epoch, 2);
}

TEST_F(ConsumerGroup, ACeilingStandsUntilTheOwnerHasRevokedAndRegained) {
  script.perform(append("orders", numbered(3)));
  script.when(about_to_commit("g", {"orders", 0}, Record{0}), {rebalance()});
  a.beat();
  EXPECT_EQ(a.commit({"orders", 0}, 1, a.epoch), ErrorCode::none);
  const auto readable = [&] {
    return Script::offsets_in(script.fetch({"a", 1}, {"orders", 0}, 0).get()).size();
  };
  a.beat();
  EXPECT_EQ(readable(), 1U);
  a.beat();
  EXPECT_EQ(readable(), 3U);
}

TEST(ConsumerGroupDebugging, TheLengthenedPollIntervalKeepsItsUsualLengthOnTheClusterClock) {
  Script script({.debug = true});
  script.create_topic("orders", 2);
  Peer a(script, "a");
  GroupHeartbeat join = a.request();
  join.rebalance_timeout_ms = static_cast<int>(debug_poll_interval.lengthened.count());
  a.hear(script.call(a.from(), join));
  script.perform(rebalance("g"));
  a.beat();
  script.perform(advance(300s));
  EXPECT_EQ(a.beat(), ErrorCode::unknown_member_id);
}

TEST_F(ConsumerGroup, OffsetsOfAnEmptyGroupExpireByTheAgeOfTheirCommit) {
  converge({&a});
  ASSERT_EQ(a.commit({"orders", 0}, 1, a.epoch), ErrorCode::none);
  script.perform(advance(24h * 6));
  ASSERT_EQ(a.commit({"orders", 1}, 1, a.epoch), ErrorCode::none);
  script.perform(advance(24h * 2));
  const Offsets& offsets = script.broker.groups.require("g").offsets;
  EXPECT_EQ(offsets.all().size(), 2);
  a.leave();
  script.perform(advance(1h));
  EXPECT_THAT(offsets.all(), testing::ElementsAre(testing::Key(TopicPartition{"orders", 1})));
}

TEST_F(ConsumerGroup, TheTimeToRevokeStartsAnewOnceANewCoordinatorHasLoaded) {
  converge({&a});
  b.beat();
  a.beat();
  Group& group = script.broker.groups.require("g");
  const Millis time_to_revoke = group.require_member("a").rebalance_timeout;
  script.perform(move_coordinator("g", {}, "loading"));
  script.perform(advance(2 * time_to_revoke));
  script.perform(release("loading"));
  script.perform(advance(time_to_revoke - 1ms));
  EXPECT_TRUE(group.has_client("a"));
  script.perform(advance(1ms));
  EXPECT_FALSE(group.has_client("a"));
}

TEST_F(ConsumerGroup, TheCeilingBindsAnEvictedOwnerUntilItHasRejoined) {
  const TopicPartition first{"orders", 0};
  script.perform(append("orders", numbered(4), 0));
  converge({&a, &b});
  script.when(about_to_commit("g", first, Record{1}), {evict_member()});
  ASSERT_EQ(a.commit(first, 2, a.epoch), ErrorCode::unknown_member_id);
  converge({&b});
  EXPECT_THAT(Script::offsets_in(script.fetch({"b"}, first, 0).get()), testing::SizeIs(4));
  EXPECT_THAT(Script::offsets_in(script.fetch({"a"}, first, 0).get()), testing::SizeIs(2));
  a.start_over();
  converge({&a, &b});
  EXPECT_THAT(Script::offsets_in(script.fetch({"a"}, first, 0).get()), testing::SizeIs(4));
}

}  // namespace
}  // namespace mini_broker
