// What a KIP-848 group answers when no rule interferes.
#include <gmock/gmock.h>

#include <functional>

#include <mini_broker/report.hpp>

#include "mini_broker/core/faults/diagnosis.hpp"
#include "tests/unit/consumer_groups/peer.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;

TEST_F(ConsumerGroup, APartitionMovesOnlyOnceItsOwnerHasGivenItUp) {
  a.beat();
  EXPECT_EQ(a.epoch, 2);
  EXPECT_EQ(a.owned, orders({0, 1, 2, 3}));
  b.beat();
  EXPECT_EQ(b.epoch, 3);
  EXPECT_EQ(b.owned, Partitions{});
  a.beat();
  EXPECT_EQ(a.epoch, 2);
  EXPECT_EQ(a.owned, orders({0, 1}));
  b.beat();
  EXPECT_EQ(b.owned, Partitions{});
  a.beat();
  EXPECT_EQ(a.epoch, 3);
  EXPECT_EQ(describe_group().group_state, "Reconciling");
  b.beat();
  EXPECT_TRUE(script.holds(assigned("g", {{"a", orders({0, 1})}, {"b", orders({2, 3})}})));
}

TEST_F(ConsumerGroup, TheAssignmentIsSentOnlyWhenItChangesOrEverythingIsRepeated) {
  a.beat();
  GroupHeartbeat request = a.request();
  EXPECT_FALSE(script.call(a.from(), request).assignment);
  request.rebalance_timeout_ms = 60'000;
  EXPECT_TRUE(script.call(a.from(), request).assignment);
}

TEST_F(ConsumerGroup, MalformedHeartbeatsAreRefusedAndMakeNoGroup) {
  using enum ErrorCode;
  const std::pair<std::function<void(GroupHeartbeat&)>, ErrorCode> cases[] = {
      {[](auto& request) { request.group_id = " "; }, invalid_request},
      {[](auto& request) { request.member_id = ""; }, invalid_request},
      {[](auto& request) { request.instance_id = ""; }, invalid_request},
      {[](auto& request) { request.rack_id = ""; }, invalid_request},
      {[](auto& request) { request.member_epoch = -3; }, invalid_request},
      {[](auto& request) { request.member_epoch = -2; }, invalid_request},
      {[](auto& request) { request.rebalance_timeout_ms = -1; }, invalid_request},
      {[](auto& request) { request.topic_partitions.reset(); }, invalid_request},
      {[](auto& request) { request.topic_partitions->emplace_back(); }, invalid_request},
      {[](auto& request) { request.subscribed_topic_names.reset(); }, invalid_request},
      {[](auto& request) { request.server_assignor = "sticky"; }, unsupported_assignor},
      {[](auto& request) { request.subscribed_topic_regex = "(a"; }, invalid_regular_expression},
      {[](auto& request) { request.subscribed_topic_regex = "(a{999}){999}"; },
       invalid_regular_expression},
      {[](auto& request) { request.member_epoch = 1; }, group_id_not_found},
      {[](auto& request) { request.member_epoch = -1; }, group_id_not_found},
  };
  for (const auto& [spoil, error] : cases) {
    GroupHeartbeat request = a.request();
    spoil(request);
    const auto reply = script.call(a.from(), request);
    EXPECT_EQ(reply.error_code, error) << protocol::to_json(request, 1);
    EXPECT_TRUE(reply.error_message);
  }
  EXPECT_EQ(script.send({"a", 3 - a.from().node}, a.request()).error(), not_coordinator);
  EXPECT_EQ(describe_group().error_code, group_id_not_found);
}

TEST_F(ConsumerGroup, InVersion0TheBrokerNamesTheMember) {
  a.id = "";
  EXPECT_THAT(script.call(a.from(), a.request(), 0).member_id.value(), testing::StartsWith("a-"));
}

TEST_F(ConsumerGroup, OnlyTheEpochBeforeALostReplyIsForgiven) {
  converge({&a, &b});
  b.leave();
  EXPECT_EQ(a.send().get().member_epoch, 4);
  Peer ahead = a;
  ahead.epoch = 5;
  EXPECT_EQ(ahead.beat(), ErrorCode::fenced_member_epoch);
  Peer behind = a;
  behind.epoch = 2;
  EXPECT_EQ(behind.beat(), ErrorCode::fenced_member_epoch);
  Peer greedy = a;
  greedy.owned = orders({7});
  EXPECT_EQ(greedy.beat(), ErrorCode::fenced_member_epoch);
  EXPECT_EQ(a.beat(), ErrorCode::none);
  EXPECT_EQ(a.epoch, 4);
}

