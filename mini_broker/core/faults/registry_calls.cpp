#include "mini_broker/core/faults/registry_calls.hpp"

#include <utility>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

Event event_of_call(const RegistryCall& call) {
  return {.kind = EventKind::registry_call,
          .extra = std::make_shared<EventExtra>(EventExtra{.method = call.method,
                                                           .path = call.path,
                                                           .status = call.status,
                                                           .during_wait = call.came_during_wait})};
}

}  // namespace

void begin_registry_call(Broker& broker, const std::shared_ptr<RegistryCall>& call, Pause caller) {
  call->came_during_wait = !broker.waits.empty();
  Moment moment(PointKind::registry_call, event_of_call(*call));
  moment.registry_call = call;
  broker.rules.pass(std::move(moment), [&broker, call, caller = std::move(caller)] {
    constexpr int unavailable = 503;
    if (!call->is_decided() && !broker.registry_outage.expired()) call->status = unavailable;
  });
}

void record_registry_call(Broker& broker, const RegistryCall& call) {
  broker.journal.add_or_count(event_of_call(call));
}

}  // namespace mini_broker
