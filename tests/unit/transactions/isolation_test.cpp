#include <deque>
#include <random>

#include "mini_broker/core/faults/diagnosis.hpp"
#include "tests/unit/transactions/transaction_test.hpp"

namespace mini_broker {
namespace {

using enum ErrorCode;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Isolation = TransactionTest;
INSTANTIATE_TEST_SUITE_P(Protocols, Isolation, both_protocols(), protocol_name);

TEST_P(Isolation, AWaitForOutputCountsOnlyCommittedRecords) {
  Watch two(has_records("out", 2));
  Watch aborted(has_record("out", "no"));
  ASSERT_EQ(producer.write(out0, {"no", "no"}), none);
  EXPECT_EQ(two.check(script.broker),
            "topic out has 0 committed records, and out/0 is not committed from offset 0");
  ASSERT_EQ(producer.abort(), none);
  ASSERT_EQ(producer.write(out0, {"yes"}), none);
  ASSERT_EQ(producer.commit(), none);
  EXPECT_EQ(two.check(script.broker), "topic out has 1 committed record");
  ASSERT_EQ(producer.write(out1, {"yes"}), none);
  ASSERT_EQ(producer.commit(), none);
  EXPECT_EQ(two.check(script.broker), std::nullopt);
  EXPECT_EQ(aborted.check(script.broker), "topic out has 2 committed records with no match");
}

TEST_P(Isolation, AWaitForOutputFollowsRecordsThatAreDeletedOrReplaced) {
  Watch three(has_records("out", 3));
  Watch later(has_record("out", "later"));
  script.perform(append("out", numbered(2)));
  EXPECT_TRUE(three.check(script.broker) && later.check(script.broker));
  script.perform(trim(out0, Record{1}));
  script.perform(append("out", numbered(1)));
  EXPECT_EQ(three.check(script.broker), "topic out has 2 committed records");
  script.perform(elect_unclean(out0, {}, Offset{1}));
  script.perform(append("out", {{.value = "later"}}));
  EXPECT_EQ(later.check(script.broker), std::nullopt);
}

TEST_P(Isolation, OpenTransactionHoldsOnlyReadCommittedReaders) {
  script.perform(append("out", numbered(2)));
  ASSERT_EQ(producer.write(out0, {"a"}), none);
  script.perform(append("out", numbered(1)));
  const auto latest = [&](std::int8_t isolation) {
    const protocol::ListOffsetsRequest request{-1, isolation, {{"out", {{0, -1, -1}}}}};
    return script.call({"reader"}, request).topics.at(0).partitions.at(0).offset;
  };
  EXPECT_EQ(latest(0), 4);
  EXPECT_EQ(latest(1), 2);
  const auto uncommitted = fetch_now(script, out0, 2, false);
  EXPECT_EQ(uncommitted.last_stable_offset, 2);
  EXPECT_FALSE(uncommitted.records.empty());
  EXPECT_FALSE(uncommitted.aborted_transactions.has_value());

  protocol::FetchRequest request = Script::fetch_request(out0, 2);
  request.isolation_level = 1;
  const auto parked = script.send({"reader"}, request, 12);
  EXPECT_FALSE(parked.arrived());
  ASSERT_EQ(producer.commit(), none);
  EXPECT_THAT(Script::offsets_in(parked.get()), ElementsAre(2, 3, 4));
}

TEST_P(Isolation, AbortedRecordsStayHiddenWhenTheirStartIsTrimmed) {
  ASSERT_EQ(producer.write(out0, {"a"}), none);
  ASSERT_EQ(producer.write(out0, {"b"}), none);
  script.perform(trim(out0, Record{1}));
  EXPECT_EQ(fetch_now(script, out0, 1, true).last_stable_offset, 1);
  ASSERT_EQ(producer.abort(), none);
  EXPECT_EQ(fetch_now(script, out0, 1, true).aborted_transactions.value().at(0).first_offset, 0);
  EXPECT_THAT(read_committed(script, out0, 1), IsEmpty());
}

TEST_P(Isolation, TruncatedMarkerLeavesATransactionThatNoTimeoutEnds) {
  ASSERT_EQ(producer.write(out0, {"a"}), none);
  ASSERT_EQ(producer.commit(), none);
  script.perform(elect_unclean(out0, 2, Offset{1}));
  script.perform(append("out", numbered(1)));
  script.perform(advance(std::chrono::hours{1}));
  EXPECT_THAT(read_committed(script, out0), IsEmpty());
  EXPECT_THAT(messages_of(find_blockers(script.broker)),
              Contains(HasSubstr("of t lost its marker on out/0")));
  script.perform(abort_transaction("t"));
  EXPECT_THAT(read_committed(script, out0), ElementsAre("0"));
}

TEST_P(Isolation, TruncatedAbortDoesNotHideWhatTakesItsOffsets) {
  ASSERT_EQ(producer.write(out0, {"a", "b"}), none);
  ASSERT_EQ(producer.abort(), none);
  script.perform(elect_unclean(out0, 2, Offset{0}));
  ASSERT_EQ(producer.init(), none);
  ASSERT_EQ(producer.write(out0, {"c"}), none);
  ASSERT_EQ(producer.commit(), none);
  EXPECT_THAT(read_committed(script, out0), ElementsAre("c"));
}

// Interleaves three producers with faults, and keeps its own account of each record's fate.
class RandomTransactions {
 public:
  explicit RandomTransactions(unsigned seed) : random_(seed) {
    script_.create_topic("out", 2, 3);
    for (const char* id : {"a", "b", "c"}) {
      const auto protocol =
          below(2) == 0 ? TransactionProtocol::first : TransactionProtocol::second;
      EXPECT_EQ(producers_.emplace_back(script_, id, protocol).init(), none);
    }
  }

