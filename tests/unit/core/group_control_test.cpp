#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

using GroupControl = GroupScript;

TEST_F(GroupControl, AssignRebalancesAndOverridesTheLeader) {
  settle_two();
  perform(assign("g", {{"c1", {}}, {"c2", {{"orders", {1, 0}}}}}));
  const Joined leader = rejoin("c1");
  const Joined follower = rejoin("c2");
  EXPECT_THAT(partitions_in(sync({"c1"}, "g", leader, {{leader.id, {{"orders", {0, 1}}}}})),
              IsEmpty());
  EXPECT_FALSE(holds(group_stable("g"))) << "until c2 has heard";
  EXPECT_EQ(partitions_in(sync({"c2"}, "g", follower)), (Partitions{{"orders", {0, 1}}}));
  EXPECT_TRUE(holds(assigned("g", {{"c1", {}}, {"c2", {{"orders", {0, 1}}}}})));
}

TEST_F(GroupControl, CooperativeDictationWithholdsWhatAnotherStillOwns) {
  perform(assign("g", {{"c1", {}}, {"c2", {{"orders", {0, 1}}}}}));
  perform(expect_members("g", 2));
  const Joined leader = rejoin("c1", "cooperative-sticky", {{"orders", {0}}});
  const Joined follower = rejoin("c2", "cooperative-sticky");
  sync({"c1"}, "g", leader);
  EXPECT_EQ(partitions_in(sync({"c2"}, "g", follower)), (Partitions{{"orders", {1}}}));

  const Joined revoked = rejoin("c1", "cooperative-sticky");
  const Joined again = rejoin("c2", "cooperative-sticky", {{"orders", {1}}});
  sync({"c1"}, "g", revoked);
  EXPECT_EQ(partitions_in(sync({"c2"}, "g", again)), (Partitions{{"orders", {0, 1}}}));
}

TEST_F(GroupControl, PlayedMemberNeverLeadsARealOne) {
  perform(add_member("g", "a-ghost", {"orders"}));
  EXPECT_TRUE(holds(assigned("g", {{"a-ghost", {{"orders", {0, 1}}}}})));
  const Joined real = rejoin("c1");
  EXPECT_EQ(real.reply.get().leader, real.id);
  EXPECT_THAT(protocol::read_subscription(real.reply.get().members.at(0).metadata)->topics,
              ElementsAre("orders"));
}

TEST_F(GroupControl, GatesHoldAGroupInEachPhase) {
  when(member_joining("g"), {hold("joining")});
  when(rebalance_started("g"), {hold("started")});
  when(about_to_assign("g"), {hold("assigning")});
  when(group_stable("g"), {hold("stable")});
  const Joined member = rejoin("c1");
  EXPECT_EQ(group().state(), GroupState::empty);
  perform(release("joining"));
  EXPECT_EQ(group().state(), GroupState::preparing);
  perform(release("started"));
  const auto synced = sync({"c1"}, "g", member);
  EXPECT_EQ(group().state(), GroupState::completing);
  perform(release("assigning"));
  EXPECT_EQ(group().state(), GroupState::stable);
  EXPECT_FALSE(synced.arrived());
  perform(release("stable"));
  EXPECT_EQ(synced.error(), ErrorCode::none);
}

TEST_F(GroupControl, SilencedZombieCommitsLate) {
  settle_two();
  when(about_to_commit("g"), {silence()});
  const auto late = commit_as("c1", 1, 5);
  perform(advance(10s));
  EXPECT_FALSE(late.arrived());
  perform(restore("c1"));
  EXPECT_EQ(late.error(), ErrorCode::unknown_member_id);
}

TEST_F(GroupControl, NothingThatACrashedClientSendsIsApplied) {
  settle_two();
  when(about_to_commit("g"), {crash()});
  commit_as("c1", 1, 5);
  const auto retry = commit_as("c1", 1, 5);
  broker.clients.begin_shutdown(false);
  wait(19ms);
  EXPECT_FALSE(retry.arrived());
  wait(1ms);
  EXPECT_EQ(retry.error(), ErrorCode::unknown_member_id);
  send({"c1"}, protocol::LeaveGroupRequest{"g", ids["c1"]}, 1);
  broker.clients.end_shutdown(false);
  commit_as("c1", 1, 6);
  perform(restore("c1"));
  EXPECT_EQ(committed_offset(), -1);
  EXPECT_EQ(group().members().size(), 2);
}

