#pragma once

#include <string>
#include <vector>

#include <mini_broker/explore.hpp>

namespace mini_broker::cli {

// A run that keeps an exploration or a replay from passing.
struct ReportedProblem {
  RunResult run;
  std::string text;
  // Where its schedule was saved, if it was.
  std::string file;
};

struct Conclusion {
  bool passed = false;
  Progress counts;
  std::string summary;
  std::vector<ReportedProblem> problems;
};

}  // namespace mini_broker::cli
