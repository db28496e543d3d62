#pragma once

#include <map>
#include <string>
#include <vector>

#include "mini_broker/core/tasks.hpp"

namespace mini_broker {

class Broker;

constexpr int max_nodes = 100;

// The nodes of a cluster, numbered from 1, and their addresses.
class Nodes {
 public:
  Nodes(Broker& broker, int count);

  [[nodiscard]] int count() const { return static_cast<int>(running_.size()); }
  [[nodiscard]] bool exists(int node) const { return node >= 1 && node <= count(); }
  [[nodiscard]] bool is_running(int node) const {
    return exists(node) && running_[static_cast<std::size_t>(node - 1)];
  }
  [[nodiscard]] std::vector<int> running() const;
  // Throws UsageError with the valid choices.
  void require(int node) const;

  [[nodiscard]] bool can_grow() const;
  // It is stopped at first, and needs a port for each owner before it starts.
  void add();

  // A controlled shutdown: leaders and coordinators move to other nodes.
  void stop(int node);
  void start(int node);
  // Restarts this node and each later one that is running. A rule can hold it at any of them.
  void restart_from(int node);

  // `owner` is the client that has the ports to itself, or empty for the common ones.
  void set_ports(const std::string& owner, std::vector<int> ports);
  [[nodiscard]] const std::map<std::string, std::vector<int>>& ports() const { return ports_; }
  [[nodiscard]] bool has_ports(const std::string& owner) const { return ports_.contains(owner); }
  [[nodiscard]] const std::string& host() const { return host_; }
  [[nodiscard]] int port(const std::string& owner, int node) const;
  [[nodiscard]] std::string bootstrap(const std::string& owner) const;

 private:
  void set_running(int node, bool running, Pause pause);

  Broker& broker_;
  std::vector<bool> running_;
  std::string host_ = "127.0.0.1";
  std::map<std::string, std::vector<int>> ports_;
};

}  // namespace mini_broker