TEST_F(GroupControl, LosesTheLatestCommits) {
  settle_two();
  for (const int offset : {2, 4, 6, 8}) commit_as("c1", 1, offset);
  perform(lose_commits("g"));
  EXPECT_EQ(committed_offset(), 6);
  perform(lose_commits("g", orders0, Record{2}));
  EXPECT_EQ(committed_offset(), 2);
  EXPECT_THAT([&] { perform(lose_commits("g", 2)); },
              IsRefused("1 commit requests to lose, not 2"));
  perform(lose_commits("g"));
  EXPECT_EQ(committed_offset(), -1);
}

TEST_F(GroupControl, ImpossibleActionsChangeNothing) {
  settle_two();
  EXPECT_THAT([&] { perform(evict_member("g", "c9")); }, IsRefused("its members are c1, c2"));
  EXPECT_THAT([&] { perform(evict_member("g")); }, IsRefused("\"member\" is needed"));
  EXPECT_THAT([&] { perform(rebalance("h")); }, IsRefused("the groups are g"));
  EXPECT_THAT([&] { perform(remove_member("g", "c1")); }, IsRefused("evict_member"));
  EXPECT_THAT([&] { perform(silence("c9")); }, IsRefused("the clients are c1, c2"));
  EXPECT_THAT(
      [&] {
        perform(assign("g", {{"c1", {{"orders", {0}}}}, {"c2", {{"orders", {0}}}}}));
      },
      IsRefused("orders/0 twice, to c1 and to c2"));
  EXPECT_THAT(
      [&] {
        perform(assign("g", {{"c1", {{"orders", {2}}}}}));
      },
      IsRefused("partitions 0 to 1"));
  EXPECT_EQ(transcript(), "\n");
}

class SharedNames : public GroupScript {
 protected:
  // Two connections with one client.id.
  SharedNames() {
    perform(expect_members("g", 2));
    for (const ConnectionId id : {101U, 102U}) {
      broker.connections.opened({.connection = id, .node = 1});
      const auto frame = protocol::write_request(join_request("g", {"orders"}), 3, -1, "rdkafka");
      broker.connections.received(id, frame.slice(4, frame.size() - 4));
      settle();
    }
  }
};

TEST_F(SharedNames, AreNumberedInOrderOfJoining) {
  EXPECT_THAT([&] { perform(evict_member("g", "rdkafka")); }, IsRefused("ambiguous"));
  EXPECT_THAT([&] { perform(silence("rdkafka")); }, IsRefused("rdkafka#1, rdkafka#2"));
  perform(evict_member("g", "rdkafka#1"));
  EXPECT_EQ(group().members().begin()->second.connection, 102);
  EXPECT_TRUE(group().assignment().contains("rdkafka"));
}

class ThreeNodeGroup : public GroupScript {
 protected:
  ThreeNodeGroup() : GroupScript({.brokers = 3}) { settle_two(); }
};

TEST_F(ThreeNodeGroup, CoordinatorMovesThroughALoadingPhase) {
  const From old = coordinator("c1", "g");
  perform(move_coordinator("g", {}, "loading"));
  EXPECT_EQ(send(old, protocol::HeartbeatRequest{"g", 1, ids["c1"]}).error(),
            ErrorCode::not_coordinator);
  EXPECT_EQ(commit_as("c1", 1, 3).error(), ErrorCode::coordinator_load_in_progress);
  EXPECT_EQ(heartbeat("c1", 1).error(), ErrorCode::none);
  perform(release("loading"));
  EXPECT_EQ(commit_as("c1", 1, 3).error(), ErrorCode::none);
}

TEST_F(ThreeNodeGroup, TopologyChangesStartNoRebalance) {
  commit_as("c1", 1, 3);
  perform(reassign(orders0, {2, 3}));
  perform(rolling_restart());
  EXPECT_EQ(heartbeat("c1", 1).error(), ErrorCode::none);
  EXPECT_EQ(committed_offset(), 3);
}

TEST_F(ThreeNodeGroup, GuardFailsAtOnceWithTheDifference) {
  broker.guards.add({});
  commit_as("c1", 1, 3);
  perform(append("orders", numbered(1)));
  EXPECT_THAT(broker.failures(), IsEmpty());
  perform(reassign(orders0, {2}));
  ASSERT_EQ(broker.failures().size(), 1);
  EXPECT_THAT(broker.failures()[0].message, HasSubstr("orders/0 leader: 1 -> 2"));
}

}  // namespace
}  // namespace mini_broker
