// Records and faults through an unmodified librdkafka.
#include <mini_broker/gtest.hpp>

#include "tests/support/consumer.hpp"
#include "tests/support/producer.hpp"

namespace mini_broker {
namespace {

using support::with;
using testing::Each;
using testing::Field;

class Librdkafka : public KafkaTest {
 protected:
  Settings reader_settings(const Settings& more = {}) {
    return with(with(kafka.client_config("reader"), {{"group.id", "g"}, {"check.crcs", "true"}}),
                more);
  }
};

class EachCodec : public Librdkafka, public testing::WithParamInterface<std::string> {};

TEST_P(EachCodec, RoundTripsAndIsCutAtTheCeiling) {
  kafka.create_topic("t");
  kafka.perform(commit("g", {"t", 0}, Offset{0}));
  const std::vector<Message> sent{{.key = "k",
                                   .value = std::string(5000, 'a'),
                                   .headers = {{"h", "1"}, {"h", {}}},
                                   .timestamp = 1234},
                                  {.key = "tombstone", .timestamp = 1235},
                                  {.value = "", .timestamp = 1233}};
  support::Producer producer(with(
      kafka.client_config("writer"),
      {{"compression.codec", GetParam()}, {"linger.ms", "10000"}, {"batch.num.messages", "3"}}));
  producer.produce("t", sent);
  kafka.eventually(appended({"t", 0}, Record{2}));
  EXPECT_THAT(kafka.batches({"t", 0}),
              testing::ElementsAre(Field(&BatchInfo::compression, GetParam())));

  kafka.when(delivered({"t", 0}, Record{0})).then();
  support::Consumer consumer(reader_settings());
  consumer.subscribe({"t"});
  const auto received = consumer.take(3);
  for (std::size_t i = 0; i < sent.size(); ++i) {
    EXPECT_EQ(
        (Message{
            received[i].key, received[i].value, received[i].headers, {}, received[i].timestamp}),
        sent[i]);
  }
  EXPECT_THAT(kafka.history(), testing::Not(Redelivered("g", {"t", 0}, Record{0})));
}

INSTANTIATE_TEST_SUITE_P(, EachCodec, testing::Values("none", "gzip", "snappy", "lz4", "zstd"),
                         [](const auto& info) { return info.param; });

TEST_F(Librdkafka, MillionRecordsInOnePartitionReadBackWhole) {
  constexpr std::int64_t count = 1'000'000;
  kafka.create_topic("t");
  support::Producer producer(
      with(kafka.client_config("writer"), {{"linger.ms", "5"}, {"enable.idempotence", "true"}}));
  for (std::int64_t i = 0; i < count; ++i)
    producer.produce("t", Message{.value = std::to_string(i)});
  producer.flush(std::chrono::minutes{5});

  support::Consumer consumer(
      reader_settings({{"queued.min.messages", "2000000"}, {"enable.auto.commit", "false"}}));
  consumer.assign({{{"t", 0}, Offset{0}}});
  for (std::int64_t i = 0; i < count; i += 1000) {
    std::int64_t expected = i;
    for (const auto& record : consumer.take(1000)) {
      if (record.offset != expected || record.value != std::to_string(expected))
        FAIL() << "at record " << expected;
      ++expected;
    }
  }
  EXPECT_EQ(kafka.snapshot().topics.at("t").at(0).log_end, count);
}

TEST_F(Librdkafka, LostReplyDuplicatesAWriteUnlessTheProducerIsIdempotent) {
  for (const std::string idempotent : {"true", "false"}) {
    kafka.create_topic(idempotent);
    kafka.when(appended({idempotent, 0}, Record{0})).then(disconnect());
    support::Producer producer(
        with(kafka.client_config("writer"), {{"enable.idempotence", idempotent}}));
    producer.produce(idempotent, Message{.value = "x"});
    EXPECT_THAT(producer.flush(),
                Each(Field(&support::Delivery::error, RD_KAFKA_RESP_ERR_NO_ERROR)));
    EXPECT_EQ(kafka.records({idempotent, 0}).size(), idempotent == "true" ? 1 : 2);
    EXPECT_THAT(kafka.history(),
                idempotent == "true" ? HasNoFindings() : HasFinding(Check::duplicate_append));
  }
}

TEST_F(Librdkafka, ProducerCreatesATopicByWritingToIt) {
  support::Producer producer(with(kafka.client_config("writer"), {{"acks", "0"}}));
  producer.produce("fresh", numbered(3));
  kafka.eventually(appended({"fresh", 0}, Record{2}));
  EXPECT_EQ(kafka.snapshot().topics.at("fresh").size(), 1);
}

TEST_F(Librdkafka, RecordAppendedOnceTheGroupIsFetchingReachesAConsumerFromLatest) {
  const Topic topic = kafka.create_topic("t", {.partitions = 3}).append(numbered(5));
  support::Consumer consumer(reader_settings());
  consumer.subscribe({"t"});
  kafka.eventually("the group to fetch", [&] {
    EXPECT_FALSE(consumer.poll(std::chrono::milliseconds{1}));
    return !kafka.why_not(fetching("g"));
  });
  topic.append({{.value = "new"}});
  EXPECT_EQ(consumer.take(1).at(0).value, "new");
}

TEST_F(Librdkafka, DebugModeLengthensClientTimersButNotTheClusterClock) {
  TestCluster debugged({.timeout = std::chrono::milliseconds{1}, .debug = true});
  debugged.create_topic("t");
  const Settings settings = with(debugged.client_config("reader"), {{"group.id", "g"}});
  EXPECT_GT(std::stoi(settings.at("session.timeout.ms")), 1'000'000);
  auto running = debugged.spawn([&](const std::stop_token& stop) {
    support::Consumer consumer(settings);
    consumer.subscribe({"t"});
    consumer.poll(stop);
  });
  debugged.eventually(fetching("g"));
  debugged.perform(silence("reader"));
  debugged.perform(advance(std::chrono::seconds{45}));
  EXPECT_THAT(debugged.history(), Evicted("g"));
}

}  // namespace
}  // namespace mini_broker
