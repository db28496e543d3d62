#include <algorithm>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/actions/action_functions.hpp"
#include "mini_broker/core/faults/registry_calls.hpp"
#include "mini_broker/core/wire/api.hpp"

namespace mini_broker {
namespace {

Call& call_at(const ActionArguments& given) {
  if (given.firing == nullptr) refuse("{} needs \"client\"", given.term().name);
  if (!given.firing->moment.call) refuse("no request is waiting at this point");
  return *given.firing->moment.call;
}

Pause pause_at(const ActionArguments& given) {
  const Moment& moment = given.firing->moment;
  if (!moment.pause) refuse("no step follows {} here", describe(moment));
  if (moment.call) moment.call->interference.held = true;
  return moment.pause;
}

// A name that is in use, and by one member of each group at most.
std::string client_of(Broker& broker, const Arguments& given) {
  std::string client = given.text("client");
  std::set<std::string> known;
  for (const auto& [id, connection] : broker.connections.all())
    known.insert(connection.origin.client);
  for (auto& [id, group] : broker.groups.all()) {
    if (!group.has_client(client)) continue;
    if (!group.require_member(client).played) known.insert(client);
  }
  if (!known.contains(client) && !broker.nodes.has_ports(client)) {
    refuse("there is no client \"{}\"; the clients are {}", client, list_of(known, 40));
  }
  return client;
}

}  // namespace

void do_fail(Broker& /*broker*/, const ActionArguments& given) {
  Call& call = call_at(given);
  const ErrorCode error = protocol::error_named(given.text("error")).value();
  const Filter& filter = given.firing->filter;
  const Api& api = call.api;
  const bool arriving = call.phase == Call::Phase::arriving;
  const bool denies_group = error == ErrorCode::group_authorization_failed;
  // A fetch counts as its reader's group's, but Kafka checks only the group that a request names.
  if (denies_group && !filter.group.empty() && call.subjects().groups.empty()) return;
  if (arriving && !denies_group && !filter.topic.empty() &&
      (api.fails_by_partition || api.fails_by_topic)) {
    for (const Target& target : given.firing->moment.targets) {
      if (filter.covers(target)) call.interference.partition_errors[target.partition] = error;
    }
  } else if (arriving && !filter.group.empty() && api.fails_by_group) {
    call.interference.group_errors[filter.group] = error;
  } else {
    call.interference.error = error;
  }
}

void do_fail_registry_call(Broker& /*broker*/, const ActionArguments& given) {
  const auto& call = given.firing->moment.registry_call;
  if (!call) refuse("no registry call is waiting at this point");
  call->status = given.small("status").value_or(503);
}

void do_hold(Broker& broker, const ActionArguments& given) {
  const Moment& moment = given.firing->moment;
  broker.gates.hold(given.text("gate"), pause_at(given), describe(moment),
                    moment.call ? moment.call->origin.connection : 0);
}

void do_release(Broker& broker, const ActionArguments& given) {
  broker.gates.release(given.text("gate"));
}

void do_delay(Broker& broker, const ActionArguments& given) {
  broker.pacing.after(Millis{*given.number("ms")}, [pause = pause_at(given)] {}).detach();
}

void do_throttle(Broker& /*broker*/, const ActionArguments& given) {
  call_at(given).interference.throttle =
      Millis{std::min<std::int64_t>(*given.number("ms"), INT32_MAX)};
}

void do_disconnect(Broker& broker, const ActionArguments& given) {
  if (given.has("client")) {
    broker.connections.close_client(client_of(broker, given), given.small("node").value_or(0));
  } else if (given.firing != nullptr && given.firing->moment.registry_call) {
    given.firing->moment.registry_call->is_dropped = true;
  } else {
    broker.connections.close(call_at(given).origin.connection);
  }
}

void do_cut_off(Broker& broker, const ActionArguments& given) {
  broker.clients.cut_off(client_of(broker, given), *given.small("node"));
}

void do_silence(Broker& broker, const ActionArguments& given) {
  broker.clients.silence(client_of(broker, given));
}

void do_crash(Broker& broker, const ActionArguments& given) {
  if (broker.instances.has_client(given.text("client")))
    return change_instance(broker, given, InstanceChange::crash);
  broker.clients.crash(client_of(broker, given));
}

void do_restore(Broker& broker, const ActionArguments& given) {
  broker.clients.restore(given.text("client"));
}

}  // namespace mini_broker
