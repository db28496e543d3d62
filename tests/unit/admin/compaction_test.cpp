#include <random>
#include <set>

#include "tests/script/scripted_producer.hpp"
#include "tests/unit/admin/admin_test.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class CompactionTest : public AdminTest {
 protected:
  CompactionTest() { set_policy("compact"); }

  void set_policy(const std::string& policy) {
    script.perform(
        configure_topic("orders", {{"cleanup.policy", policy}, {"delete.retention.ms", "1000"}}));
  }
  // One batch with a record for each letter. A capital is the tombstone of its small letter.
  void write(std::string_view keys) {
    std::vector<Message> records;
    for (const char key : keys) {
      records.push_back(
          {.key = std::string(1, static_cast<char>(std::tolower(key))), .partition = 0});
      if (std::islower(key) != 0) records.back().value = "v";
    }
    script.perform(append("orders", records));
  }
  void write_in(const ScriptedProducer& producer, const std::string& key) {
    const protocol::Record record{0, script.broker.clock.now_ms(), key, producer.id};
    const protocol::BatchHeader header{.transactional = true,
                                       .producer_id = producer.held.id,
                                       .producer_epoch = producer.held.epoch,
                                       .base_sequence = 0};
    ASSERT_EQ(script
                  .send({"p"},
                        protocol::ProduceRequest{
                            .transactional_id = producer.id,
                            .acks = -1,
                            .topic_data = {{.name = "orders",
                                            .partition_data = {{0, protocol::build_batch(
                                                                       header, {&record, 1})}}}}},
                        12)
                  .error(),
              ErrorCode::none);
  }
  // The offsets of the records that are left, markers included.
  std::vector<std::int64_t> compacted() {
    script.perform(compact("orders"));
    return left();
  }
  std::vector<std::int64_t> left() {
    std::vector<std::int64_t> offsets;
    for (const StoredBatch& batch : log().from(0)) {
      for (const auto& record : protocol::read_records(batch.bytes))
        offsets.push_back(record.offset);
    }
    return offsets;
  }
  const Log& log() { return script.broker.topics.require(orders0).log; }
};

TEST_F(CompactionTest, RunsByItselfOverClosedSegmentsThatAreDirtyEnough) {
  script.perform(configure_topic("orders", {{"segment.ms", "60000"}}));
  write("abcdefghabcdefgh");
  script.perform(advance(59'999ms));
  EXPECT_EQ(left().size(), 16);
  script.perform(advance(1ms));
  write("a");
  EXPECT_EQ(left().size(), 9);
  script.perform(advance(1h));
  EXPECT_EQ(left().size(), 9);
  script.perform(configure_topic("orders", {{"max.compaction.lag.ms", "7200000"}}));
  script.perform(advance(1h));
  EXPECT_EQ(left().size(), 8);
}

TEST(Compaction, RunsOnARealClockAfterTheLagAndUnlessItIsOff) {
  for (const bool enabled : {true, false}) {
    Script script{
        {.clock = ClockMode::real, .config = {{"log.cleaner.enable", enabled ? "true" : "false"}}}};
    script.create_topic(
        "t", 1, 1,
        {{"cleanup.policy", "compact"}, {"segment.ms", "1"}, {"min.compaction.lag.ms", "60000"}});
    script.perform(append("t", {{.key = "k", .value = "1"}, {.key = "k", .value = "2"}}));
    const Log& log = script.broker.topics.require(TopicPartition{"t", 0}).log;
    script.wait(59s);
    EXPECT_EQ(protocol::read_records(log.from(0).front().bytes).size(), 2);
    script.wait(1s);
    EXPECT_EQ(protocol::read_records(log.from(0).front().bytes).size(), enabled ? 1 : 2);
  }
}

TEST_F(CompactionTest, KeepsTheLatestOfEachKeyAndTheEndsOfBatches) {
  write("abc");
  write("b");
  write("cb");
  script.transcript();
  EXPECT_THAT(compacted(), ElementsAre(0, 4, 5));
  EXPECT_EQ(protocol::read_batch_header(log().from(0).front().bytes).last_offset(), 2);
  EXPECT_THAT(script.transcript(), testing::HasSubstr("compaction removed"));
  EXPECT_THAT(Script::offsets_in(script.fetch({"c"}, orders0, 3).get()), ElementsAre(4, 5));
}

TEST_F(CompactionTest, ATombstoneStaysForItsRetentionAfterTheFirstPass) {
  write("ab");
  write("A");
  script.perform(advance(1h));
  EXPECT_THAT(compacted(), ElementsAre(1, 2));
  script.perform(advance(999ms));
  EXPECT_THAT(compacted(), ElementsAre(1, 2));
  script.perform(advance(1ms));
  EXPECT_THAT(compacted(), ElementsAre(1));
  EXPECT_EQ(log().from(2).front().last, 2) << "an empty batch carries readers to the end";
}

TEST_F(CompactionTest, LeavesWhatIsUnreplicatedOrTooYoung) {
  write("aa");
  script.perform(lag_replica(orders0, 2));
  write("aa");
  EXPECT_THAT(compacted(), ElementsAre(1, 2, 3));
  script.perform(catch_up(orders0, 2));
  script.perform(configure_topic("orders", {{"min.compaction.lag.ms", "50"}}));
  EXPECT_THAT(compacted(), ElementsAre(1, 2, 3));
  script.perform(advance(50ms));
  EXPECT_THAT(compacted(), ElementsAre(3));
}

TEST_F(CompactionTest, StopsAtAnOpenTransactionAndDropsAnAbortedOne) {
  ScriptedProducer producer(script, "t", TransactionProtocol::second);
  ASSERT_EQ(producer.init(), ErrorCode::none);
  write("aa");
  write_in(producer, "a");
  write("bb");
  EXPECT_THAT(compacted(), ElementsAre(1, 2, 3, 4));
  ASSERT_EQ(producer.abort(), ErrorCode::none);
  EXPECT_THAT(compacted(), ElementsAre(1, 4, 5));
  write_in(producer, "a");
  ASSERT_EQ(producer.commit(), ErrorCode::none);
  EXPECT_THAT(compacted(), ElementsAre(4, 5, 6, 7));
  EXPECT_THAT(read_committed(script, orders0), ElementsAre("v", "t"));
}

TEST_F(CompactionTest, NeedsTheCompactPolicy) {
  set_policy("delete");
  EXPECT_THROW(script.perform(compact("orders")), UsageError);
}

TEST_F(CompactionTest, RandomLogsKeepExactlyTheirLatestRecords) {
  std::mt19937 random(7);
  std::map<char, std::int64_t> latest;
  std::int64_t end = 0;
  for (int round = 0; round < 300; ++round) {
    std::string keys(1 + random() % 5, ' ');
    for (char& key : keys) {
      key = "abcdefghABCDEFGH"[random() % 16];
      latest[static_cast<char>(std::tolower(key))] = end++;
    }
    write(keys);
    if (random() % 4 != 0) continue;
    std::set<std::int64_t> expected;
    for (const auto& [key, offset] : latest) expected.insert(offset);
    ASSERT_THAT(compacted(), testing::ElementsAreArray(expected)) << "round " << round;
    ASSERT_EQ(log().end(), end);
  }
}

}  // namespace
}  // namespace mini_broker
