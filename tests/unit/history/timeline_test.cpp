#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>

#include <mini_broker/snapshot.hpp>

#include "mini_broker/base/text.hpp"
#include "tests/unit/history/story.hpp"

namespace mini_broker {
namespace {

TEST(Timeline, FoldsRunsButNotAcrossAFault) {
  Story story;
  story.deliver(0, 9);
  for (int record = 0; record < 5; ++record) {
    if (record == 4) story.add(EventKind::action).detail = "rebalance(group g)";
    story.process(record);
    story.commit(record + 1);
  }
  EXPECT_EQ("\n" + timeline(story.history), R"(
      0.0 ms  g: c1 was sent records 0-9 of orders/0
      0.0 ms  g: c1 processed records 0-3 of orders/0
      0.0 ms  g: c1 committed offset 4 on orders/0, in steps from 1
      0.0 ms  g: >> rebalance(group g)
      0.0 ms  g: c1 processed record 4 of orders/0
      0.0 ms  g: c1 committed offset 5 on orders/0
)");
}

TEST(Timeline, ARunThatTookSecondsSaysWhenItEnded) {
  using namespace std::chrono_literals;
  Story story;
  story.deliver(0, 0).time = 1ms;
  story.deliver(1, 1).time = 900ms;
  story.commit(1).time = 5s;
  story.deliver(2, 2).time = 6s;
  story.commit(3).time = 45s;
  story.process(2).time = 46s;
  EXPECT_EQ("\n" + timeline(story.history), R"(
      1.0 ms  g: c1 was sent records 0-2 of orders/0, until 6000.0 ms
   5000.0 ms  g: c1 committed offset 3 on orders/0, in steps from 1, until 45000.0 ms
  46000.0 ms  g: c1 processed record 2 of orders/0
)");
}

TEST(Timeline, LongOneKeepsTheFiredRuleAndTheEnd) {
  Story story;
  for (int generation = 1; generation <= 500; ++generation) {
    story.in_group(EventKind::group_stable, generation);
    if (generation == 100) story.add(EventKind::rule_fired).detail = "rule 1";
  }
  const std::string text = timeline(story.history, 20);
  EXPECT_LE(std::ranges::count(text, '\n'), 23);
  for (const char* part : {"generation 100 ", "rule 1", "generation 101 ", "generation 500 "})
    EXPECT_THAT(text, testing::HasSubstr(part));
}

TEST(Printable, KeepsTextAndEscapesWhatCouldDriveATerminal) {
  EXPECT_EQ(printable("größe 日本"), "größe 日本");
  for (const char* text : {"\x1b[2J", "a\nb", "\xff", "\xe2\x82", "\xc2\x9b", "\xc0\x80"}) {
    EXPECT_TRUE(std::ranges::all_of(printable(text), [](char c) { return c >= ' ' && c <= '~'; }))
        << testing::PrintToString(text);
  }
}

TEST(Diff, LayoutLeavesOffsetsOut) {
  const Snapshot before{.topics = {{"orders", {{.leader = 1}}}}};
  const Snapshot after{.topics = {{"orders", {{.leader = 2, .log_end = 3}}}}};
  EXPECT_THAT(diff(before, before), testing::IsEmpty());
  EXPECT_THAT(diff(before, after, Compare::layout),
              testing::ElementsAre("orders/0 leader: 1 -> 2"));
  EXPECT_THAT(diff(before, after),
              testing::ElementsAre("orders/0 leader: 1 -> 2", "orders/0 log end: 0 -> 3"));
}

}  // namespace
}  // namespace mini_broker
