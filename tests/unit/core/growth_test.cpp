// What a cluster keeps, and how much it visits, as topics, groups and clients come and go.
#include <set>

#include "mini_broker/runtime/net/own_addresses.hpp"
#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

using Growth = GroupScript;

TEST(LongRunning, AGroupGoesOnceItsOffsetsHaveGone) {
  Script cluster({.clock = ClockMode::real});
  for (const char* name : {"kept", "gone"}) {
    cluster.create_topic(name);
    cluster.perform(commit(name, {name, 0}, Offset{0}));
  }
  cluster.perform(delete_topic("gone"));
  cluster.wait(15min);
  EXPECT_NE(cluster.broker.groups.find("kept"), nullptr);
  EXPECT_EQ(cluster.broker.groups.find("gone"), nullptr);
}

TEST_F(Growth, DeletedGroupsAreForgottenUnlessTheyAreBackOrSetUp) {
  perform(expect_members("set-up", 2));
  for (const char* id : {"set-up", "back"}) {
    perform(commit(id, orders0, Offset{0}));
    broker.groups.erase(id);
  }
  perform(commit("back", orders0, Offset{0}));
  for (std::size_t i = 0; i < Groups::deleted_kept + 100; ++i) {
    perform(commit(std::to_string(i), orders0, Offset{0}));
    broker.groups.erase(std::to_string(i));
  }
  EXPECT_EQ(broker.groups.all().size(), Groups::deleted_kept + 2);
  EXPECT_EQ(broker.groups.all().at("set-up").expected_members, 2U);
  EXPECT_THAT(broker.groups.topic_users.of("orders"), ElementsAre("back"));
}

TEST_F(Growth, ANameThatWasForgottenGetsNoFormerId) {
  Groups& groups = broker.groups;
  groups.count_join("c");
  for (std::size_t i = 1; i < Groups::names_kept; ++i)
    ASSERT_EQ(groups.count_join(std::to_string(i)), 1U);
  EXPECT_EQ(groups.count_join("c"), 2U);
  EXPECT_EQ(groups.count_join("one too many"), 3U);
  EXPECT_EQ(groups.count_join("c"), 3U);
  EXPECT_EQ(groups.count_join("1"), 3U);
}

TEST_F(Growth, AChangeToATopicConcernsOnlyItsOwnGroups) {
  const TopicUsers& users = broker.groups.topic_users;
  create_topic("other");
  perform(commit("committer", {"other", 0}, Offset{0}));
  perform(add_member("subscriber", "m", {"other"}));
  perform(commit("g", orders0, Offset{0}));
  EXPECT_THAT(users.of("other"), ElementsAre("committer", "subscriber"));

  perform(delete_topic("other"));
  EXPECT_TRUE(broker.groups.require("committer").offsets.empty());
  EXPECT_THAT(users.of("other"), ElementsAre("subscriber"));
  perform(evict_member("subscriber", "m"));
  EXPECT_EQ(users.size(), 1U);
}

TEST_F(Growth, AFetchConcernsOnlyTheGroupsThatAssignItsClientTheTopic) {
  const Assignees& assignees = broker.groups.assignees;
  settle_two();
  EXPECT_THAT(assignees.groups_of("c1", "orders"), ElementsAre("g"));
  EXPECT_THAT(assignees.groups_of("c1", "other"), IsEmpty());
  EXPECT_THAT(assignees.groups_of("c3", "orders"), IsEmpty());
  for (const char* client : {"c1", "c2"}) perform(evict_member("g", client));
  EXPECT_TRUE(assignees.empty());
}

TEST_F(Growth, AGroupCountsAsCompletingOnlyUntilItsLeaderSyncs) {
  const Joined leader = rejoin("c1");
  EXPECT_THAT(broker.groups.completing(), ElementsAre("g"));
  sync(coordinator("c1", "g"), "g", leader);
  EXPECT_THAT(broker.groups.completing(), IsEmpty());
}

TEST_F(Growth, AMemberThatMovesOnLeavesNoDeletedTopicsBehind) {
  perform(add_member("g", "m", {"orders"}));
  Member& member = group().require_member("m");
  for (const char* name : {"gone1", "gone2"}) group().set_topics(member, {name});
  EXPECT_THAT(group().recent_topics(), ElementsAre("gone2", "orders"));
}

TEST_F(Growth, AWaitForDrainedGoesOnWhereItStoppedAndThenLooksBack) {
  create_topic("refunds");
  const TopicPartition orders1{"orders", 1};
  const TopicPartition refunds0{"refunds", 0};
  const auto add_record = [&](const TopicPartition& to) {
    perform(append(to.topic, {Message{.value = "v", .partition = to.partition}}));
  };
  for (const TopicPartition& partition : {orders0, orders1, refunds0}) add_record(partition);
  perform(commit("g", refunds0, Offset{0}));
  perform(commit("g", orders0, Offset{1}));
  Watch watch(drained("g"));
  const auto why_not = [&] { return watch.check(broker).value_or("drained"); };
  EXPECT_THAT(why_not(), HasSubstr("orders/1"));
  add_record(orders0);
  EXPECT_THAT(why_not(), HasSubstr("orders/1"));
  perform(commit("g", orders1, Offset{1}));
  EXPECT_THAT(why_not(), HasSubstr("refunds/0"));
  perform(commit("g", refunds0, Offset{1}));
  EXPECT_THAT(why_not(), HasSubstr("orders/0"));
  perform(commit("g", orders0, Offset{2}));
  EXPECT_EQ(why_not(), "drained");
}

TEST(LongRunning, OnlyTheAddressOfAClientThatHasGoneIsUnused) {
  OwnAddresses addresses;
  std::set<std::string> needed{"member"};
  const auto take = [&](Micros now) {
    return addresses.take_unused(now, [&](const std::string& of) { return needed.contains(of); });
  };
  for (const char* client : {"awaited", "connected", "first", "member", "second"})
    addresses.handed_out(client, 0s);
  std::uint64_t connection = 0;
  for (const char* client : {"member", "second", "first", "connected", "connected"})
    addresses.connected(client, ++connection);
  addresses.disconnected(1, 1s);
  addresses.disconnected(3, 2s);
  addresses.disconnected(2, 3s);
  addresses.disconnected(4, 3s);

  EXPECT_EQ(take(4s), "first");
  EXPECT_EQ(take(4s), "second");
  EXPECT_EQ(take(4s), std::nullopt);
  EXPECT_EQ(take(OwnAddresses::time_to_connect), "awaited");
  needed.clear();
  EXPECT_EQ(take(24h), "member");
  EXPECT_EQ(take(24h), std::nullopt);
}

}  // namespace
}  // namespace mini_broker
