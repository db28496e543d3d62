#pragma once

#include "mini_broker/core/faults/filter.hpp"
#include "mini_broker/model/arguments.hpp"
#include "mini_broker/model/point_kind.hpp"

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
  void (*apply)(Broker&, const ActionArguments&);
  Available needs;
  // What it does shows in the history, so the action itself is left out.
  bool has_own_events;
};

// Throws UsageError if the action can never be performed at this point.
void check_action_at(Broker& broker, const Action& action, PointKind point);

// Returns once the action and the changes that it sets off are applied.
void perform_action(Broker& broker, const Action& action, const Firing* firing = nullptr);

}  // namespace mini_broker
