#include "mini_broker/core/topology/nodes.hpp"

#include "mini_broker/base/address.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/replication.hpp"

namespace mini_broker {

Nodes::Nodes(Broker& broker, int count) : broker_(broker) {
  if (count < 1 || count > max_nodes) {
    refuse("brokers is {}, but must be from 1 to {}", count, max_nodes);
  }
  running_.assign(static_cast<std::size_t>(count), true);
  if (!broker.options.advertised_host.empty()) host_ = broker.options.advertised_host;
}

std::vector<int> Nodes::running() const {
  std::vector<int> nodes;
  for (int node = 1; node <= count(); ++node) {
    if (is_running(node)) nodes.push_back(node);
  }
  return nodes;
}

void Nodes::require(int node) const {
  if (!exists(node)) refuse("there is no node {}; the nodes are 1 to {}", node, count());
}

bool Nodes::can_grow() const {
  return count() < max_nodes && broker_.storage == nullptr && broker_.options.port == 0 &&
         !broker_.config.given().contains("broker.rack");
}

void Nodes::add() { running_.push_back(false); }

void Nodes::stop(int node) { set_running(node, false, {}); }

void Nodes::start(int node) { set_running(node, true, {}); }

void Nodes::set_running(int node, bool running, Pause pause) {
  if (is_running(node) == running) return;
  running_[static_cast<std::size_t>(node - 1)] = running;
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
  while (exists(node) && !is_running(node)) ++node;
  if (!exists(node)) return;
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

void Nodes::set_ports(const std::string& owner, std::vector<int> ports) {
  ports_[owner] = std::move(ports);
}

int Nodes::port(const std::string& owner, int node) const {
  return ports_.at(owner).at(static_cast<std::size_t>(node - 1));
}

std::string Nodes::bootstrap(const std::string& owner) const {
  std::string list;
  for (const int port : ports_.at(owner)) {
    list += fmt::format("{}{}", list.empty() ? "" : ",", host_and_port(host_, port));
  }
  return list;
}

}  // namespace mini_broker
