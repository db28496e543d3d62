#include "mini_broker/runs/explore/shrinker.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace mini_broker::exploring {
namespace {

constexpr int most_shrinking_rounds = 5;
constexpr std::size_t tries_in_a_round = 16;
// The smallest may depend on a race, so a few are run again and the surest is shown.
constexpr std::size_t shortlist = 3;
constexpr int confirming_runs = 3;
// An earlier point is worth only so much waiting.
constexpr std::chrono::seconds time_to_shrink{3};

// How often a schedule has to pass until its bug would have shown, 99 times in 100. A few runs tell
// its rate only roughly, so each pass makes the next more likely, by Laplace's rule of succession.
int replays_to_trust(int repeats, int reruns) {
  constexpr int most_replays = 50;
  int replays = 0;
  for (double all_pass = 1; all_pass > 0.01 && replays < most_replays; ++replays)
    all_pass *= (reruns - repeats + replays + 1.0) / (reruns + replays + 2);
  return replays;
}

// One schedule's damage may fall on other data in each run, and change what --verify prints.
bool differs_only_in_output(const Attempt& again, const Attempt& before) {
  const auto is_verdict = [](const Attempt& attempt) {
    return attempt.result.outcome == Outcome::failed &&
           attempt.result.reasons.front().kind == FailureKind::verify;
  };
  return is_verdict(again) && is_verdict(before);
}

}  // namespace

std::string cause_of(const RunResult& failure) {
  const Failure& first = failure.reasons.front();
  if (first.where.line != 0) return fmt::format("{}:{}", first.where.file, first.where.line);
  // The test's own words are all that tells its failures apart.
  const std::string& text =
      first.kind == FailureKind::reported && first.subject.empty() ? first.message : first.subject;
  return fmt::format("{} {}", name_of(first.kind), text.substr(0, text.find('\n')));
}

std::optional<Problem> Shrinker::find_problem(std::vector<Tried>& failures) {
  cause_ = cause_of(failures.front().attempt.result);
  failed_ = failures;
  shrink();
  // A hang is slow to show, so it is confirmed if it takes the very same course once more.
  if (const RunResult& first = failed_.front().attempt.result;
      first.hung && plan_.has_message_orders) {
    std::optional<Problem> hang = confirm(0, 1, 1);
    if (hang && !varied_.contains(first.schedule.name)) {
      // That may have been chance.
      hang->smallest.schedule.replays = replays_to_trust(hang->repeats, hang->reruns);
      return hang;
    }
  }
  std::optional<Problem> problem = confirm(0, 1, confirming_runs);
  if (!problem || problem->repeats < confirming_runs) {
    std::optional<Problem> other = confirm(1, shortlist - 1, confirming_runs);
    if (other && (!problem || other->repeats > problem->repeats)) problem = std::move(other);
  }
  const auto certain =
      std::ranges::find_if(failed_, [](const Tried& one) { return !one.attempt.doubtful; });
  if (!problem && certain != failed_.end()) {
    const auto place = static_cast<std::size_t>(certain - failed_.begin());
    if (place >= shortlist) problem = confirm(place, 1, confirming_runs);
    if (!problem) problem = {.smallest = certain->attempt.result, .reruns = confirming_runs};
  }
  // A few at a time, since too many runs at once may be what made them slow.
  constexpr std::size_t batch = 8;
  for (std::size_t first = shortlist; !problem && first < failed_.size(); first += batch)
    problem = confirm(first, batch, 1);
  if (problem) {
    Schedule& schedule = problem->smallest.schedule;
    if (problem->repeats < problem->reruns || varied_.contains(schedule.name))
      schedule.replays = replays_to_trust(problem->repeats, problem->reruns);
    return problem;
  }
  for (Tried& failure : failures) {
    if (auto second = second_runs_.extract(failure.choice))
      failure.attempt = std::move(second.mapped());
  }
  return std::nullopt;
}

void Shrinker::shrink() {
  const auto sort = [this] { std::ranges::sort(failed_, is_smaller, &Tried::choice); };
  sort();
  const auto began = std::chrono::steady_clock::now();
  for (int round = 0; round < most_shrinking_rounds; ++round) {
    const Choice smallest = failed_.front().choice;
    const bool has_time =
        std::chrono::steady_clock::now() - began + failed_.front().attempt.result.took <
        time_to_shrink;
    std::vector<Choice> candidates = has_time ? smaller_than(smallest) : std::vector<Choice>{};
    // Each fault has passed alone and in the usual order, but may only have won a race.
    if (round == 0 && (smallest.faults.size() == 2 || smallest.order != 0)) {
      for (const std::size_t alone : std::set(smallest.faults.begin(), smallest.faults.end()))
        candidates.push_back({{alone}});
    }
    if (candidates.empty()) return;
    for (Tried& tried : workers_.run_all(candidates, {.patience = patience_})) {
      tried_.insert(tried.choice);
      if (has_cause(tried.attempt)) failed_.push_back(std::move(tried));
    }
    sort();
  }
}

std::vector<Choice> Shrinker::smaller_than(const Choice& choice) const {
  std::vector<Choice> candidates;
  for (std::size_t i = 0; i < choice.faults.size(); ++i) {
    const Injection& struck = plan_.injections[choice.faults[i]];
    std::vector<Choice> earlier;
    for (std::size_t other = 0; other < choice.faults[i]; ++other) {
      if (plan_.injections[other].name != struck.name) continue;
      Choice moved = choice;
      moved.faults[i] = other;
      const bool can_run =
          moved.faults.size() == 1 || plan_.can_follow(moved.faults[0], moved.faults[1]);
      if (can_run && !tried_.contains(moved)) earlier.push_back(std::move(moved));
    }
    // Spread evenly, so that each round narrows the range.
    const std::size_t count =
        std::min(earlier.size(), plan_.has_message_orders ? 3 : tries_in_a_round);
    for (std::size_t k = 0; k < count; ++k)
      candidates.push_back(earlier[k * earlier.size() / count]);
  }
  return candidates;
}

std::optional<Problem> Shrinker::confirm(std::size_t first, std::size_t count, int reruns) {
  const std::size_t end = std::min(first + count, failed_.size());
  std::vector<Choice> choices;
  for (std::size_t i = first; i < end; ++i)
    choices.insert(choices.end(), reruns, failed_[i].choice);
  std::map<Choice, int> repeats;
  for (Tried& tried : workers_.run_all(choices, {.patience = 2 * patience_, .confirms = true})) {
    const Attempt& before = std::ranges::find(failed_, tried.choice, &Tried::choice)->attempt;
    if (has_cause(tried.attempt) || differs_only_in_output(tried.attempt, before))
      ++repeats[tried.choice];
    // On the virtual clock, runs differ only if the service races or draws lots.
    if (plan_.has_message_orders && tried.attempt.course != before.course)
      varied_.insert(before.result.schedule.name);
    second_runs_.insert_or_assign(tried.choice, std::move(tried.attempt));
  }
  std::optional<Problem> surest;
  for (std::size_t i = first; i < end; ++i) {
    const int repeated = repeats[failed_[i].choice];
    if (repeated > (surest ? surest->repeats : 0))
      surest = {.smallest = failed_[i].attempt.result, .reruns = reruns, .repeats = repeated};
  }
  return surest;
}

bool Shrinker::has_cause(const Attempt& attempt) const {
  return attempt.result.outcome == Outcome::failed && cause_of(attempt.result) == cause_;
}

}  // namespace mini_broker::exploring
