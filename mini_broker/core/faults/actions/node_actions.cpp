#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/actions/action_functions.hpp"

namespace mini_broker {
namespace {

// Only the I/O thread opens ports, so a rule's later actions have to wait for it.
void await_ports(Broker& broker, const ActionArguments& given, int node) {
  if (given.firing == nullptr) return;
  broker.sequences.await([&broker, node] { return !broker.nodes.awaits_ports(node); }, Millis{1000},
                         [later = given.firing->later_actions()] {});
}

}  // namespace

void do_stop_node(Broker& broker, const ActionArguments& given) {
  const int node = *given.small("node");
  if (!broker.nodes.is_running(node)) refuse("node {} is stopped already", node);
  broker.nodes.stop(node);
}

void do_start_node(Broker& broker, const ActionArguments& given) {
  const int node = *given.small("node");
  if (broker.nodes.is_running(node)) refuse("node {} is running already", node);
  broker.nodes.start(node);
}

void do_rolling_restart(Broker& broker, const ActionArguments& /*given*/) {
  broker.nodes.restart_from(1);
}

void do_move_node(Broker& broker, const ActionArguments& given) {
  const int node = *given.small("node");
  broker.nodes.move(node);
  await_ports(broker, given, node);
}

void do_add_node(Broker& broker, const ActionArguments& given) {
  broker.nodes.add(1);
  await_ports(broker, given, broker.nodes.count());
}

void do_grow_cluster(Broker& broker, const ActionArguments& given) {
  const int more = *given.small("count") - static_cast<int>(broker.nodes.all().size());
  if (more > 0) broker.nodes.add(more);
  await_ports(broker, given, broker.nodes.count());
}

void do_remove_node(Broker& broker, const ActionArguments& given) {
  broker.nodes.remove(*given.small("node"));
}

}  // namespace mini_broker
