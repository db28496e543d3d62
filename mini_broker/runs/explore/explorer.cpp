#include <mini_broker/explore.hpp>

#include <sys/resource.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/model/vocabulary.hpp"
#include "mini_broker/runs/explore/agenda.hpp"
#include "mini_broker/runs/explore/shrinker.hpp"

namespace mini_broker::exploring {
namespace {

using Clock = std::chrono::steady_clock;

void check_options(const ExploreOptions& options) {
  if (options.faults.empty() && options.own_faults.empty())
    refuse("there are no faults to explore");
  for (const OwnFault& fault : options.own_faults) {
    if (fault.name.empty() || fault.actions.empty())
      refuse("a fault of your own needs a name and an action");
    for (const Action& action : fault.actions) check_fields(TermKind::action, action);
  }
  if (options.runs == 0) refuse("runs must be at least 1");
  if (options.max_failures == 0) refuse("max_failures must be at least 1");
  if (options.time.count() <= 0) refuse("time must be positive");
  if (options.patience.count() <= 0) refuse("patience must be positive");
  if (options.shard >= options.shards)
    refuse("shard is {}, but {} shards are counted from 0", options.shard, options.shards);
  constexpr std::size_t most_parallel = 1024;
  if (options.parallel > most_parallel)
    refuse("parallel is {}, but at most {} runs go at once", options.parallel, most_parallel);
}

// A run mostly waits for the clients' timers, so many fit on one core.
std::size_t usual_parallel() {
  constexpr std::size_t runs_per_core = 16;
  constexpr std::size_t files_per_run = 128;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const std::size_t wanted = runs_per_core * std::max(std::thread::hardware_concurrency(), 1U);
  return std::clamp<std::size_t>(files.rlim_cur / files_per_run, 1, wanted);
}

std::string why_inconclusive(const Observation& run, const Plan& plan) {
  if (!run.connected) return "No client connected to the cluster.";
  if (!plan.has_records) return "A client connected, but none consumed or produced a record.";
  if (plan.injections.empty()) return "None of the faults fits a point of this test.";
  return {};
}

// How many single faults got to their point, and how many runs ended without getting there.
struct Reach {
  std::size_t reached = 0;
  std::size_t missed = 0;
  std::string example;
};

// Runs the schedules of a plan, and fills in the report.
class Explorer {
 public:
  Explorer(const Runner& runner, const ExploreOptions& options, const Plan& plan,
           std::chrono::microseconds patience, Exploration& report)
      : options_(options),
        plan_(plan),
        workers_(runner, plan, report.parallel, options.cancel),
        agenda_(plan, options),
        patience_(patience),
        report_(report) {}

  void explore() {
    std::vector<std::size_t> singles(agenda_.singles().begin(), agenda_.singles().end());
    std::ranges::sort(singles, {}, [this](std::size_t place) {
      return std::pair(plan_.injections[place].site, place);
    });
    for (const std::size_t place : singles) {
      ++report_.singles[plan_.injections[place].fault].planned;
      listed({{place}});
    }
    report_.counts.expected =
        options_.pairs ? options_.runs : std::min(agenda_.singles().size(), options_.runs);
    // The results of one stretch may allow pairs for the next.
    for (std::size_t before = SIZE_MAX; may_start() && std::exchange(before, started_) != started_;)
      run_stretch();
    report_.counts.expected = report_.counts.done();
    report_.pairs.planned = agenda_.pairs_known();
  }

  // Empty unless a whole kind of schedule never got to its point, so that a pass would say nothing
  // about it. One or two misses may be races, unless the test has no other point for that fault.
  [[nodiscard]] std::string what_never_struck() const {
    constexpr std::size_t enough = 3;
    std::vector<std::string> untried;
    std::string example;
    const auto look = [&](const Reach& reach, std::size_t planned, const std::string& name) {
      if (reach.reached > 0 || reach.missed < std::min(enough, planned)) return;
      untried.push_back(name);
      example = reach.example;
    };
    for (const auto& [fault, reach] : reach_by_fault_) {
      look(reach, options_.shards > 1 ? enough : report_.singles.at(fault).planned,
           fmt::format("of the fault \"{}\"", name_of(fault)));
    }
    look(reach_in_groups_, enough, "in a consumer group");
    if (untried.empty()) return {};
    return fmt::format(
        "No point {} was reached. Groups, topics and clients must have the same names in every "
        "run. For example:\n{}",
        fmt::join(untried, " or "), example);
  }

