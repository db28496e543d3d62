#include "mini_broker/cli/runs/exploring.hpp"

#include <algorithm>
#include <iostream>

#include <fmt/format.h>

#include <mini_broker/pact/delivery.hpp>

#include "mini_broker/base/text.hpp"
#include "mini_broker/cli/runs/caller.hpp"
#include "mini_broker/cli/runs/junit.hpp"
#include "mini_broker/cli/runs/progress_line.hpp"
#include "mini_broker/cli/support/stop_signals.hpp"
#include "mini_broker/runs/explore/report.hpp"

namespace mini_broker::cli {
namespace {

using exploring::Conclusion;

bool has_crash(const Schedule& schedule) {
  return std::ranges::any_of(schedule.rules, [](const RuleSpec& rule) {
    return std::ranges::count(rule.then, "crash", &Action::name) > 0;
  });
}

class ExploreSession {
 public:
  explicit ExploreSession(const ExploreRequest& request)
      : request_(request), junit_(request.junit_file, "mini-broker explore") {
    if (request.job.command.empty()) {
      caller_.emplace(signals_.source());
    } else {
      // Runs must be alike, and only one of them could read what is piped in.
      close_standard_input();
    }
  }

  ExitStatus run() {
    Conclusion conclusion =
        junit_.noting_errors([this] { return request_.replay ? replay_one() : explore_all(); });
    conclusion.summary += clock_note_;
    caller_ ? caller_->conclude(conclusion) : show(conclusion);
    junit_.write();
    if (signals_.received()) return ExitStatus::interrupted;
    return conclusion.passed ? ExitStatus::passed : ExitStatus::check_failed;
  }

 private:
  Runner runner() {
    return [this](Trial& trial) {
      if (caller_)
        return caller_->run(request_.plan, *request_.job.timeout, request_.job.may_crash, trial);
      const RunNotes notes = run_planned(request_.job, plan_, trial);
      // The run without faults has the machine to itself, as a replay has.
      if (!trial.schedule().rules.empty() && !request_.replay) return;
      if (!notes.checks.empty()) checks_note_ = notes.checks + '\n';
      if (!notes.clock.empty()) clock_note_ = notes.clock + '\n';
      // In real time, a slow machine must evict nobody.
      if (notes.was_all_in_real_time) plan_.options.clock = ClockMode::manual;
    };
  }

  Conclusion replay_one() {
    const Runner seeded = request_.pact
                              ? pact::with_examples(*request_.pact, request_.pact_topic, runner())
                              : runner();
    const RunResult result = replay(seeded, *request_.replay, signals_.token());
    junit_.add(result);
    return exploring::conclude(result, report_options());
  }

  Conclusion explore_all() {
    const Exploration found = explore_with_progress();
    junit_.add(found.baseline);
    if (found.cancelled || !found.inconclusive.empty())
      junit_.add_error("exploration", summary(found));
    Conclusion conclusion = exploring::conclude(found, report_options());
    conclusion.summary += checks_note_;
    for (auto& problem : conclusion.problems) {
      if (caller_ && request_.job.may_crash && has_crash(problem.run.schedule))
        problem.text +=
            "Outside the explorer, a crash restarts only a service that is spawned as "
            "instances, so spawn it that way in that test.\n";
    }
    if (request_.pact && found.baseline.outcome == Outcome::passed) {
      for (auto& problem : conclusion.problems)
        problem.text += pact::drift_text(*request_.pact, problem.run);
    }
    return conclusion;
  }

  Exploration explore_with_progress() {
    ProgressLine line;
    ExploreOptions options = request_.options;
    options.cancel = signals_.token();
    options.on_result = [&](const RunResult& result, const Progress& progress) {
      junit_.add(result);
      if (caller_) return caller_->report(result, progress);
      line.show(fmt::format("{} of {} schedules: {} passed, {} failed, {} diverged",
                            progress.done(), progress.expected, progress.passed, progress.failed,
                            progress.diverged));
    };
    if (!caller_) line.show("Running without faults, to find the points");
    exploring::RunningSchedules running(report_options());
    const Runner noted = running.noting(runner(), caller_ ? signals_.token() : std::stop_token());
    if (!request_.pact) return explore_schedules(noted, options);
    auto verified = pact::verify_delivery(*request_.pact, request_.pact_topic, noted, options);
    if (request_.pact_folder) request_.pact_folder->record(verified);
    return std::move(verified.exploration);
  }

  [[nodiscard]] exploring::ReportOptions report_options() const {
    const ExploreOptions& options = request_.options;
    return {.folder = request_.artifacts,
            .prefix = options.shards > 1 ? fmt::format("shard-{}-", options.shard) : "",
            .test = request_.test,
            .as_code = request_.as_code};
  }

  // `run` has other defaults than `explore`.
  [[nodiscard]] std::string how_to_pin() const {
    const ClusterOptions& options = plan_.options;
    const bool is_virtual = options.clock == ClockMode::virtual_time;
    return fmt::format(
        "Put those rules in a scenario, and use: mini-broker run --scenario FILE --brokers {}{} "
        "...\n",
        options.brokers, is_virtual ? " --clock virtual" : "");
  }

  void show(const Conclusion& conclusion) const {
    for (const exploring::ReportedProblem& problem : conclusion.problems) {
      std::cerr << problem.text;
      if (!problem.file.empty()) {
        if (request_.as_code == &to_scenario) std::cerr << how_to_pin();
        std::cerr << "To run it alone, add: --replay " << printable(problem.file) << '\n';
      }
      std::cerr << '\n';
    }
    std::cerr << conclusion.summary;
  }

  const ExploreRequest& request_;
  ClusterPlan plan_ = request_.plan;
  const StopSignals signals_;
  JunitFile junit_;
  std::optional<Caller> caller_;
  std::string checks_note_;
  std::string clock_note_;
};

}  // namespace

ExitStatus explore_job(const ExploreRequest& request) { return ExploreSession(request).run(); }

}  // namespace mini_broker::cli
