#pragma once

#include <span>
#include <vector>

#include "mini_broker/core/faults/filter.hpp"
#include "mini_broker/core/faults/point_table.hpp"
#include "mini_broker/model/arguments.hpp"

namespace mini_broker {

class Broker;

// The rule on whose behalf an action runs.
struct Firing {
  const Moment& moment;
  const Filter& filter;
};

// An action's fields, completed from the point. `firing` is null if the test performs it itself.
struct ActionArguments : Arguments {
  const Firing* firing = nullptr;
};

struct ActionEntry {
  Word word;
  // Throws UsageError, before it has changed anything.
  void (*apply)(Broker&, const ActionArguments&);
  Grip needs = Grip::nothing;
};

std::span<const ActionEntry> action_table();

// Each is defined in the file of that name.
std::vector<ActionEntry> group_actions();
std::vector<ActionEntry> topology_actions();
std::vector<ActionEntry> transaction_actions();
std::vector<ActionEntry> wire_actions();
std::vector<ActionEntry> data_actions();

// Throws UsageError if the action can never be performed at this point.
void check_action_at(Broker& broker, const Action& action, const PointEntry& point);

// Returns once the action and the changes that it sets off are applied.
void perform_action(Broker& broker, const Action& action, const Firing* firing = nullptr);

}  // namespace mini_broker
