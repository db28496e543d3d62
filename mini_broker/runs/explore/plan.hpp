#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <mini_broker/explore.hpp>

#include "mini_broker/runs/explore/sites.hpp"

namespace mini_broker::exploring {

// One fault at one point.
struct Injection {
  Fault fault{};
  Step step{};
  // The place of its site in the run.
  std::size_t site = 0;
  // The fault's rule, and then any that heals it.
  std::vector<RuleSpec> rules;
};

// Places in Plan::injections, in the order that they strike.
using Choice = std::vector<std::size_t>;

// Fewer faults, or as many at earlier points.
bool is_smaller(const Choice& left, const Choice& right);

struct Plan {
  Plan(const Observation& run, const Faults& faults);

  // Every injection once. The faults take turns, each starting with its first point.
  [[nodiscard]] std::vector<std::size_t> singles(std::uint64_t seed) const;
  // The pairs that can be made of the first few hundred of these, shuffled.
  [[nodiscard]] std::vector<Choice> pairs(std::vector<std::size_t> pool, std::uint64_t seed) const;
  [[nodiscard]] bool can_follow(std::size_t first, std::size_t second) const;
  [[nodiscard]] Schedule schedule(const Choice& choice) const;

  // Earliest first, but those whose effect depends on a race come after all others, so that
  // shrinking ends at a schedule that fails every time.
  std::vector<Injection> injections;
  bool has_records = false;
  std::size_t points = 0;
  std::size_t points_left_out = 0;
  std::size_t equivalent = 0;
};

}  // namespace mini_broker::exploring
