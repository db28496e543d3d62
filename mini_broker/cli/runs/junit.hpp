#pragma once

#include <chrono>
#include <fstream>
#include <string>
#include <string_view>

#include <mini_broker/explore.hpp>

namespace mini_broker::cli {

// A JUnit XML report with a test case for each run.
class JunitFile {
 public:
  // Opens the file at once, so that a bad path is refused before anything runs. With an empty path
  // nothing is written.
  JunitFile(const std::string& path, std::string suite);

  // A run that diverged counts as skipped.
  void add(const RunResult& result);
  // For what keeps the whole from passing without being one run's failure.
  void add_error(std::string_view name, std::string_view message);
  void write();

  // If `step` throws, the report says why and is written.
  template <class Step>
  auto noting_errors(const Step& step) {
    try {
      return step();
    } catch (const std::exception& error) {
      add_error("start", error.what());
      write();
      throw;
    }
  }

 private:
  void add_case(std::string_view name, std::chrono::microseconds took, std::string_view body);

  std::string path_;
  std::string suite_;
  std::ofstream file_;
  std::string cases_;
  int tests_ = 0;
  int failures_ = 0;
  int errors_ = 0;
  int skipped_ = 0;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace mini_broker::cli