  void step() {
    ScriptedProducer& producer = producers_[static_cast<std::size_t>(below(3))];
    const TopicPartition partition{"out", below(2)};
    const int choice = below(16);
    if (choice < 8) return write(producer, partition);
    if (choice == 8) return script_.perform(move_leader(partition));
    if (choice == 9) {
      const std::int64_t end = script_.broker.topics.require(partition).log.end();
      start_[partition] = std::min(end, start_[partition] + below(3));
      return script_.perform(trim(partition, Record{start_[partition]}));
    }
    if (!open_.contains(producer.id)) return;
    *open_.extract(producer.id).mapped() = choice < 13 ? Fate::committed : Fate::aborted;
    if (choice < 14) {
      ASSERT_EQ(choice < 13 ? producer.commit() : producer.abort(), none);
      return;
    }
    script_.perform(choice == 14 ? abort_transaction(producer.id) : fence_producer(producer.id));
    ASSERT_EQ(producer.init(), none);
  }

  void check_a_reader() {
    const TopicPartition partition{"out", below(2)};
    const std::int64_t end = script_.broker.topics.require(partition).log.end();
    const std::int64_t from = std::min(end, start_[partition] + below(8));
    std::vector<std::string> expected;
    for (const auto& [offset, fate] : written_[partition]) {
      if (*fate == Fate::open) break;
      if (*fate == Fate::committed && offset >= from) expected.push_back(std::to_string(offset));
    }
    ASSERT_EQ(read_committed(script_, partition, from, below(2) == 0 ? 200 : 1 << 20), expected);
  }

 private:
  enum class Fate { open, committed, aborted };

  int below(unsigned limit) { return static_cast<int>(random_() % limit); }

  void write(ScriptedProducer& producer, const TopicPartition& partition) {
    auto& fate = open_[producer.id];
    if (!fate) fate = std::make_shared<Fate>(Fate::open);
    std::vector<std::string> values;
    std::int64_t offset = script_.broker.topics.require(partition).log.end();
    for (int left = 1 + below(3); left > 0; --left, ++offset) {
      values.push_back(std::to_string(offset));
      written_[partition][offset] = fate;
    }
    ASSERT_EQ(producer.write(partition, values), none);
  }

  std::mt19937 random_;
  Script script_{{.brokers = 3}};
  std::deque<ScriptedProducer> producers_;
  std::map<std::string, std::shared_ptr<Fate>> open_;
  std::map<TopicPartition, std::map<std::int64_t, std::shared_ptr<Fate>>> written_;
  std::map<TopicPartition, std::int64_t> start_;
};

TEST(IsolationProperty, ReaderSeesExactlyTheCommittedTransactions) {
  for (unsigned seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    RandomTransactions run(seed);
    for (int step = 0; step < 80; ++step) {
      ASSERT_NO_FATAL_FAILURE(run.step());
      ASSERT_NO_FATAL_FAILURE(run.check_a_reader());
    }
  }
}

}  // namespace
}  // namespace mini_broker
