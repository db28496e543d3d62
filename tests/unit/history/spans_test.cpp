#include "mini_broker/analysis/trace/spans.hpp"

#include <gmock/gmock.h>
#include <mini_broker/actions.hpp>

#include <fmt/format.h>
#include <mini_broker/page.hpp>

#include "tests/unit/history/story.hpp"

namespace mini_broker {
namespace {

using testing::ElementsAre;

// Event n happens at n ms, and the history is taken at 99 ms.
struct SpansOfStory : testing::Test, Story {
  void act(const Action& action) {
    add(EventKind::action).extra = std::make_shared<EventExtra>(EventExtra{.term = action});
  }
  void enter(std::string state) {
    in_group(EventKind::rebalance_phase, 1).detail = std::move(state);
  }

  // Without the root. A child is indented.
  std::vector<std::string> lines() {
    for (Event& event : history.events) event.time = std::chrono::milliseconds{event.sequence};
    history.taken_at = std::chrono::milliseconds{99};
    spans = spans_of(history, {});
    std::vector<std::string> text;
    for (const Span& span : spans) {
      text.push_back(fmt::format("{}{} {}-{}{}{}", span.parent == 0 ? "" : " ", span.name,
                                 span.start.count() / 1000, span.end.count() / 1000,
                                 span.attributes.contains("mini_broker.unfinished") ? "..." : "",
                                 span.failure.empty() ? "" : " failed"));
    }
    return {text.begin() + 1, text.end()};
  }

  std::vector<Span> spans;
};

TEST_F(SpansOfStory, ARebalanceThatStartsOverIsOneSpan) {
  in_group(EventKind::rebalance_started, 1);
  enter("Assigning");
  enter("Reconciling");
  in_group(EventKind::rebalance_started, 2);
  enter("Assigning");
  in_group(EventKind::group_stable, 3);
  in_group(EventKind::rebalance_started, 3);
  EXPECT_THAT(lines(), ElementsAre("rebalance g 1-6", " Assigning 2-3", " Reconciling 3-5",
                                   " Assigning 5-6", "rebalance g 7-99..."));
}

TEST_F(SpansOfStory, AReassignmentEndsWhenReplacedOrCancelled) {
  for (const int node : {2, 3}) {
    Event& event = in_log(EventKind::reassignment);
    event.stage = Stage::replicas_added;
    event.extra = std::make_shared<EventExtra>(EventExtra{.replicas = {node}});
  }
  in_log(EventKind::reassignment).reason = Reason::cancelled;
  EXPECT_THAT(lines(), ElementsAre("reassign orders/0 1-2", " replicas_added 1-2",
                                   "reassign orders/0 2-3", " replicas_added 2-3"));
  EXPECT_EQ(spans[3].attributes["mini_broker.replicas"], SpanValue(std::string("[3]")));
}

TEST_F(SpansOfStory, AFaultLastsUntilItIsUndone) {
  for (const Action& action :
       {stop_node(1), stop_node(2), cut_off("c", 3), start_node(2), restore("c"), rebalance("g")})
    act(action);
  EXPECT_THAT(lines(), ElementsAre("fault stop_node 1-99...", "fault stop_node 2-4",
                                   "fault cut_off 3-5", "fault rebalance 6-6"));
}

TEST_F(SpansOfStory, WorkIsPairedByClientAndRecord) {
  add(EventKind::processing, 0, 0, "c1");
  add(EventKind::processing, 0, 0, "c2");
  add(EventKind::processing_abandoned, 0, 0, "c2");
  process(0, "c1");
  EXPECT_THAT(lines(), ElementsAre("process orders 1-4", "process orders 2-3 failed"));
}

TEST_F(SpansOfStory, TheFirstFindingIsTimedFromTheLastFaultBeforeIt) {
  act(advance(std::chrono::milliseconds{1}));
  process(0);
  act(rebalance("g"));
  in_group(EventKind::group_stable, 2);
  process(0);
  act(advance(std::chrono::milliseconds{1}));
  EXPECT_THAT(lines(), testing::IsSupersetOf({"finding duplicate_processing 2-5 failed",
                                              "fault to first finding 3-5"}));
  EXPECT_EQ(spans[1].attributes["mini_broker.time_to_first_finding_ms"], SpanValue(4.0));
}

TEST(TimelinePage, KeepsAnyBytesInsideItsData) {
  Story story;
  story.process(0, "</script><!--\xff");
  const std::string page = timeline_page(story.history, {}, {"</title>", {"</SCRIPT>\xfe"}});
  const std::string data = page.substr(page.find(R"(id="data">)"));
  EXPECT_EQ(data.find('<'), data.find("</script>\n<script>"));
  EXPECT_THAT(data, testing::HasSubstr(R"(\u003c/script>\u003c!--\\xff processed record 0)"));
}

}  // namespace
}  // namespace mini_broker
