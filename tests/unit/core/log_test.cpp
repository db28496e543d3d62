#include "tests/unit/core/core_test.hpp"

namespace mini_broker {
namespace {

using LogScript = ReplicaScript;

std::int64_t base_offset(const Reply<protocol::ProduceRequest>& reply) {
  return reply.get().responses.at(0).partition_responses.at(0).base_offset;
}

TEST_F(LogScript, ParkedFetchEndsWithARecordOrItsWait) {
  const auto woken = fetch({"reader"}, orders0, 0);
  EXPECT_FALSE(woken.arrived());
  produce({"writer"}, orders0, batch({"a"}));
  EXPECT_THAT(offsets_in(woken.get()), ElementsAre(0));
  const auto idle = fetch({"reader"}, orders0, 1);
  wait(499ms);
  EXPECT_FALSE(idle.arrived());
  wait(1ms);
  EXPECT_THAT(offsets_in(idle.get()), IsEmpty());
}

TEST_F(LogScript, FetchWaitsForMinBytesAndThenGivesWhatThereIs) {
  auto request = fetch_request(orders0, 0);
  request.min_bytes = 10'000;
  const auto reply = send({"reader"}, request, 12);
  produce({"writer"}, orders0, batch({"a"}));
  EXPECT_FALSE(reply.arrived());
  wait(500ms);
  EXPECT_THAT(offsets_in(reply.get()), ElementsAre(0));
}

TEST_F(LogScript, OnlyTheFirstBatchMayExceedTheByteLimits) {
  produce({"writer"}, orders0, batch({"a", "b"}));
  produce({"writer"}, orders0, batch({"c"}));
  auto request = fetch_request(orders0, 0);
  request.max_bytes = request.topics[0].partitions[0].partition_max_bytes = 1;
  EXPECT_THAT(offsets_in(call({"reader"}, request, 12)), ElementsAre(0, 1));
}

TEST_F(LogScript, IdempotentRetryIsStoredOnce) {
  const auto sequenced = [](int sequence, std::int16_t epoch = 1) {
    return batch({"a", "b"},
                 {.producer_id = 7, .producer_epoch = epoch, .base_sequence = sequence});
  };
  EXPECT_EQ(base_offset(produce({"writer"}, orders0, sequenced(0))), 0);
  EXPECT_EQ(base_offset(produce({"writer"}, orders0, sequenced(2))), 2);
  EXPECT_EQ(base_offset(produce({"writer"}, orders0, sequenced(0))), 0);
  EXPECT_EQ(produce({"writer"}, orders0, sequenced(5)).error(),
            ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(produce({"writer"}, orders0, sequenced(4, 0)).error(),
            ErrorCode::invalid_producer_epoch);
  EXPECT_EQ(partition().log.end(), 4);
}

TEST_F(LogScript, BadCrcIsRefusedAndWithAcksZeroClosesTheConnection) {
  std::string bytes(batch({"a"}).view());
  bytes.back() ^= 1;
  EXPECT_EQ(produce({"writer"}, orders0, protocol::Bytes(bytes)).error(),
            ErrorCode::corrupt_message);
  EXPECT_FALSE(produce({"writer"}, orders0, batch({"a"}), 0).arrived());
  EXPECT_TRUE(is_connected({"writer"}));
  produce({"writer"}, orders0, protocol::Bytes(bytes), 0);
  EXPECT_FALSE(is_connected({"writer"}));
  EXPECT_EQ(partition().log.end(), 1);
}

TEST_F(LogScript, FindsOffsetsByTime) {
  perform(append("orders", {{.timestamp = 100}, {.timestamp = 300}, {.timestamp = 200}}));
  EXPECT_EQ(list_offset(101).offset, 1);
  EXPECT_EQ(list_offset(301).offset, -1);
  EXPECT_EQ(list_offset(-3).timestamp, 300);
  perform(trim(orders0, Record{2}));
  EXPECT_EQ(list_offset(-2).offset, 2);
  EXPECT_EQ(list_offset(-3).timestamp, 200);
  EXPECT_EQ(fetch({"reader"}, orders0, 1).error(), ErrorCode::offset_out_of_range);
}

TEST_F(LogScript, RetentionRunsOnTheClusterClockFromTheAppend) {
  perform(append("orders", {{.timestamp = 1}}));
  perform(advance(24h * 7));
  EXPECT_EQ(partition().log.start(), 0);
  perform(append("orders", numbered(1)));
  perform(advance(1ms));
  EXPECT_EQ(partition().log.start(), 1);
}

TEST_F(LogScript, SeedsAKeyWhereTheJavaProducerWould) {
  // Java's murmur2 gives -790332482 for "foobar" and 479470107 for "abc".
  create_topic("keyed", 1000);
  perform(append("keyed", {{.key = "foobar"}, {.key = "abc"}}));
  EXPECT_EQ(broker.topics.require(TopicPartition{"keyed", 166}).log.end(), 1);
  EXPECT_EQ(broker.topics.require(TopicPartition{"keyed", 107}).log.end(), 1);
}

TEST_F(LogScript, RefusedSeedingStoresNothing) {
  EXPECT_THAT(
      [&] {
        perform(append("orders", {{.partition = 0}, {.partition = 1}}));
      },
      IsRefused("no partition orders/1"));
  EXPECT_EQ(partition().log.end(), 0);
}

TEST_F(LogScript, MetadataCreatesATopicOnlyIfBothSidesAllow) {
  protocol::MetadataRequest request{.topics = {{{.name = "new"}}},
                                    .allow_auto_topic_creation = false};
  EXPECT_EQ(send({"c"}, request).error(), ErrorCode::unknown_topic_or_partition);
  request.allow_auto_topic_creation = true;
  EXPECT_EQ(
      Script({.config = {{"auto.create.topics.enable", "false"}}}).send({"c"}, request).error(),
      ErrorCode::unknown_topic_or_partition);
  call({"c"}, request);
  EXPECT_EQ(call({"c"}, request).topics.at(0).partitions.size(), 1);
}

TEST_F(LogScript, ProduceIsAdvertisedFromVersionZeroButRefusedBelowThree) {
  EXPECT_EQ(call({"c"}, protocol::ApiVersionsRequest{}, 0).api_keys.at(0).min_version, 0);
  send_frame({"c"}, protocol::Bytes(std::string("\0\0\0\2\0\0\0\1\0\1c", 11)));
  EXPECT_FALSE(is_connected({"c"}));
  EXPECT_THAT(transcript(), HasSubstr("it sent Produce v2, and versions 3 to 13 are served"));
}

}  // namespace
}  // namespace mini_broker
