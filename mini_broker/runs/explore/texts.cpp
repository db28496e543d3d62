// What an exploration tells people.
#include <mini_broker/explore.hpp>

#include <algorithm>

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

std::string coverage_of(const Exploration& exploration) {
  std::vector<std::string> parts;
  std::size_t singles_left = 0;
  for (const auto& [fault, coverage] : exploration.singles) {
    parts.push_back(fmt::format("{} {}/{}", name_of(fault), coverage.struck, coverage.planned));
    singles_left += coverage.planned - coverage.run;
  }
  const Coverage& pairs = exploration.pairs;
  if (pairs.planned > 0) parts.push_back(fmt::format("pairs {}/{}", pairs.struck, pairs.planned));
  std::string text = fmt::format("Covered: {}, at {}. Skipped as equivalent: {}.\n", list_of(parts),
                                 counted(exploration.points, "point"), exploration.equivalent);
  std::vector<std::string> left;
  if (singles_left > 0) left.push_back(counted(singles_left, "single fault"));
  if (pairs.run < pairs.planned) left.push_back(counted(pairs.planned - pairs.run, "pair"));
  if (exploration.points_left_out > 0)
    left.push_back(counted(exploration.points_left_out, "point") + " of a long history");
  if (!left.empty()) text += fmt::format("Left out: {}.\n", list_of(left));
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
  return text + "To pin it in a test:\n" + indented_lines(as_code(problem.smallest.schedule));
}

}  // namespace mini_broker
