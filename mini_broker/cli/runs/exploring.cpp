#include "mini_broker/cli/runs/exploring.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>

#include <fmt/format.h>

#include <mini_broker/pact/delivery.hpp>

#include "mini_broker/base/descriptor.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/cli/runs/artifacts.hpp"
#include "mini_broker/cli/runs/caller.hpp"
#include "mini_broker/cli/runs/conclusion.hpp"
#include "mini_broker/cli/runs/junit.hpp"
#include "mini_broker/cli/runs/progress_line.hpp"
#include "mini_broker/cli/support/stop_signals.hpp"

namespace mini_broker::cli {
namespace {

// Runs must be alike, and only one of them could read what is piped in.
void close_standard_input() {
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  ::dup2(nothing.get(), STDIN_FILENO);
}

class ExploreSession {
 public:
  explicit ExploreSession(const ExploreRequest& request)
      : request_(request), junit_(request.junit_file, "mini-broker explore") {
    if (request.job.command.empty()) {
      caller_.emplace(signals_.source());
    } else {
      close_standard_input();
    }
  }

  ExitStatus run() {
    const Conclusion conclusion =
        junit_.noting_errors([this] { return request_.replay ? replay_one() : explore_all(); });
    caller_ ? caller_->conclude(conclusion) : show(conclusion);
    junit_.write();
    if (signals_.received()) return ExitStatus::interrupted;
    return conclusion.passed ? ExitStatus::passed : ExitStatus::check_failed;
  }

 private:
  Runner runner() {
    return [this](Trial& trial) {
      if (caller_) return caller_->run(request_.plan, *request_.job.timeout, trial);
      const std::string note = run_job(request_.job, request_.plan, trial);
      // The run without faults has the machine to itself.
      if (trial.schedule().rules.empty() && !note.empty()) checks_note_ = note + '\n';
    };
  }

  Conclusion replay_one() {
    const Runner seeded = request_.pact
                              ? pact::with_examples(*request_.pact, request_.pact_topic, runner())
                              : runner();
    const RunResult result = replay(seeded, *request_.replay, signals_.token());
    junit_.add(result);
    if (result.outcome == Outcome::passed) return {true, {1, 0, 0, 1}, describe(result)};
    const std::size_t failed = result.outcome == Outcome::failed ? 1 : 0;
    return {false,
            {0, failed, 1 - failed, 1},
            "",
            {{result, describe(result) + save_page(result, "replay")}}};
  }

  Conclusion explore_all() {
    const Exploration found = explore_with_progress();
    Conclusion conclusion{found.passed(), found.counts, summary(found) + checks_note_};
    junit_.add(found.baseline);
    if (found.baseline.outcome == Outcome::failed)
      conclusion.problems.push_back(
          {found.baseline, describe(found.baseline) + save_page(found.baseline, "no-faults")});
    if (found.cancelled || !found.inconclusive.empty())
      junit_.add_error("exploration", summary(found));
    for (const Problem& problem : found.problems) {
      const std::string name = fmt::format("schedule-{}", conclusion.problems.size() + 1);
      conclusion.problems.push_back(
          {problem.smallest,
           describe(problem) +
               (request_.pact ? pact::drift_text(*request_.pact, problem.smallest) : "") +
               save_page(problem.smallest, name),
           save(problem.smallest, name)});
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
    if (!request_.pact) return explore_schedules(runner(), options);
    auto verified = pact::verify_delivery(*request_.pact, request_.pact_topic, runner(), options);
    if (request_.pact_folder) request_.pact_folder->record(verified);
    return std::move(verified.exploration);
  }

  [[nodiscard]] std::filesystem::path artifact(const std::string& name) const {
    const ExploreOptions& options = request_.options;
    return std::filesystem::path(request_.artifacts) /
           (options.shards > 1 ? fmt::format("shard-{}-{}", options.shard, name) : name);
  }

  [[nodiscard]] std::string save_page(const RunResult& result, const std::string& name) const {
    return save_artifacts(artifact(name), result.schedule.name, result);
  }

  // What was found is worth more than the file, so a failure to save it is only a warning.
  [[nodiscard]] std::string save(const RunResult& result, const std::string& name) const {
    const auto file = artifact(name + ".json");
    try {
      save_schedule(result.schedule, file);
      return file;
    } catch (const std::runtime_error& error) {
      tell("the schedule was not saved: " + printable(error.what()));
      return {};
    }
  }

  static void show(const Conclusion& conclusion) {
    for (const ReportedProblem& problem : conclusion.problems) {
      std::cerr << problem.text;
      if (!problem.file.empty())
        std::cerr << "To run it alone, add: --replay " << printable(problem.file) << '\n';
      std::cerr << '\n';
    }
    std::cerr << conclusion.summary;
  }

  const ExploreRequest& request_;
  const StopSignals signals_;
  JunitFile junit_;
  std::optional<Caller> caller_;
  std::string checks_note_;
};

}  // namespace

ExitStatus explore_job(const ExploreRequest& request) { return ExploreSession(request).run(); }

}  // namespace mini_broker::cli
