#include "mini_broker/cli/runs/single_run.hpp"

#include <iostream>
#include <utility>

#include "mini_broker/cli/final_trace.hpp"
#include "mini_broker/cli/runs/junit.hpp"
#include "mini_broker/cli/support/stop_signals.hpp"
#include "mini_broker/cli/support/words.hpp"
#include "mini_broker/runs/artifacts.hpp"
#include "mini_broker/runs/test_ending.hpp"

namespace mini_broker::cli {
namespace {

// Only one thread uses it.
class PlainTrial final : public Trial {
 public:
  explicit PlainTrial(std::stop_token cancel) : cancel_(std::move(cancel)) {}

  [[nodiscard]] const Schedule& schedule() const override { return result_.schedule; }
  [[nodiscard]] std::stop_token abandoned() const override { return cancel_; }
  [[nodiscard]] Scope restart_after_crash(std::string /*client*/, std::function<void()> /*stop*/,
                                          std::function<void()> /*start*/) override {
    return Scope([] {});
  }

  void run(Cluster& cluster, const std::function<void()>& body) override {
    const auto started = std::chrono::steady_clock::now();
    body();
    result_.took = std::chrono::duration_cast<decltype(result_.took)>(
        std::chrono::steady_clock::now() - started);
    for (Failure& failure : runs::TestEnding().last_checks(cluster)) fail(std::move(failure));
    result_.history = cluster.decoded_history();
    result_.snapshot = cluster.snapshot();
  }

  void fail(Failure failure) override {
    result_.outcome = Outcome::failed;
    result_.reasons.push_back(std::move(failure));
  }

  [[nodiscard]] const RunResult& result() const { return result_; }

 private:
  std::stop_token cancel_;
  RunResult result_{.schedule = {"run"}};
};

}  // namespace

ExitStatus run_once(const CommandPlan& job, const ClusterPlan& plan, const std::string& junit_file,
                    const std::filesystem::path& artifacts) {
  const StopSignals signals;
  JunitFile junit(junit_file, "mini-broker run");
  PlainTrial trial(signals.token());
  const RunNotes notes = junit.noting_errors([&] { return run_planned(job, plan, trial); });
  if (signals.received()) {
    junit.add_error("run", "The run was interrupted.");
    junit.write();
    tell("The run was interrupted.");
    return ExitStatus::interrupted;
  }
  const RunResult& result = trial.result();
  junit.add(result);
  junit.write();
  if (!result.history.events.empty())
    export_trace_or_tell(result.history, {job.command.front(), result.outcome == Outcome::passed});
  if (!notes.clock.empty()) tell(notes.clock);
  if (result.outcome == Outcome::passed) {
    if (!notes.checks.empty()) tell(notes.checks);
    return ExitStatus::passed;
  }
  for (const Failure& failure : result.reasons) tell(printable_lines(failure.message));
  if (!result.history.events.empty()) std::cerr << "Timeline:\n" << timeline(result.history);
  std::cerr << runs::save_artifacts(artifacts / "run", job.command.front(), result);
  return ExitStatus::check_failed;
}

}  // namespace mini_broker::cli
