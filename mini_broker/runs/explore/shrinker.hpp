#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mini_broker/runs/explore/workers.hpp"

namespace mini_broker::exploring {

// Equal for failures that have one cause.
std::string cause_of(const RunResult& failure);

// Shrinks and confirms the failures of one cause.
class Shrinker {
 public:
  // `tried` holds the schedules that need not be run to shrink, and gets those that this runs.
  Shrinker(const Workers& workers, const Plan& plan, std::set<Choice>& tried,
           std::chrono::microseconds patience)
      : workers_(workers), plan_(plan), tried_(tried), patience_(patience) {}

  // Nothing if all were doubtful and none failed in that way again. Each of `failures` then holds
  // its second run.
  std::optional<Problem> find_problem(std::vector<Tried>& failures);

 private:
  void shrink();
  [[nodiscard]] std::vector<Choice> smaller_than(const Choice& choice) const;
  // Runs these of `failed_` again, and returns the one that fails most surely, if any does.
  std::optional<Problem> confirm(std::size_t first, std::size_t count, int reruns);
  [[nodiscard]] bool has_cause(const Attempt& attempt) const;

  const Workers& workers_;
  const Plan& plan_;
  std::set<Choice>& tried_;
  std::chrono::microseconds patience_;
  std::string cause_;
  // Smallest first.
  std::vector<Tried> failed_;
  std::map<Choice, Attempt> second_runs_;
  // The names of the schedules whose runs did not all take the same course.
  std::set<std::string> varied_;
};

}  // namespace mini_broker::exploring
