#include "tests/script/scripted_producer.hpp"
#include "tests/unit/admin/admin_test.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

TEST_F(AdminTest, DeletingATopicAnswersItsParkedRequests) {
  script.perform(lag_replica(orders0, 2));
  const auto write = script.produce({"p"}, orders0, Script::batch({"a"}));
  const auto read = script.fetch({"c"}, orders0, 0);
  ASSERT_FALSE(write.arrived() || read.arrived());

  EXPECT_EQ(error_of(protocol::DeleteTopicsRequest{.topics = {{"orders"}}}), ErrorCode::none);
  EXPECT_EQ(write.error(), ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(read.error(), ErrorCode::unknown_topic_or_partition);
  script.perform(advance(1h));  // Past the lagging replica's limit.
}

TEST_F(AdminTest, ATopicOfTheSameNameStartsAfresh) {
  const protocol::Uuid old_id = script.broker.topics.require("orders").id;
  script.perform(append("orders", numbered(5)));
  script.perform(commit("g", orders0, Offset{3}));
  script.perform(reassign(orders0, {2, 3}, Stage::caught_up));
  script.when(delivered(orders0, Record{1}), {advance(1ms)});
  script.perform(delete_topic("orders"));

  script.create_topic("orders");
  EXPECT_NE(script.broker.topics.require("orders").id, old_id);
  EXPECT_THAT(script.broker.groups.require("g").offsets.all(), IsEmpty());
  EXPECT_FALSE(script.broker.topics.require(orders0).reassignment);
  // The rule's ceiling goes by the name, so it holds for the new topic.
  script.perform(append("orders", numbered(4)));
  EXPECT_THAT(Script::offsets_in(script.fetch({"c"}, orders0, 0).get()), ElementsAre(0, 1));
  EXPECT_EQ(error_of(protocol::DeleteTopicsRequest{.topics = {{.topic_id = old_id}}}),
            ErrorCode::unknown_topic_id);
}

TEST_F(AdminTest, ARuleMayDeleteATopicUnderARequest) {
  for (const Point& point : {about_to_append(orders0), appended(orders0), about_to_deliver(orders0),
                             delivered(orders0)}) {
    script.when(point, {Action("delete_topic")});
    EXPECT_TRUE(script.produce({"p"}, orders0, Script::batch({"a"})).arrived());
    EXPECT_TRUE(script.fetch({"c"}, orders0, 0).arrived());
    ASSERT_EQ(script.broker.topics.find("orders"), nullptr) << point.name;
    script.create_topic("orders");
  }
}

TEST_F(AdminTest, ATransactionEndsThoughItsTopicIsGone) {
  ScriptedProducer producer(script, "t");
  ASSERT_EQ(producer.init(), ErrorCode::none);
  ASSERT_EQ(producer.write(orders0, {"a"}), ErrorCode::none);
  ASSERT_EQ(producer.send_offset("g", orders0, 1), ErrorCode::none);
  script.perform(delete_topic("orders"));
  EXPECT_EQ(producer.commit(), ErrorCode::none);
  EXPECT_THAT(script.broker.groups.require("g").offsets.all(), IsEmpty());
}

TEST_F(AdminTest, DeleteTopicsRefusesBadNames) {
  using Request = protocol::DeleteTopicsRequest;
  EXPECT_EQ(error_of(Request{.topics = {{"nope"}}}), ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(error_of(Request{.topics = {{"orders"}, {"orders"}}}), ErrorCode::invalid_request);
  EXPECT_EQ(error_of(Request{.topics = {Request::Topic{}}}), ErrorCode::invalid_request);
  Script locked{{.config = {{"delete.topic.enable", "false"}}}};
  EXPECT_EQ(locked.send(admin, Request{.topics = {{"orders"}}}).error(),
            ErrorCode::topic_deletion_disabled);
}

TEST_F(AdminTest, CreatePartitionsChecksBeforeItGrows) {
  using Request = protocol::CreatePartitionsRequest;
  using Lists = std::vector<Request::Assignment>;
  const auto grow = [&](int count, std::optional<Lists> lists, bool validate_only = false) {
    return error_of(
        Request{.topics = {{"orders", count, std::move(lists)}}, .validate_only = validate_only});
  };
  EXPECT_EQ(grow(2, {}), ErrorCode::invalid_partitions);
  EXPECT_EQ(grow(INT32_MAX, {}), ErrorCode::policy_violation);
  EXPECT_EQ(grow(3, Lists{{{1, 2}}}), ErrorCode::invalid_replica_assignment);
  EXPECT_EQ(grow(3, Lists{{{1, 2, 9}}}), ErrorCode::invalid_replica_assignment);
  EXPECT_EQ(grow(4, Lists{{{1, 2, 3}}}), ErrorCode::invalid_replica_assignment);
  EXPECT_EQ(grow(9, {}, true), ErrorCode::none);
  EXPECT_EQ(grow(3, Lists{{{2, 1, 3}}}), ErrorCode::none);
  EXPECT_THAT(script.broker.topics.require(TopicPartition{"orders", 2}).replica_nodes(),
              ElementsAre(2, 1, 3));
}

TEST_F(AdminTest, DeleteRecordsStopsAtTheHighWatermark) {
  script.perform(append("orders", numbered(5)));
  const auto before = [](std::int64_t offset) {
    return protocol::DeleteRecordsRequest{.topics = {{"orders", {{0, offset}}}}};
  };
  const auto start_after = [&](std::int64_t offset) {
    return script.call(admin, before(offset)).topics.at(0).partitions.at(0).low_watermark;
  };
  EXPECT_EQ(error_of(before(6)), ErrorCode::offset_out_of_range);
  EXPECT_EQ(error_of(before(1), 2), ErrorCode::not_leader_or_follower);
  EXPECT_EQ(start_after(3), 3);
  EXPECT_EQ(start_after(1), 3);
  EXPECT_EQ(start_after(-1), 5);
  script.perform(configure_topic("orders", {{"cleanup.policy", "compact"}}));
  EXPECT_EQ(error_of(before(5)), ErrorCode::policy_violation);
}

TEST_F(AdminTest, OnlyWhatNoMemberUsesCanBeDeleted) {
  script.stable_group("g", {{"c1", {{"orders", {0, 1}}}}});
  script.create_topic("old");
  script.perform(commit("g", {"old", 0}, Offset{1}));
  script.perform(commit("g", orders0, Offset{1}));
  const int node = script.broker.groups.coordinator_of("g");
  const protocol::DeleteGroupsRequest delete_group{{"g"}};
  EXPECT_EQ(error_of(delete_group, node % 3 + 1), ErrorCode::not_coordinator);
  EXPECT_EQ(error_of(delete_group, node), ErrorCode::non_empty_group);
  EXPECT_EQ(error_of(protocol::OffsetDeleteRequest{"g", {{"old", {{0}}}, {"orders", {{0}}}}}, node),
            ErrorCode::group_subscribed_to_topic);
  EXPECT_THAT(script.broker.groups.require("g").offsets.all(), ElementsAre(testing::Key(orders0)));

  script.perform(evict_member("g", "c1"));
  EXPECT_EQ(error_of(delete_group, node), ErrorCode::none);
  EXPECT_EQ(error_of(delete_group, node), ErrorCode::group_id_not_found);
  script.perform(advance(1h));
}

TEST_F(AdminTest, PagesOfAnySizeDescribeEachPartitionOnce) {
  script.create_topic("audit", 3);
  for (int limit = 1; limit <= 6; ++limit) {
    protocol::DescribeTopicPartitionsRequest request{.response_partition_limit = limit};
    std::vector<std::string> seen;
    int pages = 0;
    for (; pages == 0 || request.cursor; ++pages) {
      const auto page = script.call(admin, request);
      for (const auto& topic : page.topics) {
        for (const auto& partition : topic.partitions)
          seen.push_back(topic.name.value_or("") + std::to_string(partition.partition_index));
      }
      request.cursor = page.next_cursor;
    }
    EXPECT_THAT(seen, ElementsAre("audit0", "audit1", "audit2", "orders0", "orders1"));
    EXPECT_EQ(pages, (5 + limit - 1) / limit);
  }
}

TEST_F(AdminTest, DescribesNodesAndTheirReplicas) {
  script.perform(stop_node(3));
  script.perform(lag_replica(orders0, 2));
  script.perform(append("orders", numbered(5)));
  const auto size_on = [&](int node) {
    return script.call({"admin", node}, protocol::DescribeLogDirsRequest{std::nullopt})
        .results.at(0)
        .topics.at(0)
        .partitions.at(0)
        .partition_size;
  };
  EXPECT_EQ(size_on(1), script.broker.topics.require(orders0).log.size_bytes());
  EXPECT_EQ(size_on(2), 0);
  EXPECT_EQ(script.call(admin, protocol::DescribeClusterRequest{}).brokers.size(), 2);
  const auto whole = script.call(admin, protocol::DescribeClusterRequest{true, 1, true});
  EXPECT_TRUE(whole.brokers.at(2).is_fenced);
  EXPECT_EQ(whole.cluster_authorized_operations, 8096);
  EXPECT_EQ(script
                .call(admin, protocol::MetadataRequest{.topics = std::nullopt,
                                                       .include_topic_authorized_operations = true})
                .topics.at(0)
                .topic_authorized_operations,
            3576);
}

}  // namespace
}  // namespace mini_broker
