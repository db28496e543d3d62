#pragma once

#include <string>

#include <mini_broker/cluster.hpp>

#include "mini_broker/control/call.hpp"
#include "mini_broker/runtime/http/server.hpp"

namespace mini_broker::control {

// Serves a cluster's HTTP calls and its schema registry at its listen address, each from a thread
// of its own. The cluster must outlive it.
class Server {
 public:
  // Port 0 means any free port. Throws std::runtime_error if the port cannot be had.
  Server(Cluster& cluster, int port, std::string token = {}, RegistryOptions registry = {});

  // "http://127.0.0.1:40123"
  [[nodiscard]] std::string url() const { return server_.url(); }
  [[nodiscard]] bool trace_exported() const { return service_.trace_exported; }
  [[nodiscard]] std::string registry_url() const { return registry_.url(); }
  [[nodiscard]] SchemaRegistry& registry() { return registry_; }

 private:
  SchemaRegistry registry_;
  Service service_;
  http::Server server_;
};

}  // namespace mini_broker::control
