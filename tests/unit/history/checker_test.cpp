#include <gmock/gmock.h>

#include <random>

#include <mini_broker/report.hpp>

#include "tests/unit/history/story.hpp"

namespace mini_broker {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

class Checks : public testing::Test, public Story {
 protected:
  Checks() { append(0, 9); }

  Verdict verdict(Check which) { return check(history).verdicts.at(which); }
  std::vector<std::string> found() {
    std::vector<std::string> messages;
    for (const Finding& finding : check(history).findings) messages.push_back(finding.message);
    return messages;
  }
};

TEST(EmptyHistory, PassesNothing) {
  EXPECT_THAT(check(History{}).verdicts, Each(Pair(testing::_, Verdict::unknown)));
}

TEST_F(Checks, CorrectConsumerPassesEveryCheck) {
  in_group(EventKind::group_stable, 1);
  reset(0, 0, Reason::earliest);
  deliver(0, 9);
  process_all(0, 4);
  commit(5);
  in_group(EventKind::group_stable, 2);
  deliver(5, 9);
  process_all(5, 9);
  commit(10);
  EXPECT_THAT(check(history).verdicts, Each(Pair(testing::_, Verdict::passed)));

  history.dropped = 1;
  EXPECT_THAT(check(history).verdicts, Each(Pair(testing::_, Verdict::unknown)));
}

TEST_F(Checks, CommitOfTheLowestNumberCoversNothing) {
  deliver(0, 9);
  process(0);
  commit(INT64_MIN);
  EXPECT_THAT(found(), IsEmpty());
  commit(INT64_MIN, "");
  commit(10);
  EXPECT_EQ(verdict(Check::lost_processing), Verdict::failed);
}

TEST_F(Checks, LaterPartOfAHistoryIsNotJudgedAsWhole) {
  deliver(0, 9);
  process_all(0, 9);
  commit(10);
  history.events.erase(history.events.begin(), history.events.begin() + 5);
  EXPECT_THAT(check(history).verdicts, Each(Pair(testing::_, Verdict::unknown)));
}

TEST_F(Checks, GapInDeliveriesIsSkipped) {
  deliver(0, 3);
  deliver(7, 9);
  EXPECT_THAT(found(), ElementsAre("g: records 4-6 of orders/0 were skipped"));
}

TEST_F(Checks, FirstResetToLatestSkips) {
  reset(0, 10, Reason::latest);
  EXPECT_THAT(found(), ElementsAre("g: records 0-9 of orders/0 were skipped by a reset to latest"));
}

TEST_F(Checks, SeededOffsetIsNoFinding) {
  commit(5, "");
  deliver(5, 9);
  process_all(5, 9);
  commit(10);
  EXPECT_THAT(found(), IsEmpty());
  EXPECT_THAT(unprocessed(history, "g"), IsEmpty());
}

TEST_F(Checks, LowerCommitIsARewindAndShowsBothCommits) {
  deliver(0, 9);
  commit(8);
  commit(3);
  ASSERT_THAT(found(), ElementsAre("g: the offset on orders/0 fell from 8 to 3"));
  EXPECT_THAT(check(history).findings[0].events,
              ElementsAre(testing::Field(&Event::offset, 8), testing::Field(&Event::offset, 3)));
}

TEST_F(Checks, CommitPastDelivery) {
  deliver(0, 4);
  commit(7);
  EXPECT_THAT(found(),
              ElementsAre("g: records 5-6 of orders/0 were committed without being delivered"));
}

TEST_F(Checks, AmbiguousDeliveryLeavesTheCommitUnjudged) {
  in_log(EventKind::delivered, 0, 9).ambiguous = true;
  commit(10);
  EXPECT_EQ(verdict(Check::commit_past_delivery), Verdict::unknown);
}

TEST_F(Checks, CommitByNonOwner) {
  deliver(0, 9);
  commit(5).owner = "c2";
  EXPECT_THAT(found(), ElementsAre("g: c1 committed on orders/0, which c2 owns"));
}

TEST_F(Checks, ResetAfterTheOffsetExpired) {
  deliver(0, 9);
  commit(10);
  add(EventKind::offset_expired, -1, 10);
  reset(0, 0, Reason::earliest);
  EXPECT_THAT(found(), ElementsAre("g: c1 lost its place on orders/0 and reset to earliest"));
}

TEST_F(Checks, AGroupHasNoPlaceToLoseInATopicThatWasMadeAgain) {
  deliver(0, 9);
  commit(10);
  in_log(EventKind::topic_deleted);
  append(0, 1);
  reset(0, 0, Reason::earliest);
  deliver(0, 1);
  commit(2);
  EXPECT_THAT(found(), IsEmpty());
  add(EventKind::offset_expired, -1, 2);
  reset(0, 0, Reason::earliest);
  EXPECT_EQ(verdict(Check::offset_reset), Verdict::failed);
}

TEST_F(Checks, AnAbortedRecordIsProcessedOnceTooOften) {
  append(10, 11).transactional_id = "t";
  in_log(EventKind::transaction_aborted).transactional_id = "t";
  deliver(0, 12);
  process_all(0, 9);
  EXPECT_EQ(verdict(Check::duplicate_processing), Verdict::passed);
  process_all(10, 11);
  EXPECT_THAT(found(), ElementsAre("g: records 10-11 of orders/0 were aborted and yet processed; "
                                   "read with isolation.level=read_committed"));
}

TEST_F(Checks, WorkUnderAMisspeltNameIsNotOverlooked) {
  deliver(0, 9);
  process(0).group = "G";
  commit(10);
  EXPECT_THAT(found(), ElementsAre(testing::HasSubstr("reported for \"G\", and no group has")));
  EXPECT_EQ(check(history, "g").verdicts.at(Check::lost_processing), Verdict::failed);
  // It may be the word of this reader, which has no group.
  in_log(EventKind::delivered, 0, 9);
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Checks, AGroupNeedNotReportWorkBecauseAnotherDoes) {
  deliver(0, 9);
  commit(10);
  deliver(0, 9).group = "audit";
  process(0).group = "audit";
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Checks, TruncationLosesOnlyAcknowledgedWrites) {
  in_log(EventKind::truncated, 6, 9);
  EXPECT_THAT(found(),
              ElementsAre("records 6-9 of orders/0 were acknowledged to p1 and then lost"));
  in_log(EventKind::append_unacknowledged, 0, 9).cause = 1;
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(Checks, RecordsThatWereDeliveredMayBeCommittedAfterTruncation) {
  deliver(0, 9);
  in_log(EventKind::truncated, 6, 9);
  commit(10);
  EXPECT_EQ(verdict(Check::commit_past_delivery), Verdict::passed);
}

TEST_F(Checks, RepeatedAppend) {
  in_log(EventKind::append_repeated, 10, 19).cause = 1;
  EXPECT_THAT(found(),
              ElementsAre("records 10-19 of orders/0 were stored a second time, by a retry of p1"));
}

TEST_F(Checks, RebalanceIsStuckOnlyOnceItHasLasted) {
  in_group(EventKind::group_stable, 1);
  in_group(EventKind::rebalance_started, 1);
  EXPECT_EQ(verdict(Check::stuck_group), Verdict::unknown);
  history.taken_at = std::chrono::seconds{30};
  EXPECT_EQ(verdict(Check::stuck_group), Verdict::failed);
  history.debug = true;
  EXPECT_EQ(verdict(Check::stuck_group), Verdict::unknown);
}

TEST_F(Checks, SameRecordInEveryGenerationIsStuckUntilCommitted) {
  for (int generation = 1; generation <= 3; ++generation) {
    in_group(EventKind::group_stable, generation);
    deliver(0, 9);
  }
  EXPECT_EQ(verdict(Check::stuck_group), Verdict::failed);
  commit(1);
  EXPECT_EQ(verdict(Check::stuck_group), Verdict::passed);
}

TEST_F(Checks, ReplayIsOneDuplicateAndNoDisorder) {
  process_all(0, 5);
  process_all(3, 9);
  EXPECT_THAT(found(), ElementsAre("g: records 3-5 of orders/0 were processed more than once"));
}

TEST_F(Checks, CommitPastUnprocessedRecords) {
  deliver(0, 9);
  commit(6);
  EXPECT_EQ(verdict(Check::lost_processing), Verdict::unknown);
  process_all(0, 3);
  EXPECT_THAT(found(),
              ElementsAre("g: records 4-5 of orders/0 were committed but never processed"));
}

TEST_F(Checks, NextStartMaySkipOrRepeatWhatACrashedThreadFinished) {
  deliver(0, 9);
  process_all(0, 3);
  commit(4);
  finish_after_crash(4);
  finish_after_crash(5);
  EXPECT_EQ(unprocessed(history, "g").at(0).first, 4);
  deliver(4, 9);
  commit(5);
  process_all(5, 9);
  commit(10);
  EXPECT_THAT(found(), IsEmpty());
  EXPECT_EQ(verdict(Check::lost_processing), Verdict::passed);
  EXPECT_THAT(unprocessed(history, "g"), IsEmpty());
}

TEST_F(Checks, WhatWasCommittedBeforeACrashedThreadFinishedItIsLost) {
  deliver(0, 9);
  commit(1);
  finish_after_crash(0);
  process_all(1, 9);
  commit(10);
  EXPECT_THAT(found(), ElementsAre("g: record 0 of orders/0 was committed but never processed"));
}

TEST_F(Checks, ResetPastWhatACrashedThreadFinishedLosesIt) {
  deliver(0, 9);
  process_all(0, 8);
  finish_after_crash(9);
  reset(0, 10, Reason::latest);
  commit(10);
  EXPECT_THAT(found(), ElementsAre("g: record 9 of orders/0 was committed but never processed"));
}

TEST_F(Checks, AbandonedWorkExcusesNothing) {
  deliver(0, 9);
  add(EventKind::processing_abandoned, 0, 0);
  commit(1);
  EXPECT_THAT(found(), ElementsAre("g: record 0 of orders/0 was committed but never processed"));
}

TEST_F(Checks, AbortedRecordsAndMarkersNeedNoProcessing) {
  append(10, 12).transactional_id = "t";
  in_log(EventKind::transaction_aborted).transactional_id = "t";
  append(14, 14);
  deliver(0, 14);
  process_all(0, 9);
  process(14);
  commit(15);
  EXPECT_EQ(verdict(Check::lost_processing), Verdict::passed);
}

TEST_F(Checks, OutOfOrderProcessing) {
  for (const int record : {0, 2, 1}) process(record);
  EXPECT_THAT(found(), ElementsAre("g: record 1 of orders/0 was first processed after record 2"));
}

TEST_F(Checks, FormerOwnerCarriesOnBesideTheNewOne) {
  process(0, "c1");
  process(1, "c2");
  EXPECT_EQ(verdict(Check::concurrent_processing), Verdict::passed);
  process(2, "c1").owner = "c2";
  EXPECT_EQ(verdict(Check::concurrent_processing), Verdict::failed);
}

TEST(CheckerProperty, NamesExactlyTheRecordsThatWereLostOrRepeated) {
  constexpr int records = 40;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    Story story;
    story.append(0, records - 1);
    story.deliver(0, records - 1);
    std::vector<int> times(records);
    for (int i = 0; i < records; ++i) {
      const auto record = random() % records;
      ++times[record];
      story.process(static_cast<std::int64_t>(record));
    }
    story.commit(records);

    std::vector<int> reported(records, 1);
    for (const Finding& finding : check(story.history).findings) {
      for (auto record = finding.first; record <= finding.last; ++record) {
        reported.at(record) += (finding.check == Check::duplicate_processing) -
                               (finding.check == Check::lost_processing);
      }
    }
    ASSERT_EQ(reported, times) << "seed " << seed;
  }
}

}  // namespace
}  // namespace mini_broker
