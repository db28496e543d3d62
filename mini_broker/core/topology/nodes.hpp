#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "mini_broker/core/tasks.hpp"
#include "mini_broker/core/topology/listeners.hpp"

namespace mini_broker {

class Broker;
struct Origin;

constexpr int max_nodes = 100;

// A way into the cluster, which has a port on each node.
struct Entrance {
  // The client that has the ports to itself, or empty for the common ones.
  std::string owner;
  // Its place among Nodes::listeners.
  std::size_t listener = 0;

  friend auto operator<=>(const Entrance&, const Entrance&) = default;
};

// The ports that clients are told, from node 1 on.
using PortTable = std::map<Entrance, std::vector<int>>;

// 0 if it has none.
int port_in(const PortTable& ports, const Entrance& entrance, int node);

// The nodes of a cluster and their addresses. They are numbered from 1, and a removed node's number
// is not used again.
class Nodes {
 public:
  Nodes(Broker& broker, int count);

  // The highest number so far.
  [[nodiscard]] int count() const { return static_cast<int>(states_.size()); }
  [[nodiscard]] bool exists(int node) const { return state_of(node) != State::removed; }
  [[nodiscard]] bool is_running(int node) const { return state_of(node) == State::running; }
  [[nodiscard]] bool awaits_ports(int node) const { return state_of(node) == State::opening; }
  [[nodiscard]] std::vector<int> all() const;
  [[nodiscard]] std::vector<int> running() const;
  // That there is no such node, and the valid choices.
  [[nodiscard]] std::string explain_missing(int node) const;
  // Throws UsageError with those words.
  void require(int node) const;

  // Whether the explorer may add nodes of its own accord.
  [[nodiscard]] bool can_grow() const;

  // These throw UsageError. After the first two, the runtime opens the ports and starts the node.
  void add(int more);
  void move(int node);
  void remove(int node);
  // Why the runtime could not, for a caller who waits to hear.
  std::string start_error;

  // A controlled shutdown: leaders and coordinators move to other nodes.
  void stop(int node);
  void start(int node);
  // Restarts this node and each later one that is running. A rule can hold it at any of them.
  void restart_from(int node);

  [[nodiscard]] const std::vector<ListenerPlan>& listeners() const { return listeners_; }
  [[nodiscard]] const ListenerPlan& listener(const Origin& origin) const;
  void set_port(const Entrance& entrance, int node, int port);
  void forget_ports(const Entrance& entrance) { ports_.erase(entrance); }
  [[nodiscard]] const PortTable& ports() const { return ports_; }
  [[nodiscard]] bool has_ports(const std::string& owner) const { return ports_.contains({owner}); }
  // Where a client that came this way finds the nodes.
  [[nodiscard]] const std::string& host(const Origin& origin) const;
  [[nodiscard]] int port(const Origin& origin, int node) const;
  [[nodiscard]] std::string bootstrap(const Entrance& entrance = {}) const;

 private:
  enum class State { running, stopped, opening, removed };

  [[nodiscard]] State state_of(int node) const {
    return node >= 1 && node <= count() ? states_[static_cast<std::size_t>(node - 1)]
                                        : State::removed;
  }
  void set_state(int node, State state) { states_[static_cast<std::size_t>(node - 1)] = state; }
  void set_running(int node, bool running, Pause pause);

  Broker& broker_;
  const std::vector<ListenerPlan> listeners_;
  std::vector<State> states_;
  PortTable ports_;
};

}  // namespace mini_broker
