#include <map>
#include <random>
#include <set>

#include <mini_broker/report.hpp>

#include "mini_broker/core/faults/work.hpp"
#include "tests/unit/share_groups/share_test.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;

class ShareChecksTest : public ShareTest {
 protected:
  void process(const Worker& worker, std::int64_t first, std::int64_t last) {
    for (; first <= last; ++first)
      note_work(script.broker, EventKind::processed, "g", jobs, Record{first}, worker.name, {});
  }
  History history() const { return script.broker.journal.history(0); }
  std::vector<std::string> findings() const {
    std::vector<std::string> messages;
    for (const Finding& finding : check(history()).findings) messages.push_back(finding.message);
    return messages;
  }
};

TEST_F(ShareChecksTest, AcceptingWhatWasNotProcessedIsALossAndRejectingIsNot) {
  a.fetch();
  process(a, 0, 1);
  a.acknowledge(0, 3);
  a.acknowledge(4, 5, AcknowledgeType::reject);
  EXPECT_THAT(findings(),
              testing::ElementsAre("g: records 2-3 of jobs/0 were accepted but never processed"));
  const auto missing = unprocessed(history(), "g");
  ASSERT_EQ(missing.size(), 1);
  EXPECT_EQ(missing[0].message, "g: records 2-5 of jobs/0 were never processed");
}

TEST_F(ShareChecksTest, WorkAfterACrashCountsOnlyForWhatIsAcceptedLater) {
  a.fetch();
  a.acknowledge(0, 0);
  script.perform(crash(b.name));
  for (const int record : {0, 1})
    note_work(script.broker, EventKind::processed, "g", jobs, Record{record}, b.name, {});
  process(a, 2, 5);
  a.acknowledge(1, 5);
  EXPECT_THAT(findings(),
              testing::ElementsAre("g: record 0 of jobs/0 was accepted but never processed"));
  const auto missing = unprocessed(history(), "g");
  ASSERT_EQ(missing.size(), 1);
  EXPECT_EQ(missing[0].message, "g: record 0 of jobs/0 was never processed");
}

TEST_F(ShareChecksTest, AMemberThatNeverAnswersIsStuck) {
  for (int round = 0; round < 3; ++round) {
    EXPECT_THAT(findings(), testing::IsEmpty());
    a.fetch(1);
    script.perform(advance(30s));
  }
  EXPECT_THAT(findings(),
              testing::ElementsAre(testing::HasSubstr("locked until the timeout 3 times")));
}

TEST_F(ShareChecksTest, GivingUpOnARecordAtTheLimitIsNoFinding) {
  for (int round = 1; round <= 5; ++round) {
    EXPECT_EQ(a.fetch(1), fmt::format("0-0 x{}", round));
    a.acknowledge(0, 0, AcknowledgeType::release);
  }
  EXPECT_EQ(a.fetch(1), "1-1 x1");
  EXPECT_TRUE(script.holds(delivery_limit_reached("g", jobs, Record{0})));
  EXPECT_THAT(findings(), testing::IsEmpty());
}

class RandomShareTest : public ShareChecksTest, public testing::WithParamInterface<int> {
 protected:
  void take(Worker& worker, int max_records) {
    for (const RecordRun& run : Worker::runs_in(worker.send_fetch(max_records).get())) {
      for (auto offset = run.first; offset <= run.last; ++offset) {
        EXPECT_FALSE(accepted.contains(offset)) << offset;
        EXPECT_TRUE(holders.emplace(offset, &worker).second) << offset;
        EXPECT_LE(run.deliveries, 5);
      }
    }
  }

  void finish(std::int64_t offset, AcknowledgeType type) {
    Worker& worker = *holders.extract(offset).mapped();
    if (type == AcknowledgeType::accept) process(worker, offset, offset);
    if (type == AcknowledgeType::accept) accepted.insert(offset);
    EXPECT_EQ(worker.acknowledge(offset, offset, type), ErrorCode::none);
  }

  std::map<std::int64_t, Worker*> holders;
  std::set<std::int64_t> accepted;
};

TEST_P(RandomShareTest, NoRecordHasTwoHoldersAndCorrectMembersAreNotBlamed) {
  std::mt19937 random(GetParam());
  const auto below = [&](std::size_t bound) { return static_cast<int>(random() % bound); };
  for (int step = 0; step < 150; ++step) {
    Worker& worker = below(2) == 0 ? a : b;
    const int move = below(20);
    if (move < 2) {
      script.perform(append("jobs", numbered(1 + below(5))));
    } else if (move < 9) {
      take(worker, 1 + below(4));
    } else if (move < 17 && !holders.empty()) {
      finish(std::next(holders.begin(), below(holders.size()))->first,
             move < 15 ? AcknowledgeType::accept : AcknowledgeType::release);
    } else if (move == 17) {
      worker.hang_up();
      std::erase_if(holders, [&](const auto& entry) { return entry.second == &worker; });
    } else if (move > 17) {
      script.perform(move == 18 ? expire_locks("g") : move_leader(jobs));
      holders.clear();
    }
  }
  do {
    while (!holders.empty()) finish(holders.begin()->first, AcknowledgeType::accept);
    take(a, 500);
  } while (!holders.empty());
  EXPECT_TRUE(script.holds(drained("g")));
  EXPECT_THAT(findings(), testing::IsEmpty());
  EXPECT_EQ(check(history()).verdicts.at(Check::lost_processing), Verdict::passed);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomShareTest, testing::Range(0, 20));

}  // namespace
}  // namespace mini_broker
