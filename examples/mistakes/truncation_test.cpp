// After an unclean election, old offsets hold new records. librdkafka notices that from 2.1.0 on,
// by leader epochs. Earlier versions read on as if nothing had happened.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "examples/common/group_test.hpp"

using namespace mini_broker;

// Books the entries of one partition, which their producer numbers without gaps.
struct Bookkeeper {
  Settings settings;
  Handler book;
  bool checks_numbers = true;

  void operator()(const std::stop_token& stop) const {
    support::Consumer consumer(support::with(
        settings, {{"enable.auto.commit", "false"}, {"auto.offset.reset", "earliest"}}));
    consumer.subscribe({"events"});
    std::int64_t next = 0;
    std::optional<std::int64_t> went_back_for;
    while (const auto entry = consumer.poll(stop)) {
      const std::int64_t number = std::stoll(entry->value.value_or(""));
      if (checks_numbers && number < next) continue;
      // Only once, because the missing entries may be gone for good.
      if (checks_numbers && number > next && went_back_for != next) {
        went_back_for = next;
        const Offset back{std::max<std::int64_t>(0, entry->offset - (number - next))};
        support::must(consumer.seek(entry->partition, back), "seek");
        continue;
      }
      book(*entry);
      next = number + 1;
      consumer.commit(*entry);
    }
  }
};

class UncleanElection : public GroupTest {
 protected:
  static bool client_knows_epochs() { return rd_kafka_version() >= 0x020100ff; }

  // Entries 0 to 9 are read. Then the log is cut to 6 records, and gets entries 10 to `last`.
  Offsets entries_booked(bool checks_numbers, int last) {
    create_events(1, 10);
    std::vector<Message> later = numbered(last + 1);
    later.erase(later.begin(), later.begin() + 10);

    Offsets booked;
    std::atomic<bool> done = false;
    const auto book = [&, report = handler_of("a")](const support::Received& entry) {
      report(entry);
      booked.push_back(std::stoll(entry.value.value_or("")));
      done = booked.back() == last;
    };
    auto running = spawn(Bookkeeper{settings_of("a"), book, checks_numbers});
    kafka.eventually(drained("app"));
    // Between two fetches, so that none sees the log cut and not yet refilled.
    kafka.when(request("Fetch").partition(events0))
        .then(elect_unclean(events0, 2, Offset{6}), append("events", later));
    kafka.eventually("the last entry", [&] { return done.load(); });
    running.stop();
    return booked;
  }
};

TEST_F(UncleanElection, OnlyAClientWithoutEpochsMissesNewRecords) {
  const Offsets booked = entries_booked(/*checks_numbers=*/false, 15);
  if (client_knows_epochs()) {
    EXPECT_EQ(booked, runs({{0, 15}}));
    EXPECT_THAT(kafka.history(), ProcessedExactlyOnce("app"));
  } else {
    EXPECT_EQ(booked, runs({{0, 9}, {14, 15}}));
    EXPECT_THAT(kafka.history(), HasFinding(Check::skipped_records));
    EXPECT_THAT(kafka.history(), HasFinding(Check::lost_processing));
  }
}

TEST_F(UncleanElection, NumberedEntriesShowTheGap) {
  EXPECT_EQ(entries_booked(/*checks_numbers=*/true, 15), runs({{0, 15}}));
  EXPECT_THAT(kafka.history(), ProcessedExactlyOnce("app"));
}

// The log now ends before the consumer's position, so auto.offset.reset decides.
TEST_F(UncleanElection, ShorterLogResetsOnlyAClientWithoutEpochs) {
  const Offsets booked = entries_booked(/*checks_numbers=*/false, 10);
  if (client_knows_epochs()) {
    EXPECT_EQ(booked, runs({{0, 10}}));
    EXPECT_THAT(kafka.history(), ProcessedExactlyOnce("app"));
  } else {
    EXPECT_EQ(booked, runs({{0, 9}, {0, 5}, {10, 10}}));
    EXPECT_THAT(kafka.history(), HasFinding(Check::offset_reset));
    EXPECT_THAT(kafka.history(), HasFinding(Check::duplicate_processing));
  }
}

TEST_F(UncleanElection, NumberedEntriesSurviveTheReset) {
  EXPECT_EQ(entries_booked(/*checks_numbers=*/true, 10), runs({{0, 10}}));
  EXPECT_THAT(kafka.history(), ProcessedExactlyOnce("app"));
}
