// No check passes a consumer that made its mistake, and none fails one that did not.
// MINI_BROKER_HISTORIES=10000 plays more histories than the default, and MINI_BROKER_HISTORY=SEED
// prints one.
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <mini_broker/report.hpp>

#include "tests/unit/history/played_group.hpp"

namespace mini_broker {
namespace {

struct Truth {
  // These must not pass.
  std::set<Check> broken;
  // These may fail too, depending on what followed. No other may.
  std::set<Check> perhaps_broken;
  bool all_processed = true;
  bool all_committed = true;
};

Truth truth_of(Mistake mistake) {
  using enum Check;
  switch (mistake) {
    case Mistake::none:
      return {};
    case Mistake::drops_a_record:
      return {{lost_processing}, {}, false};
    case Mistake::repeats_a_record:
      return {{duplicate_processing}};
    case Mistake::swaps_two_records:
      return {{out_of_order_processing}};
    case Mistake::seeks_ahead:
      return {{skipped_records, lost_processing}, {}, false};
    case Mistake::commits_ahead:
      return {{commit_past_delivery, lost_processing}, {skipped_records}, false};
    case Mistake::commits_backwards:
      return {{rewind}};
    case Mistake::commits_for_another:
      return {{commit_by_non_owner}};
    case Mistake::ignores_a_topic:
      return {{}, {}, false, false};
    case Mistake::never_gets_past_a_record:
      return {{stuck_group}, {}, false, false};
  }
  return {};
}

using Counts = std::map<std::string, int>;

// Returns the verdicts that contradict the truth, and counts all of them.
std::vector<std::string> wrong_verdicts(PlayedGroup& played, const History& history,
                                        Counts& counts) {
  Truth truth = truth_of(played.made);
  if (played.lost_its_place) truth.perhaps_broken.insert(Check::offset_reset);
  // A reader that has the member's name, on a partition that the member never fetches, is taken for
  // it.
  if (played.made == Mistake::ignores_a_topic && played.met.contains("shared ids") &&
      played.met.contains("monitors"))
    truth.perhaps_broken.insert(Check::skipped_records);
  std::vector<std::string> wrong;
  for (const auto& [which, verdict] : check(history, "g").verdicts) {
    const bool broken = truth.broken.contains(which);
    if (!broken && truth.perhaps_broken.contains(which)) continue;
    ++counts[fmt::format("{} {}", broken ? "broken" : "sound", name_of(verdict))];
    if (verdict == (broken ? Verdict::passed : Verdict::failed))
      wrong.push_back(fmt::format("{} {}", name_of(which), name_of(verdict)));
    if (broken && verdict == Verdict::failed) ++counts[fmt::format("caught {}", name_of(which))];
  }
  try {
    if (unprocessed(history, "g").empty() != truth.all_processed) wrong.emplace_back("unprocessed");
  } catch (const CheckFailed&) {
    ++counts["unprocessed unknown"];
  }
  if (played.holds(drained("g")) != truth.all_committed) wrong.emplace_back("drained");
  return wrong;
}

TEST(GroundTruth, NoCheckPassesAFaultyConsumerOrFailsACorrectOne) {
  const char* wanted = std::getenv("MINI_BROKER_HISTORIES");
  const int histories = wanted == nullptr ? 180 : std::stoi(wanted);
  constexpr int mistakes = static_cast<int>(Mistake::never_gets_past_a_record);
  Counts counts;
  const char* shown = std::getenv("MINI_BROKER_HISTORY");
  for (int seed = shown == nullptr ? 0 : std::stoi(shown); shown != nullptr || seed < histories;
       ++seed) {
    const auto planned = static_cast<Mistake>(seed % 2 == 0 ? 0 : 1 + seed / 2 % mistakes);
    SCOPED_TRACE(fmt::format("seed {}, mistake {}", seed, static_cast<int>(planned)));
    PlayedGroup played(static_cast<unsigned>(seed), planned);
    const History history = played.broker.journal.history(0);
    ++counts[played.made == Mistake::none ? "correct histories" : "faulty histories"];
    for (const std::string& trouble : played.met) ++counts["with " + trouble];
    const auto wrong = wrong_verdicts(played, history, counts);
    EXPECT_TRUE(wrong.empty()) << fmt::format("{}\n", wrong) << check(history, "g");
    if (shown != nullptr) GTEST_SKIP() << played.transcript();
  }
  for (const auto& [what, count] : counts) std::cout << what << ": " << count << '\n';

  // A checker that always answered "unknown" would get this far.
  EXPECT_GT(counts["broken failed"], 5 * counts["broken unknown"]);
  EXPECT_GT(counts["sound passed"], 5 * counts["sound unknown"]);
  EXPECT_LT(counts["unprocessed unknown"], histories / 10);
  EXPECT_GT(counts["faulty histories"], histories / 3);
  for (const char* trouble : {"shared ids", "aborts", "compaction", "trims", "early trims",
                              "re-created topics", "empty groups", "monitors"}) {
    EXPECT_GT(counts[std::string("with ") + trouble], histories / 20) << trouble;
  }
}

}  // namespace
}  // namespace mini_broker
