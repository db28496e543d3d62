#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/report.hpp>

namespace mini_broker::cli {

// The checks that give a run's verdict.
struct Checks {
  // A finding of any of these fails the run.
  std::set<Check> chosen;
  // These were named one by one, so it also fails if they lack evidence.
  std::set<Check> required;
};

// Reads "default,duplicate_processing". "default" and "all" stand for sets. Throws UsageError.
Checks checks_named(std::string_view list);

struct Judgement {
  std::vector<Failure> failures;
  // Which checks passed, and which had no evidence.
  std::string note;
};

Judgement judge(const History& history, const Checks& checks);

}  // namespace mini_broker::cli
