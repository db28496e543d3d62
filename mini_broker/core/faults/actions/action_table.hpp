#pragma once

#include <functional>

#include "mini_broker/core/faults/filter.hpp"
#include "mini_broker/core/faults/instances.hpp"
#include "mini_broker/model/arguments.hpp"
#include "mini_broker/model/point_kind.hpp"

namespace mini_broker {

class Broker;

// The rule on whose behalf an action runs.
struct Firing {
  const Moment& moment;
  const Filter& filter;
  int rule = 0;
  // The rule's later actions wait for as long as the result lives.
  std::function<Pause()> later_actions;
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
void check_action_at(const Action& action, PointKind point);
// Throws UsageError if it names a node that the cluster lacks.
void check_nodes_of(Broker& broker, const Action& action);

void change_instance(Broker& broker, const ActionArguments& given, InstanceChange change);

// Returns once the action and the changes that it sets off are applied.
void perform_action(Broker& broker, const Action& action, const Firing* firing = nullptr);

}  // namespace mini_broker
