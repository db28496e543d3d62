// Actions that decide when the rule's later actions happen, and how far the clients are by then.
#include <algorithm>
#include <chrono>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/actions/action_functions.hpp"
#include "mini_broker/core/wire/api.hpp"

namespace mini_broker {
namespace {

const Firing& firing_of(const ActionArguments& given) {
  if (given.firing == nullptr) refuse("{} works only in a rule", given.term().name);
  return *given.firing;
}

void put_off_until(Broker& broker, const ActionArguments& given, Sequences::Ready ready) {
  broker.sequences.await(std::move(ready), Millis{*given.number("ms")},
                         [later = firing_of(given).later_actions()] {});
}

// The result lives until the time is up or an instance exits.
Pause begin_outage(Broker& broker, const ActionArguments& given) {
  Pause outage = broker.steps.add_after_pause([later = firing_of(given).later_actions()] {});
  broker.sequences.await(
      [&broker, exits = broker.instances.exits()] { return broker.instances.exits() != exits; },
      Millis{*given.number("ms")}, [outage] {});
  return outage;
}

// It is being served, or waits behind another request.
bool has_heartbeat(const Connection& connection) {
  const auto& call = connection.current;
  if (call && call->phase != Call::Phase::answered && is_heartbeat(call->api.key)) return true;
  return std::ranges::any_of(connection.waiting, [](const protocol::Bytes& frame) {
    // A request begins with its API key, in two bytes.
    return frame.size() >= 2 && frame.data()[0] == 0 &&
           is_heartbeat(static_cast<protocol::ApiKey>(frame.data()[1]));
  });
}

}  // namespace

void do_let_time_pass(Broker& broker, const ActionArguments& given) {
  put_off_until(broker, given, [] { return false; });
}

void do_await_heartbeat(Broker& broker, const ActionArguments& given) {
  // Past any client's usual interval, and short of the timeouts of the request that is held.
  constexpr std::chrono::seconds limit{5};
  const Firing& firing = firing_of(given);
  const std::string id = broker.groups.require(given.text("group")).id;
  const auto has_arrived = [&broker, id, client = firing.moment.client] {
    const Group* group = broker.groups.find(id);
    // Members that are joining send none, and hear of everything anyway.
    if (group == nullptr || group->state() != GroupState::stable) return true;
    return std::ranges::any_of(broker.connections.all(), [&](const auto& entry) {
      const std::string& sender = entry.second.origin.client;
      return (group->has_client(client) ? sender == client : group->has_client(sender)) &&
             has_heartbeat(entry.second);
    });
  };
  broker.sequences.await(has_arrived, limit,
                         [held = firing.moment.pause, later = firing.later_actions()] {});
}

void do_await_caught_up(Broker& broker, const ActionArguments& given) {
  put_off_until(broker, given, [&broker, id = broker.groups.require(given.text("group")).id] {
    const Group* group = broker.groups.find(id);
    return group == nullptr || broker.rations.is_caught_up(*group);
  });
}

void do_ration(Broker& broker, const ActionArguments& given) {
  const int rule = firing_of(given).rule;
  broker.rations.add(rule, given.text("group"), *given.small("count"));
  broker.rules.drop_ceiling({rule});
}

void do_delay_heartbeats(Broker& broker, const ActionArguments& given) {
  broker.clients.delay_heartbeats(given.text("client"), Millis{*given.number("ms")});
}

void do_refuse_writes(Broker& broker, const ActionArguments& given) {
  broker.topics.outage = begin_outage(broker, given);
}

void do_refuse_registry_calls(Broker& broker, const ActionArguments& given) {
  broker.registry_outage = begin_outage(broker, given);
}

void do_reorder_messages(Broker& broker, const ActionArguments& given) {
  broker.message_order = static_cast<std::uint64_t>(*given.number("seed"));
}

}  // namespace mini_broker
