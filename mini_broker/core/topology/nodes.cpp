#include "mini_broker/core/topology/nodes.hpp"

#include <algorithm>
#include <utility>

#include "mini_broker/base/address.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/replication.hpp"

namespace mini_broker {

int port_in(const PortTable& ports, const Entrance& entrance, int node) {
  const auto found = ports.find(entrance);
  if (found == ports.end() || node < 1 || node > std::ssize(found->second)) return 0;
  return found->second[static_cast<std::size_t>(node - 1)];
}

Nodes::Nodes(Broker& broker, int count)
    : broker_(broker), listeners_(plan_listeners(broker.options)) {
  if (count < 1 || count > max_nodes) {
    refuse("brokers is {}, but must be from 1 to {}", count, max_nodes);
  }
  if (broker.storage != nullptr) {
    for (const auto& [node, exists] : broker.storage->stored_nodes())
      states_.push_back(exists ? State::running : State::removed);
  }
  if (states_.empty()) states_.assign(static_cast<std::size_t>(count), State::running);
  check_listener_ports(listeners_, this->count());
}

std::vector<int> Nodes::all() const {
  std::vector<int> nodes;
  for (int node = 1; node <= count(); ++node) {
    if (exists(node)) nodes.push_back(node);
  }
  return nodes;
}

std::vector<int> Nodes::running() const {
  std::vector<int> nodes;
  for (int node = 1; node <= count(); ++node) {
    if (is_running(node)) nodes.push_back(node);
  }
  return nodes;
}

std::string Nodes::explain_missing(int node) const {
  const std::vector<int> nodes = all();
  return fmt::format(
      "there is no node {}; the nodes are {}", node,
      std::ssize(nodes) == count() ? fmt::format("1 to {}", count()) : list_of(nodes));
}

void Nodes::require(int node) const {
  if (!exists(node)) refuse("{}", explain_missing(node));
}

bool Nodes::can_grow() const {
  const bool has_fixed_ports =
      std::ranges::any_of(listeners_, [](const ListenerPlan& plan) { return plan.port != 0; });
  return count() < max_nodes && std::ssize(all()) == count() && broker_.storage == nullptr &&
         !has_fixed_ports && !broker_.config.given().contains("broker.rack");
}

void Nodes::add(int more) {
  if (more > max_nodes - count())
    refuse("a cluster has at most {} nodes, with those that were removed", max_nodes);
  check_listener_ports(listeners_, count() + more);
  for (; more > 0; --more) {
    states_.push_back(State::opening);
    broker_.connections.outputs().push_back({.kind = Output::Kind::open_ports, .node = count()});
  }
  if (broker_.storage != nullptr) broker_.storage->nodes_changed();
}

void Nodes::move(int node) {
  for (const ListenerPlan& listener : listeners_) {
    if (listener.advertised_port != 0)
      refuse("the ports of listener {} are mapped, so a new one would be out of reach",
             listener.name);
  }
  stop(node);
  set_state(node, State::opening);
  broker_.connections.outputs().push_back({.kind = Output::Kind::move_ports, .node = node});
}

void Nodes::remove(int node) {
  if (all().size() == 1) refuse("node {} is the last one", node);
  std::vector<TopicPartition> kept;
  broker_.topics.each_partition([&](Partition& partition) {
    if (partition.replica_on(node) != nullptr) kept.push_back(partition.id);
  });
  if (!kept.empty())
    refuse("node {} still has replicas of {}; reassign them first", node, list_of(kept, 10));
  stop(node);
  set_state(node, State::removed);
  if (broker_.storage != nullptr) broker_.storage->nodes_changed();
}

void Nodes::stop(int node) { set_running(node, false, {}); }

void Nodes::start(int node) { set_running(node, true, {}); }

void Nodes::set_running(int node, bool running, Pause pause) {
  if (!exists(node) || is_running(node) == running) return;
  set_state(node, running ? State::running : State::stopped);
  const EventKind kind = running ? EventKind::node_started : EventKind::node_stopped;
  Moment moment = broker_.rules.record(running ? PointKind::node_started : PointKind::node_stopped,
                                       {.kind = kind, .node = node});
  broker_.connections.set_listening(node, running);
  broker_.topics.each_partition([&](Partition& partition) {
    running ? on_node_started(broker_, partition) : on_node_stopped(broker_, partition, node);
  });
  broker_.groups.nodes_changed();
  broker_.transactions.nodes_changed();
  broker_.rules.raise(std::move(moment), std::move(pause));
}

void Nodes::restart_from(int node) {
  while (node <= count() && !is_running(node)) ++node;
  if (node > count()) return;
  Tasks& steps = broker_.steps;
  set_running(node, false, steps.add_after_pause([this, &steps, node] {
    set_running(node, true, steps.add_after_pause([this, node] {
      broker_.topics.each_partition([&](Partition& partition) {
        if (partition.replicas.front().node == node) elect_preferred(broker_, partition);
      });
      restart_from(node + 1);
    }));
  }));
}

const ListenerPlan& Nodes::listener(const Origin& origin) const {
  return listeners_.at(origin.listener);
}

void Nodes::set_port(const Entrance& entrance, int node, int port) {
  std::vector<int>& ports = ports_[entrance];
  ports.resize(states_.size());
  ports.at(static_cast<std::size_t>(node - 1)) = port;
}

const std::string& Nodes::host(const Origin& origin) const {
  return listener(origin).advertised_host;
}

int Nodes::port(const Origin& origin, int node) const {
  return port_in(ports_, {origin.address_owner, origin.listener}, node);
}

std::string Nodes::bootstrap(const Entrance& entrance) const {
  const std::string& host = listeners_.at(entrance.listener).advertised_host;
  std::string list;
  for (const int node : all()) {
    const int port = port_in(ports_, entrance, node);
    if (port != 0) list += fmt::format("{}{}", list.empty() ? "" : ",", host_and_port(host, port));
  }
  return list;
}

}  // namespace mini_broker
