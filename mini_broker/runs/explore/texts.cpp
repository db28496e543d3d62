// What an exploration tells people.
#include <mini_broker/explore.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "mini_broker/base/errors.hpp"

namespace mini_broker {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// Each line is indented and safe for a terminal.
std::string indented_lines(std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines += fmt::format("  {}\n", printable(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

// "LABEL: a, b, c." in lines that fit a terminal. Nothing without items.
std::string wrapped_list(std::string_view label, const std::vector<std::string>& items) {
  constexpr std::size_t width = 100;
  if (items.empty()) return {};
  std::string text;
  std::string line = fmt::format("{}:", label);
  for (const std::string& item : items) {
    if (line.size() + item.size() + 2 > width) text += std::exchange(line, " ") + '\n';
    line += fmt::format(" {}{}", item, &item == &items.back() ? '.' : ',');
  }
  return text + line + '\n';
}

std::string coverage_of(const Exploration& exploration) {
  std::vector<std::string> covered;
  std::vector<std::string> missed;
  std::vector<std::string> left;
  std::size_t singles_left = 0;
  const auto sort_in = [&](std::string_view name, const Coverage& coverage) {
    if (coverage.struck > 0) {
      covered.push_back(fmt::format("{} {}/{}", name, coverage.struck, coverage.planned));
    } else if (coverage.run > 0) {
      missed.emplace_back(name);
    }
  };
  for (const auto& [fault, coverage] : exploration.singles) {
    sort_in(name_of(fault), coverage);
    singles_left += coverage.planned - coverage.run;
    if (coverage.run == 0)
      left.push_back(fmt::format("{}{}", left.empty() ? "among them all of " : "", name_of(fault)));
  }
  const Coverage& pairs = exploration.pairs;
  sort_in("pairs", pairs);
  if (const std::size_t orders = exploration.orders.struck; orders > 0)
    covered.push_back(fmt::format("other message orders {}", orders));
  if (singles_left > 0) left.insert(left.begin(), counted(singles_left, "single fault"));
  if (pairs.run < pairs.planned) left.push_back(counted(pairs.planned - pairs.run, "pair"));
  if (exploration.points_left_out > 0)
    left.push_back(counted(exploration.points_left_out, "point") + " of a long history");
  return wrapped_list("Covered", covered) +
         fmt::format("The test has {}. Skipped as equivalent: {}.\n",
                     counted(exploration.points, "point"), exploration.equivalent) +
         wrapped_list("Left out", left) + wrapped_list("Tried, but never struck", missed);
}

std::string_view words_for(Divergence why) {
  constexpr std::array<std::string_view, 5> words{
      "never reached the point", "could not do the fault there",
      "stalled on input that was kept back", "ended before the service heard",
      "ended in the middle of the fault or ran out of real time"};
  return words.at(static_cast<std::size_t>(why));
}

// What a pass does not speak for.
std::string gaps_of(const Exploration& exploration) {
  std::string text;
  std::vector<std::string> reasons;
  for (const auto& [why, count] : exploration.divergences)
    reasons.push_back(fmt::format("{} {}", count, words_for(why)));
  if (!reasons.empty()) text += fmt::format("Diverged: {}.\n", fmt::join(reasons, ", "));
  std::map<std::string, std::vector<std::string_view>> by_need;
  for (const auto& [fault, need] : exploration.unfit) by_need[need].push_back(name_of(fault));
  for (const auto& [need, names] : by_need) {
    text += fmt::format("Did not fit: {}, which need{} {}.\n", fmt::join(names, ", "),
                        names.size() == 1 ? "s" : "", need);
  }
  std::vector<std::string_view> off;
  for (const Fault fault : exploration.off) off.push_back(name_of(fault));
  if (!off.empty()) text += fmt::format("Off: {}.\n", fmt::join(off, ", "));
  const bool has_long_faults = std::ranges::any_of(
      std::array{Fault::reassignment, Fault::node_restart, Fault::rolling_restart, Fault::outage},
      [&](Fault fault) { return exploration.singles.contains(fault); });
  if (exploration.shortened && has_long_faults) {
    text += fmt::format(
        "Faults were far shorter than in production: a node was down for {} ms, and writes failed "
        "for {} ms. They have their true length on the virtual clock, in a test that ends at a "
        "wait.\n",
        exploration.shortened->node_down.count(), exploration.shortened->outage.count());
  }
  return text;
}

}  // namespace

std::string summary(const Exploration& exploration) {
  if (exploration.baseline.outcome != Outcome::passed) {
    return exploration.cancelled ? "Cancelled during the run without faults.\n"
                                 : "The run without faults failed, so nothing was explored.\n";
  }
  const Progress& counts = exploration.counts;
  std::string text;
  if (counts.done() > 0 || exploration.inconclusive.empty()) {
    text = fmt::format(
               "Explored {} in {:.1f} s, up to {} at once: {} passed, {} failed, {} diverged.\n",
               counted(counts.done(), "schedule"),
               std::chrono::duration<double>(exploration.took).count(), exploration.parallel,
               counts.passed, counts.failed, counts.diverged) +
           coverage_of(exploration);
  }
  text += gaps_of(exploration);
  if (exploration.stalls > 0) {
    text += fmt::format("{} seemed to hang, but not when run again with more patience.\n",
                        counted(exploration.stalls, "schedule"));
  }
  if (exploration.cancelled) {
    text += "The exploration was cancelled.\n";
  } else if (!exploration.inconclusive.empty()) {
    text += fmt::format("The exploration shows {}. {}\n",
                        counts.passed == 0 ? "nothing" : "too little", exploration.inconclusive);
  }
  return text;
}

std::string describe(const RunResult& result) {
  std::string text = fmt::format("The schedule \"{}\" {}.\n", printable(result.schedule.name),
                                 name_of(result.outcome));
  for (const Failure& failure : result.reasons) {
    const std::string& message = failure.message;
    const SourceLine where = failure.where;
    text += indented_lines(
        where.line == 0 ? message : fmt::format("{}:{}: {}", where.file, where.line, message));
  }
  if (!result.healing.empty())
    text += printable(fmt::format("So that it could go on: {}.", list_of(result.healing))) + '\n';
  if (result.outcome == Outcome::failed) text += "Timeline:\n" + timeline(result.history);
  return text;
}

std::string describe(const Problem& problem, std::string (*as_code)(const Schedule&)) {
  std::vector<std::string_view> faults;
  for (const Fault fault : problem.faults) faults.push_back(name_of(fault));
  std::string text = describe(problem.smallest);
  text += fmt::format("{} failed in this way, under {}.\n", counted(problem.schedules, "schedule"),
                      list_of(faults));
  if (problem.repeats == 0) {
    text += fmt::format("This one did not repeat in {}, so it depends on a race.\n",
                        counted(problem.reruns, "more run"));
  } else {
    text += fmt::format("This one failed again in {} of {}.\n", problem.repeats,
                        counted(problem.reruns, "run"));
  }
  if (const int replays = problem.smallest.schedule.replays; replays > 1)
    text += fmt::format("One pass proves little, so a replay runs it up to {} times.\n", replays);
  return text + "To pin it in a test:\n" + indented_lines(as_code(problem.smallest.schedule));
}

}  // namespace mini_broker
