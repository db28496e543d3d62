#include "mini_broker/runs/explore/report.hpp"

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "mini_broker/base/file.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/runs/artifacts.hpp"

namespace mini_broker::exploring {
namespace {

std::string save_page(const RunResult& run, const ReportOptions& options, const std::string& name) {
  const std::string title = (options.test.empty() ? "" : options.test + ": ") + run.schedule.name;
  return runs::save_artifacts(options.folder / (options.prefix + name), title, run);
}

ReportedProblem report_problem(const Problem& problem, const ReportOptions& options,
                               const std::string& name) {
  const RunResult& run = problem.smallest;
  ReportedProblem reported{run, describe(problem, options.as_code) + save_page(run, options, name)};
  const auto folder = options.folder / (options.prefix + name);
  // What was found is worth more than the file, so a failure to save it is only mentioned.
  try {
    save_schedule(run.schedule, folder / "schedule.json");
    save_schedule(run.schedule, folder.string() + ".json");
    reported.file = folder.string() + ".json";
  } catch (const std::runtime_error& error) {
    reported.text += fmt::format("The schedule was not saved: {}\n", printable(error.what()));
  }
  return reported;
}

std::string save_report(const Exploration& found, const ReportOptions& options) {
  const auto file = options.folder / (options.prefix + "report.html");
  try {
    std::filesystem::create_directories(options.folder);
    write_file(file, exploration_page(found, options.test.empty() ? "Exploration" : options.test));
    return fmt::format("Report: {}\n", printable(file.string()));
  } catch (const std::runtime_error& error) {
    return fmt::format("No report: {}\n", printable(error.what()));
  }
}

}  // namespace

RunningSchedules::RunningSchedules(const ReportOptions& options)
    : folder_(options.folder / (options.prefix + "running")) {
  std::error_code ignored;
  for (auto folder = folder_; !folder.empty() && !std::filesystem::exists(folder, ignored) &&
                              folder != folder.parent_path();
       folder = folder.parent_path()) {
    new_folders_.push_back(folder);
  }
}

RunningSchedules::~RunningSchedules() {
  // Only an empty folder goes.
  std::error_code ignored;
  for (const auto& folder : new_folders_) std::filesystem::remove(folder, ignored);
}

Runner RunningSchedules::noting(Runner runner, std::stop_token died) {
  return [this, runner = std::move(runner), died = std::move(died)](Trial& trial) {
    if (trial.schedule().rules.empty()) return runner(trial);
    const auto file = folder_ / fmt::format("schedule-{}.json", ++count_);
    const Scope running([&] {
      std::error_code ignored;
      if (!died.stop_requested()) std::filesystem::remove(file, ignored);
    });
    try {
      save_schedule(trial.schedule(), file);
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the run is worth more.
    }
    runner(trial);
  };
}

Conclusion conclude(const Exploration& found, const ReportOptions& options) {
  Conclusion conclusion{found.passed(), found.counts, summary(found)};
  auto& problems = conclusion.problems;
  if (const RunResult& run = found.baseline; run.outcome == Outcome::failed)
    problems.push_back({run, describe(run) + save_page(run, options, "no-faults")});
  for (const Problem& problem : found.problems)
    problems.push_back(
        report_problem(problem, options, fmt::format("schedule-{}", problems.size() + 1)));
  if (!found.schedules.empty() && (!found.passed() || !runs::chosen_artifacts_root().empty()))
    conclusion.summary += save_report(found, options);
  return conclusion;
}

Conclusion conclude(const RunResult& replayed, const ReportOptions& options) {
  if (replayed.outcome == Outcome::passed) {
    const int runs = replayed.schedule.replays;
    const std::string note =
        runs == 1
            ? ""
            : fmt::format("It did not always fail when it was found, so it was run {} times.\n",
                          runs);
    return {true, {1, 0, 0, 1}, describe(replayed) + note};
  }
  const std::size_t failed = replayed.outcome == Outcome::failed ? 1 : 0;
  return {false,
          {0, failed, 1 - failed, 1},
          "",
          {{replayed, describe(replayed) + save_page(replayed, options, "replay")}}};
}

}  // namespace mini_broker::exploring
