// Groups whose members speak both protocols.
#include <gmock/gmock.h>

#include "protocol/consumer_protocol.hpp"
#include "tests/unit/consumer_groups/peer.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;

// Classic member "old" has all of "orders" in generation 1.
class MixedGroup : public ConsumerGroup {
 public:
  using ConsumerGroup::ConsumerGroup;

  ErrorCode old_beats() {
    return script.send(from, protocol::HeartbeatRequest{"g", generation, id}).error();
  }

  // As a cooperative member, which reports what it owns. Returns what it is then assigned.
  Partitions old_rejoins(const Partitions& owned) {
    auto request = Script::join_request("g", {"orders"}, "range", owned);
    request.member_id = id;
    const auto joined = script.join(from, request);
    generation = joined.reply.get().generation_id;
    return protocol::read_assignment(script.sync(from, "g", joined).get().assignment)
        .value()
        .partitions;
  }

  std::string id = script.stable_group("g", {{"old", orders({0, 1, 2, 3})}}).at("old");
  From from = script.coordinator("old", "g");
  int generation = 1;
};

TEST_F(MixedGroup, AClassicMemberHandsOverByRejoining) {
  converge({&a});
  EXPECT_EQ(a.owned, Partitions{});
  EXPECT_EQ(describe_group().members.at(1).member_type, 0);
  EXPECT_EQ(old_beats(), ErrorCode::rebalance_in_progress);
  EXPECT_EQ(old_rejoins(orders({0, 1, 2, 3})), orders({0, 1}));
  converge({&a});
  EXPECT_EQ(a.owned, Partitions{});
  EXPECT_EQ(old_beats(), ErrorCode::rebalance_in_progress);
  EXPECT_EQ(old_rejoins(orders({0, 1})), orders({0, 1}));
  a.beat();
  EXPECT_TRUE(script.holds(assigned("g", {{"old", orders({0, 1})}, {"a", orders({2, 3})}})));
  EXPECT_EQ(old_beats(), ErrorCode::none);

  Peer committer(script, "old");
  committer.id = id;
  EXPECT_EQ(committer.commit({"orders", 0}, 1, generation, 8), ErrorCode::none);
  EXPECT_EQ(committer.commit({"orders", 2}, 1, generation - 1, 8), ErrorCode::illegal_generation);
}

TEST_F(MixedGroup, TheGroupIsClassicAgainWhenItsLastNewMemberLeaves) {
  a.beat();
  old_rejoins({});
  a.leave();
  EXPECT_EQ(describe_group().error_code, ErrorCode::group_id_not_found);
  EXPECT_EQ(old_beats(), ErrorCode::rebalance_in_progress);
  auto request = Script::join_request("g", {"orders"});
  request.member_id = id;
  EXPECT_EQ(script.call(from, request).leader, id);
}

TEST_F(MixedGroup, AClassicMemberThatDoesNotRejoinIsRemoved) {
  a.beat();
  EXPECT_EQ(old_beats(), ErrorCode::rebalance_in_progress);
  script.perform(advance(60s));
  EXPECT_EQ(old_beats(), ErrorCode::unknown_member_id);
  a.beat();
  EXPECT_EQ(a.owned, orders({0, 1, 2, 3}));
}

TEST_F(MixedGroup, AJoinThatIsWaitingIsToldToTryAgain) {
  const auto waiting = script.join(b.from(), Script::join_request("g", {"orders"}));
  a.beat();
  EXPECT_EQ(waiting.reply.error(), ErrorCode::rebalance_in_progress);
}

TEST_F(MixedGroup, AClassicNewcomerNeedsAnAssignorInCommonAndAValidSubscription) {
  a.beat();
  EXPECT_EQ(script.send(b.from(), Script::join_request("g", {"orders"}, "other")).error(),
            ErrorCode::inconsistent_group_protocol);
  auto request = Script::join_request("g", {"orders"});
  EXPECT_EQ(script.join(b.from(), request).reply.get().generation_id, 3);
  request.protocols.front().metadata = protocol::Bytes("x");
  EXPECT_EQ(script.send(b.from(), request).error(), ErrorCode::inconsistent_group_protocol);
}

TEST_F(MixedGroup, AStaticMemberRestartsUnderTheOtherProtocol) {
  a.beat();
  auto request = Script::join_request("g", {"orders"});
  request.group_instance_id = b.instance_id = "pod-b";
  const auto joined = script.call(b.from(), request);
  EXPECT_EQ(b.beat(), ErrorCode::none);
  EXPECT_EQ(b.epoch, joined.generation_id);
  EXPECT_THAT(describe_group().members, testing::SizeIs(3));
}

TEST_F(ConsumerGroup, AClassicGroupWhoseAssignorKeepsUserDataIsNotConverted) {
  const auto joined = script.join(b.from(), Script::join_request("g", {"orders"}));
  const auto assignment = protocol::write_assignment({.user_data = protocol::Bytes("state")});
  script.call(b.from(), protocol::SyncGroupRequest{.group_id = "g",
                                                   .generation_id = 1,
                                                   .member_id = joined.id,
                                                   .protocol_type = "consumer",
                                                   .protocol_name = "range",
                                                   .assignments = {{joined.id, assignment}}});
  EXPECT_EQ(a.beat(), ErrorCode::group_id_not_found);
}

TEST(MigrationPolicy, DisabledKeepsTheProtocolsApart) {
  Script script({.config = {{"group.consumer.migration.policy", "disabled"}}});
  Peer a(script, "a");
  a.beat();
  EXPECT_EQ(script.send({"old"}, Script::join_request("g", {"orders"})).error(),
            ErrorCode::inconsistent_group_protocol);
  a.leave();
  script.stable_group("g", {{"old", {}}});
  EXPECT_EQ(a.beat(), ErrorCode::group_id_not_found);
}

}  // namespace
}  // namespace mini_broker
