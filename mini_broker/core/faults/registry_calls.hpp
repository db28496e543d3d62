#pragma once

#include <memory>
#include <string>

#include "mini_broker/core/tasks.hpp"

namespace mini_broker {

class Broker;

// A request to the cluster's schema registry, and what becomes of it.
struct RegistryCall {
  std::string method;
  std::string path;
  // The HTTP status. Unless a rule sets it, the registry applies the call and does.
  int status = 0;
  bool is_dropped = false;
  bool came_during_wait = false;

  [[nodiscard]] bool is_decided() const { return status != 0 || is_dropped; }
};

// Shows the call to the rules, and keeps `caller` until none holds it.
void begin_registry_call(Broker& broker, const std::shared_ptr<RegistryCall>& call, Pause caller);
void record_registry_call(Broker& broker, const RegistryCall& call);

}  // namespace mini_broker
