#include <mini_broker/gtest.hpp>

#include "tests/support/consumer.hpp"
#include "tests/support/producer.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;
using support::Owned;
using Result = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;

class LibrdkafkaAdmin : public KafkaTest {
 protected:
  LibrdkafkaAdmin() { kafka.create_topic("orders").append(numbered(5)); }

  // Makes one of librdkafka's admin calls on one object, and waits for its result.
  template <class Call, class Object>
  Result ask(Call call, Object* object) {
    call(admin_.get(), &object, 1, nullptr, queue_.get());
    Result result(rd_kafka_queue_poll(queue_.get(), 30'000));
    support::must(result ? rd_kafka_event_error(result.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT,
                  "the admin call");
    return result;
  }

  const TopicPartition orders0{"orders", 0};
  std::size_t count = 0;

 private:
  support::Handle admin_ = support::make_client(RD_KAFKA_PRODUCER, kafka.client_config("admin"));
  Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue_{rd_kafka_queue_new(admin_.get())};
};

TEST_F(LibrdkafkaAdmin, GrowsAndDeletesATopic) {
  const Owned<rd_kafka_NewPartitions_t, rd_kafka_NewPartitions_destroy> growth(
      rd_kafka_NewPartitions_new("orders", 3, nullptr, 0));
  ask(rd_kafka_CreatePartitions, growth.get());
  EXPECT_THAT(kafka.records({"orders", 2}), testing::IsEmpty());

  const Owned<rd_kafka_DeleteTopic_t, rd_kafka_DeleteTopic_destroy> doomed(
      rd_kafka_DeleteTopic_new("orders"));
  for (const auto expected :
       {RD_KAFKA_RESP_ERR_NO_ERROR, RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART}) {
    const Result result = ask(rd_kafka_DeleteTopics, doomed.get());
    EXPECT_EQ(
        rd_kafka_topic_result_error(*rd_kafka_DeleteTopics_result_topics(result.get(), &count)),
        expected);
  }
}

TEST_F(LibrdkafkaAdmin, AltersAndDescribesASetting) {
  const Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> change(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, "orders"));
  support::must(rd_kafka_ConfigResource_set_config(change.get(), "max.message.bytes", "100"),
                "set");
  ask(rd_kafka_AlterConfigs, change.get());

  const Result result = ask(rd_kafka_DescribeConfigs, change.get());
  const auto* described = *rd_kafka_DescribeConfigs_result_resources(result.get(), &count);
  ASSERT_EQ(rd_kafka_ConfigResource_error(described), RD_KAFKA_RESP_ERR_NO_ERROR);
  const auto** entries = rd_kafka_ConfigResource_configs(described, &count);
  ASSERT_EQ(count, 1);
  EXPECT_STREQ(rd_kafka_ConfigEntry_value(*entries), "100");
  EXPECT_EQ(rd_kafka_ConfigEntry_source(*entries), RD_KAFKA_CONFIG_SOURCE_DYNAMIC_TOPIC_CONFIG);

  support::Producer producer(kafka.client_config("p"));
  producer.produce("orders", Message{.value = std::string(200, 'x')});
  EXPECT_EQ(producer.flush().at(0).error, RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE);
}

TEST_F(LibrdkafkaAdmin, DeletesRecordsOffsetsAndGroups) {
  const Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy> list(
      rd_kafka_topic_partition_list_new(1));
  rd_kafka_topic_partition_list_add(list.get(), "orders", 0)->offset = 3;
  const Owned<rd_kafka_DeleteRecords_t, rd_kafka_DeleteRecords_destroy> records(
      rd_kafka_DeleteRecords_new(list.get()));
  ask(rd_kafka_DeleteRecords, records.get());
  EXPECT_EQ(kafka.records(orders0).at(0).offset, 3);

  kafka.perform(commit("g", orders0, Offset{4}));
  const Owned<rd_kafka_DeleteConsumerGroupOffsets_t, rd_kafka_DeleteConsumerGroupOffsets_destroy>
      offsets(rd_kafka_DeleteConsumerGroupOffsets_new("g", list.get()));
  ask(rd_kafka_DeleteConsumerGroupOffsets, offsets.get());
  EXPECT_EQ(kafka.committed_offset("g", orders0), std::nullopt);

  const Owned<rd_kafka_DeleteGroup_t, rd_kafka_DeleteGroup_destroy> group(
      rd_kafka_DeleteGroup_new("g"));
  ask(rd_kafka_DeleteGroups, group.get());
  EXPECT_THAT(kafka.snapshot().groups, testing::IsEmpty());
}

TEST_F(KafkaTest, AConsumerOfACompactedTopicCatchesUpAndSkipsNothing) {
  const Topic prices = kafka.create_topic("prices", {.config = {{"cleanup.policy", "compact"}}});
  prices.append({{"tea", "1"}, {"milk", "2"}})
      .append({{"tea", "3"}, {"salt", "4"}})
      .append({{"salt", std::nullopt}});
  kafka.perform(compact("prices"));
  kafka.perform(advance(24h));
  kafka.perform(compact("prices"));

  support::Consumer consumer(support::with(
      kafka.client_config("c"),
      {{"group.id", "g"}, {"auto.offset.reset", "earliest"}, {"enable.auto.commit", "false"}}));
  consumer.subscribe({"prices"});
  std::vector<std::int64_t> offsets;
  for (const auto& record : consumer.take(2)) {
    kafka.processed("g", record.partition, record.record());
    support::must(consumer.commit(record), "commit");
    offsets.push_back(record.offset);
  }
  EXPECT_THAT(offsets, testing::ElementsAre(1, 2));
  kafka.require(drained("g"));
  EXPECT_THAT(unprocessed(kafka.history(), "g"), testing::IsEmpty());

  prices.append({{"salt", "5"}});
  EXPECT_EQ(consumer.take(1).at(0).offset, 5);
}

}  // namespace
}  // namespace mini_broker
