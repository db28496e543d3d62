// An exploration as one page.
#include <mini_broker/explore.hpp>

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "mini_broker/analysis/page/page_data.hpp"
#include "mini_broker/analysis/page/page_html.hpp"
#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/model/json/forms.hpp"
#include "mini_broker/model/vocabulary.hpp"
#include "mini_broker/runs/explore/fitting.hpp"

namespace mini_broker {
namespace {

// Schedules that differ only in their ceiling are at one point.
Point bare_point(Point point, std::string_view kept = {}) {
  std::erase_if(point.fields, [kept](const auto& field) {
    return field.first != kept && is_rule_option(field.first);
  });
  return point;
}

std::string row_label(const Point& point) { return to_string(bare_point(point, "skip")); }

json::Json write_planned(const PlannedSchedule& planned) {
  json::Json object{{"name", json::encode_prose(planned.name)},
                    {"outcome", planned.outcome ? name_of(*planned.outcome) : "left_out"}};
  if (planned.is_single) {
    object["fault"] = name_of(planned.fault);
    object["point"] = json::encode_prose(row_label(planned.point));
  }
  if (!planned.reason.empty()) object["reason"] = json::encode_prose(planned.reason);
  if (planned.problem) object["problem"] = *planned.problem;
  return object;
}

std::string run_data(const RunResult& run) {
  PageText text{run.schedule.name};
  for (const Failure& failure : run.reasons) text.failures.push_back(failure.message);
  return page_data(run.history, run.snapshot, check(run.history), text);
}

// Where the first fault struck, and the event of the run without faults that it was planned at.
json::Json write_parting(const RunResult& run, const Exploration& found) {
  const auto& rules = run.schedule.rules;
  const auto first = std::ranges::find_if_not(rules, exploring::is_set_up);
  if (first == rules.end()) return nullptr;
  const Term fired = bare_point(first->when);
  const auto struck = std::ranges::find_if(run.history.events, [&](const Event& event) {
    return event.kind == EventKind::rule_fired && event.extra->term == fired;
  });
  const auto& plain = found.baseline.history.events;
  if (struck == run.history.events.end() || plain.empty()) return nullptr;
  const auto planned = std::ranges::find_if(found.schedules, [&](const PlannedSchedule& one) {
    return one.event != 0 && one.point == first->when;
  });
  // Some requests leave no event, so their time has to do.
  const auto then =
      std::min(std::ranges::lower_bound(plain, struck->time, {}, &Event::time), plain.end() - 1);
  return {{"run", struck->sequence},
          {"baseline", planned == found.schedules.end() ? then->sequence : planned->event}};
}

}  // namespace

std::string exploration_page(const Exploration& found, const std::string& title) {
  std::vector<std::string> problems;
  problems.reserve(found.problems.size());
  for (const Problem& problem : found.problems) {
    problems.push_back(fmt::format(R"({{"parting":{},"run":{}}})",
                                   json::compact(write_parting(problem.smallest, found)),
                                   run_data(problem.smallest)));
  }
  return page_with(fmt::format(R"({{"title":{},"summary":{},"schedules":{},"baseline":{},)"
                               R"("problems":[{}]}})",
                               json::prose_literal(title), json::prose_literal(summary(found)),
                               json::list_text(found.schedules, write_planned),
                               problems.empty() ? "null" : run_data(found.baseline),
                               fmt::join(problems, ",")));
}

}  // namespace mini_broker
