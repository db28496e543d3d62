// What a new group coordinator knows, and when its timers run.
#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

class CoordinatorChange : public GroupScript {
 protected:
  CoordinatorChange() : GroupScript({.brokers = 3}) {}
  void TearDown() override { EXPECT_THAT(broker.failures(), IsEmpty()); }

  const Assignment first{{"c1", {{"orders", {0}}}}, {"c2", {{"orders", {1}}}}};
};

TEST_F(CoordinatorChange, AGenerationThatWasNeverSyncedIsForgotten) {
  settle_two();
  const Joined newcomer = rejoin("c3");
  rejoin("c1");
  rejoin("c2");
  const auto waiting = sync(coordinator("c3", "g"), "g", newcomer);
  perform(move_coordinator("g"));
  EXPECT_EQ(waiting.error(), ErrorCode::not_coordinator);
  EXPECT_EQ(heartbeat("c1", 2).error(), ErrorCode::illegal_generation);
  EXPECT_EQ(heartbeat("c1", 1).error(), ErrorCode::none);
  EXPECT_EQ(heartbeat("c3", 2).error(), ErrorCode::unknown_member_id);
  EXPECT_EQ(group().assignment(), first);
  EXPECT_FALSE(holds(group_stable("g"))) << "its members hold another generation";
}

TEST_F(CoordinatorChange, AFirstGenerationThatWasNeverSyncedLeavesAnEmptyGroup) {
  rejoin("c1");
  perform(stop_node(group().coordinator));
  EXPECT_EQ(group().state(), GroupState::empty);
  EXPECT_EQ(group().generation, 0);
}

TEST_F(CoordinatorChange, AMemberThatLeftDuringTheRebalanceIsBackUntilItsSessionEnds) {
  settle_two();
  perform(evict_member("g", "c2"));
  perform(move_coordinator("g"));
  EXPECT_EQ(group().assignment(), first);
  EXPECT_EQ(heartbeat("c1", 1).error(), ErrorCode::none);
  perform(advance(50s));
  EXPECT_EQ(heartbeat("c1", 1).error(), ErrorCode::rebalance_in_progress);
  EXPECT_FALSE(group().has_client("c2"));
}

TEST_F(CoordinatorChange, WhatTheTestAskedForIsAskedOfTheNewCoordinatorToo) {
  settle_two();
  for (const Action& action : {rebalance("g"), add_member("g", "p"), remove_member("g", "p")}) {
    const int generation = group().generation;
    perform(action);
    perform(move_coordinator("g"));
    EXPECT_EQ(heartbeat("c1", generation).error(), ErrorCode::rebalance_in_progress);
    const Joined leader = rejoin("c1");
    rejoin("c2");
    sync(coordinator("c1", "g"), "g", leader);
    EXPECT_EQ(group().state(), GroupState::stable) << to_string(action);
  }
}

TEST_F(CoordinatorChange, SessionsStartAnewOnceItHasLoaded) {
  settle_two();
  const Millis session = group().require_member("c2").session_timeout;
  perform(crash("c2"));
  perform(move_coordinator("g", {}, "loading"));
  perform(advance(10 * session));
  perform(release("loading"));
  perform(advance(session - 1ms));
  EXPECT_TRUE(group().has_client("c2"));
  perform(advance(1ms));
  EXPECT_FALSE(group().has_client("c2"));
}

TEST_F(CoordinatorChange, NothingExpiresWhileEveryNodeIsStopped) {
  settle_two();
  perform(commit("idle", orders0, Offset{0}));
  for (const int node : {1, 2, 3}) perform(stop_node(node));
  perform(advance(24h * 8));
  EXPECT_EQ(group().assignment(), first);
  EXPECT_NE(broker.groups.require("idle").offsets.find(orders0), nullptr);
}

TEST_F(CoordinatorChange, TheCeilingLiftsThoughTheGenerationIsTheSameAgain) {
  perform(append("orders", numbered(3), 0));
  settle_two();
  when(committed("g", orders0, Record{0}), {evict_member("g", "c2"), move_coordinator("g")});
  commit_as("c1", 1, 1);
  EXPECT_THAT(offsets_in(fetch({"c1"}, orders0, 0).get()), ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace mini_broker