 private:
  void run_stretch() {
    workers_.work(
        options_.runs - started_, {.patience = patience_},
        [this] {
          std::optional<Choice> choice = may_start() ? agenda_.next() : std::nullopt;
          if (choice) ++started_;
          return choice;
        },
        [this](Tried tried) {
          agenda_.note(tried.choice, tried.attempt.result.outcome, tried.attempt.shapes);
          take(std::move(tried));
          const auto certain = std::ranges::count_if(
              unjudged_, [](const Tried& failure) { return !failure.attempt.doubtful; });
          return report_.counts.failed + certain < options_.max_failures;
        });
    const auto judging = Clock::now();
    judge();
    began_ += Clock::now() - judging;
  }

  [[nodiscard]] bool may_start() const {
    const auto spent = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - began_);
    return started_ < options_.runs && spent < options_.time &&
           report_.counts.failed + unjudged_.size() < options_.max_failures &&
           !options_.cancel.stop_requested();
  }

  void take(Tried tried) {
    tried_.insert(tried.choice);
    if (tried.attempt.result.outcome == Outcome::failed) {
      unjudged_.push_back(std::move(tried));
    } else {
      count(tried);
    }
  }

  void judge() {
    while (!unjudged_.empty()) {
      const std::string cause = cause_of(unjudged_.front().attempt.result);
      std::vector<Tried> alike;
      for (Tried& failure : std::exchange(unjudged_, {}))
        (cause_of(failure.attempt.result) == cause ? alike : unjudged_)
            .push_back(std::move(failure));
      judge(cause, alike);
    }
  }

  void judge(const std::string& cause, std::vector<Tried>& failures) {
    if (!problems_.contains(cause)) {
      auto problem = Shrinker(workers_, plan_, tried_, patience_).find_problem(failures);
      if (options_.cancel.stop_requested() && (!problem || problem->repeats == 0)) return;
      if (!problem) return take_reruns(failures);
      problems_[cause] = report_.problems.size();
      list_simplest(problem->smallest, report_.problems.size());
      report_.problems.push_back(std::move(*problem));
    }
    Problem& problem = report_.problems[problems_.at(cause)];
    for (const Tried& failure : failures) {
      ++problem.schedules;
      for (const std::size_t place : failure.choice.faults)
        problem.faults.insert(plan_.injections[place].fault);
      count(failure);
      listed(failure.choice).problem = problems_.at(cause);
    }
  }

  void take_reruns(std::vector<Tried>& second_runs) {
    report_.stalls += second_runs.size();
    patience_ *= 2;
    for (Tried& tried : second_runs) {
      // A second failure counts, even if it has another cause.
      tried.attempt.doubtful = false;
      take(std::move(tried));
    }
  }

  void count(const Tried& tried) {
    const RunResult& result = tried.attempt.result;
    const bool is_pair = tried.choice.faults.size() > 1;
    const bool single = !is_pair && tried.choice.order == 0;
    const Injection& first = plan_.injections[tried.choice.faults[0]];
    Coverage& coverage = single    ? report_.singles[first.fault]
                         : is_pair ? report_.pairs
                                   : report_.orders;
    coverage.planned = std::max(coverage.planned, ++coverage.run);
    if (single) note_reach(first, tried.attempt);
    list_outcome(tried.choice, result);
    Progress& counts = report_.counts;
    if (result.outcome == Outcome::diverged) {
      ++counts.diverged;
      ++report_.divergences[result.divergence];
    } else {
      ++coverage.struck;
      ++(result.outcome == Outcome::failed ? counts.failed : counts.passed);
    }
    if (options_.on_result) options_.on_result(result, counts);
  }

  PlannedSchedule& listed(const Choice& choice) {
    const auto [place, is_new] = listed_.try_emplace(choice, report_.schedules.size());
    if (is_new) {
      const Injection& first = plan_.injections[choice.faults[0]];
      report_.schedules.push_back({plan_.schedule(choice).name, first.fault,
                                   first.rules.front().when, first.event,
                                   choice.faults.size() == 1 && choice.order == 0});
    }
    return report_.schedules[place->second];
  }