TEST_F(ConsumerGroup, AMemberThatDoesNotRevokeIsRemovedAtItsRebalanceTimeout) {
  a.beat();
  b.beat();
  EXPECT_TRUE(a.send().arrived());
  script.perform(advance(59'999ms));
  EXPECT_THAT(messages_of(script.broker.groups.require("g").protocol->blockers()),
              testing::ElementsAre(testing::MatchesRegex(
                  "group g waits for a to revoke orders.*2.*3.*timeout ends that: advance.1ms.")));
  script.perform(advance(1ms));
  EXPECT_EQ(a.beat(), ErrorCode::unknown_member_id);
  b.beat();
  EXPECT_EQ(b.owned, orders({0, 1, 2, 3}));
}

TEST_F(ConsumerGroup, AStaticMemberComesBackToItsPartitionsWithoutARebalance) {
  a.instance_id = "pod-a";
  converge({&a, &b});
  Peer successor = a;
  successor.id = "another-id";
  successor.start_over();
  EXPECT_EQ(successor.beat(), ErrorCode::unreleased_instance_id);

  const auto rule = script.when(rebalance_started("g"), {});
  EXPECT_EQ(a.leave(-2), ErrorCode::none);
  EXPECT_EQ(describe_group().members.at(0).member_epoch, -2);
  EXPECT_EQ(successor.beat(), ErrorCode::none);
  EXPECT_EQ(successor.owned, orders({0, 1}));
  EXPECT_EQ(successor.epoch, b.epoch);
  EXPECT_FALSE(script.holds(fired(rule)));
  a.epoch = b.epoch;
  EXPECT_EQ(a.beat(), ErrorCode::fenced_instance_id);

  successor.leave(-2);
  script.perform(advance(45s));
  b.beat();
  EXPECT_EQ(b.owned, orders({0, 1, 2, 3}));
}

TEST_F(ConsumerGroup, APatternMatchesWholeNamesOfTopicsOldAndNew) {
  script.create_topic("old-orders");
  a.topics = {};
  a.pattern = "ord.*";
  a.beat();
  EXPECT_EQ(a.owned, orders({0, 1, 2, 3}));
  script.create_topic("unrelated");
  EXPECT_TRUE(script.holds(not_rebalancing("g")));
  script.create_topic("ordinals");
  script.perform(add_partitions("ordinals", 1));
  a.beat();
  EXPECT_EQ(a.owned, (Partitions{{"orders", {0, 1, 2, 3}}, {"ordinals", {0, 1}}}));
  a.pattern = "";
  converge({&a});
  EXPECT_EQ(a.owned, Partitions{});
}

TEST_F(ConsumerGroup, ANewTopicOfAPatternIsOwedBeforeTheMemberHearsOfIt) {
  a.topics = {};
  a.pattern = "ord.*";
  converge({&a});
  script.create_topic("ordinals");
  script.perform(append("ordinals", numbered(1)));
  const auto missing = unprocessed(script.broker.journal.history(0), "g");
  ASSERT_EQ(missing.size(), 1U);
  EXPECT_EQ(missing.front().partition.topic, "ordinals");
}

TEST_F(ConsumerGroup, RangesFollowNamesRatherThanIds) {
  a.id = "z";
  a.assignor = b.assignor = "range";
  converge({&b, &a});
  EXPECT_EQ(a.owned, orders({0, 1}));
  EXPECT_EQ(describe_group().assignor_name, "range");
}

TEST_F(ConsumerGroup, AnOlderEpochCommitsOnlyWhatTheMemberHasHeldSince) {
  converge({&a, &b});
  b.leave();
  a.beat();
  ASSERT_EQ(a.epoch, 4);
  EXPECT_EQ(a.commit({"orders", 0}, 1, 2), ErrorCode::none);
  EXPECT_EQ(a.commit({"orders", 0}, 1, 1), ErrorCode::stale_member_epoch);
  EXPECT_EQ(a.commit({"orders", 3}, 1, 3), ErrorCode::stale_member_epoch);
  EXPECT_EQ(a.commit({"orders", 3}, 1, 4), ErrorCode::none);
  EXPECT_EQ(a.commit({"orders", 0}, 1, 5), ErrorCode::stale_member_epoch);
  EXPECT_EQ(a.commit({"orders", 0}, 1, 4, 8), ErrorCode::unsupported_version);
  EXPECT_EQ(b.commit({"orders", 0}, 1, -1), ErrorCode::unknown_member_id);
  a.leave();
  EXPECT_EQ(b.commit({"orders", 0}, 1, -1), ErrorCode::none);
}

TEST_F(ConsumerGroup, OffsetFetchChecksTheEpochOfAMemberThatGivesOne) {
  a.beat();
  const auto fetch = [&](const std::optional<std::string>& id, int epoch) {
    const protocol::OffsetFetchRequest request{.groups = {{"g", id, epoch}}};
    return script.send(a.from(), request, 9).error();
  };
  EXPECT_EQ(fetch(std::nullopt, -1), ErrorCode::none);
  EXPECT_EQ(fetch(a.id, a.epoch), ErrorCode::none);
  EXPECT_EQ(fetch(a.id, a.epoch - 1), ErrorCode::stale_member_epoch);
  EXPECT_EQ(fetch(b.id, a.epoch), ErrorCode::unknown_member_id);
}

TEST_F(ConsumerGroup, AdminClientsSeeAndRemoveMembers) {
  a.beat();
  b.beat();
  const auto group = describe_group();
  EXPECT_EQ(group.group_epoch, 3);
  EXPECT_EQ(group.assignor_name, "uniform");
  EXPECT_THAT(group.members.at(0).assignment.topic_partitions.at(0).partitions, testing::SizeIs(4));
  EXPECT_THAT(group.members.at(1).target_assignment.topic_partitions.at(0).partitions,
              testing::ElementsAre(2, 3));
  const auto listed = script.call(a.from(), protocol::ListGroupsRequest{}).groups.at(0);
  EXPECT_EQ(listed.group_type, "consumer");
  EXPECT_EQ(listed.group_state, "Reconciling");
  script.call(a.from(), protocol::LeaveGroupRequest{.group_id = "g", .members = {{a.id}}});
  EXPECT_EQ(describe_group().group_state, "Assigning");
  EXPECT_EQ(a.beat(), ErrorCode::unknown_member_id);
}

TEST_F(ConsumerGroup, AnEmptyGroupChangesProtocolAndKeepsItsOffsets) {
  a.beat();
  EXPECT_EQ(a.commit({"orders", 0}, 5, a.epoch), ErrorCode::none);
  a.leave();
  const auto ids = script.stable_group("g", {{"b", orders({0})}});
  EXPECT_EQ(describe_group().error_code, ErrorCode::group_id_not_found);
  script.call(b.from(), protocol::LeaveGroupRequest{.group_id = "g", .members = {{ids.at("b")}}});
  a.beat();
  EXPECT_EQ(a.epoch, 2);
  EXPECT_TRUE(script.holds(committed("g", {"orders", 0}, Record{4})));
}

TEST(ConsumerGroupSettings, TakeEffect) {
  Script script({.config = {{"group.consumer.max.size", "1"},
                            {"group.consumer.heartbeat.interval.ms", "700"},
                            {"group.consumer.session.timeout.ms", "2000"}}});
  Peer a(script, "a");
  Peer b(script, "b");
  EXPECT_EQ(a.send().get().heartbeat_interval_ms, 700);
  script.hang_up(a.from());
  script.perform(advance(1999ms));
  EXPECT_EQ(b.beat(), ErrorCode::group_max_size_reached);
  script.perform(advance(1ms));
  EXPECT_EQ(b.beat(), ErrorCode::none);
}

TEST(ConsumerGroupPacing, TheIntervalGrowsWhileNothingHappens) {
  Script script({.clock = ClockMode::real});
  Peer a(script, "a");
  a.beat();
  EXPECT_EQ(a.send().get().heartbeat_interval_ms, 1);
  script.wait(1s);
  EXPECT_EQ(a.send().get().heartbeat_interval_ms, 100);
}

TEST_F(ConsumerGroup, LibrdkafkaIsAnsweredWellWithinTheIntervalThatItTakesAsItsTimeout) {
  for (const protocol::ApiVersionsRequest& software : std::vector<protocol::ApiVersionsRequest>{
           {"librdkafka", "2.14.1"},
           {"confluent-kafka-go", "2.14.1"},
           {"confluent-kafka-dotnet", "2.14.0"},
           {"confluent-kafka-javascript", "1.11.1-librdkafka-2.14.1"},
           {"a-wrapper-unknown-to-us", "v1.0.0-librdkafka-v2.14.1"}}) {
    script.call(a.from(), software);
    a.beat();
    const auto reply = a.send();
    ASSERT_TRUE(reply.arrived()) << software.client_software_name;
    EXPECT_EQ(reply.get().heartbeat_interval_ms, 100) << software.client_software_name;
  }
}

TEST_F(ConsumerGroup, AHeartbeatOfTheJavaClientWithNothingToHearIsParked) {
  script.call(a.from(), protocol::ApiVersionsRequest{"apache-kafka-java", "4.3.1"});
  a.beat();
  auto parked = a.send();
  script.wait(99ms);
  EXPECT_FALSE(parked.arrived());
  script.wait(1ms);
  EXPECT_TRUE(parked.arrived());

  parked = a.send();
  EXPECT_EQ(a.commit({"orders", 0}, 1, a.epoch), ErrorCode::none);
  EXPECT_TRUE(parked.arrived());

  parked = a.send();
  b.beat();
  EXPECT_TRUE(parked.get().assignment);
  // Its next heartbeat has a revocation to report, and must not wait behind this one.
  EXPECT_TRUE(a.send().arrived());
}

}  // namespace
}  // namespace mini_broker
