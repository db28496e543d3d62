#pragma once

#include <atomic>
#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include <mini_broker/explore.hpp>

// What every front end reports of an exploration or a replay, and the files that go with it.
namespace mini_broker::exploring {

// A run that keeps an exploration or a replay from passing.
struct ReportedProblem {
  RunResult run;
  std::string text;
  // Where its schedule was saved, if it was.
  std::string file{};
};

struct Conclusion {
  bool passed = false;
  Progress counts;
  std::string summary;
  std::vector<ReportedProblem> problems{};
};

struct ReportOptions {
  // Gets a folder for each problem, whose name begins with `prefix`.
  std::filesystem::path folder;
  std::string prefix{};
  // For the title of each page. It may be empty.
  std::string test{};
  // Writes the rules to paste in the user's language.
  std::string (*as_code)(const Schedule&) = to_cpp;
};

// Keeps a file for each schedule while it runs, so that a test process that dies leaves them
// behind.
class RunningSchedules {
 public:
  explicit RunningSchedules(const ReportOptions& options);
  RunningSchedules(const RunningSchedules&) = delete;
  RunningSchedules& operator=(const RunningSchedules&) = delete;
  ~RunningSchedules();

  // `died` is for a test in another process. The files of the runs that end after it stay.
  [[nodiscard]] Runner noting(Runner runner, std::stop_token died = {});

 private:
  std::filesystem::path folder_;
  // Innermost first.
  std::vector<std::filesystem::path> new_folders_;
  std::atomic<int> count_ = 0;
};

Conclusion conclude(const Exploration& found, const ReportOptions& options);
Conclusion conclude(const RunResult& replayed, const ReportOptions& options);

}  // namespace mini_broker::exploring