  // Shrinking may have found it, which the counts leave out.
  void list_simplest(const RunResult& run, std::size_t problem) {
    const auto choice = std::ranges::find(
        tried_, run.schedule.name, [this](const Choice& one) { return plan_.schedule(one).name; });
    if (choice == tried_.end()) return;
    list_outcome(*choice, run);
    listed(*choice).problem = problem;
  }

  void list_outcome(const Choice& choice, const RunResult& run) {
    PlannedSchedule& shown = listed(choice);
    shown.outcome = run.outcome;
    if (!run.reasons.empty()) shown.reason = shortened(run.reasons.front().message, 300);
  }

  void note_reach(const Injection& injection, const Attempt& attempt) {
    const RunResult& result = attempt.result;
    const bool missed = !attempt.reached && result.outcome == Outcome::diverged &&
                        result.reasons.front().kind == FailureKind::rule_unfired;
    const auto note = [&](Reach& reach) {
      if (attempt.reached) ++reach.reached;
      if (missed && reach.missed++ == 0) reach.example = result.reasons.front().message;
    };
    note(reach_by_fault_[injection.fault]);
    if (injection.rules.front().when.fields.contains("group")) note(reach_in_groups_);
  }

  const ExploreOptions& options_;
  const Plan& plan_;
  const Workers workers_;
  Agenda agenda_;
  std::chrono::microseconds patience_;
  Exploration& report_;
  // Moved ahead by the time that judging takes.
  Clock::time_point began_ = Clock::now();
  std::size_t started_ = 0;
  std::set<Choice> tried_;
  std::vector<Tried> unjudged_;
  std::map<Fault, Reach> reach_by_fault_;
  Reach reach_in_groups_;
  // Places in the report's schedules.
  std::map<Choice, std::size_t> listed_;
  // Places in the report, by cause.
  std::map<std::string, std::size_t> problems_;
};

void explore_into(Exploration& report, const Runner& runner, const ExploreOptions& options) {
  const Supervision watching{options.patience, false, true, options.cancel};
  Attempt baseline = attempt(runner, {"no faults"}, watching);
  report.baseline = std::move(baseline.result);
  if (report.baseline.outcome != Outcome::passed) return;

  const Plan plan(baseline.seen, options.faults, options.own_faults);
  report.unfit = plan.unfit;
  for (std::size_t number = 0; number < fault_names().size(); ++number) {
    const auto fault = static_cast<Fault>(number);
    if (fault != Fault::custom && !options.faults.contains(fault)) report.off.insert(fault);
  }
  if (!plan.durations.are_lifelike)
    report.shortened = {plan.durations.node_down, plan.durations.outage};
  report.points = plan.points;
  report.points_left_out = plan.points_left_out;
  report.equivalent = plan.equivalent;
  report.inconclusive = why_inconclusive(baseline.seen, plan);
  if (!report.inconclusive.empty()) return;

  report.baseline.history = std::move(baseline.seen.history);
  report.baseline.snapshot = std::move(baseline.seen.snapshot);
  baseline.seen = {};
  Explorer explorer(runner, options, plan, options.patience + 2 * baseline.longest_pause, report);
  explorer.explore();
  const Progress& counts = report.counts;
  if (report.problems.empty()) report.inconclusive = explorer.what_never_struck();
  if (!report.singles.empty() && counts.passed + counts.failed == 0) {
    const std::string why = report.inconclusive.empty() ? "" : ' ' + report.inconclusive;
    report.inconclusive =
        counts.diverged == 0 ? "No schedule was run." : "Every schedule diverged." + why;
  }
}

}  // namespace
}  // namespace mini_broker::exploring

namespace mini_broker {

Exploration explore_schedules(const Runner& runner, const ExploreOptions& options) {
  exploring::check_options(options);
  const auto began = exploring::Clock::now();
  Exploration report{.parallel =
                         options.parallel == 0 ? exploring::usual_parallel() : options.parallel};
  exploring::explore_into(report, runner, options);
  report.cancelled = options.cancel.stop_requested();
  report.took =
      std::chrono::duration_cast<std::chrono::microseconds>(exploring::Clock::now() - began);
  return report;
}

}  // namespace mini_broker
