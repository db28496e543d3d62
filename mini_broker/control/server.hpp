#pragma once

#include <memory>
#include <string>

#include <mini_broker/cluster.hpp>

namespace mini_broker::control {

// Serves a cluster's HTTP calls on a loopback port, from a thread of its own. The cluster must
// outlive it.
class Server {
 public:
  // Port 0 means any free port. Throws std::runtime_error if the port cannot be had.
  Server(Cluster& cluster, int port);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // "http://127.0.0.1:40123"
  [[nodiscard]] std::string url() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace mini_broker::control
