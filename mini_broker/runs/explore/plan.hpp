#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <mini_broker/explore.hpp>

#include "mini_broker/runs/explore/fitting.hpp"
#include "mini_broker/runs/explore/sites.hpp"

namespace mini_broker::exploring {

// What one run tries.
struct Choice {
  // Places in Plan::injections, in the order that they strike.
  std::vector<std::size_t> faults;
  // If not 0, messages go in another order.
  int order = 0;

  auto operator<=>(const Choice&) const = default;
};

// Fewer faults, or as many in the usual order of messages, or at earlier points.
bool is_smaller(const Choice& left, const Choice& right);

struct Plan {
  // Throws UsageError if one of the user's own faults can be done at no point.
  Plan(const Observation& run, const Faults& faults, const std::vector<OwnFault>& own = {});

  [[nodiscard]] bool can_follow(std::size_t first, std::size_t second) const;
  [[nodiscard]] Schedule schedule(const Choice& choice) const;

  // Earliest first, but those whose effect depends on a race come after all others, so that
  // shrinking ends at a schedule that fails every time.
  std::vector<Injection> injections;
  // The faults that were asked for and fit nowhere, each with what it needs.
  std::map<Fault, std::string> unfit;
  Durations durations;
  bool has_message_orders = false;
  bool has_records = false;
  std::size_t points = 0;
  std::size_t points_left_out = 0;
  std::size_t equivalent = 0;
};

}  // namespace mini_broker::exploring
