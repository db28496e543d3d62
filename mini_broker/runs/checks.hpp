#pragma once

#include <set>
#include <string>
#include <vector>

#include <mini_broker/report.hpp>

namespace mini_broker::runs {

// The checks that give a run's verdict.
struct Checks {
  // A finding of any of these fails the run.
  std::set<Check> chosen;
  // These were named one by one, so it also fails if they lack evidence.
  std::set<Check> required;
};

// "default" and "all" stand for sets. Throws UsageError.
Checks checks_named(const std::vector<std::string>& words);

struct Judgement {
  std::vector<Failure> failures;
  // Which checks passed, and which had no evidence.
  std::string note;
};

Judgement judge(const History& history, const Checks& checks);

}  // namespace mini_broker::runs
