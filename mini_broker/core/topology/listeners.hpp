#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <mini_broker/options.hpp>

#include "mini_broker/core/security/sasl_options.hpp"

namespace mini_broker {

constexpr std::size_t max_listeners = 16;

// One of Kafka's listeners, which every node has. Ports are node 1's, and the others follow it.
struct ListenerPlan {
  std::string name;
  // As it was given. Empty stands for ClusterOptions::listen_address, and port 0 for any.
  std::string host;
  int port = 0;
  std::string advertised_host;
  // 0 if clients are told the real ports.
  int advertised_port = 0;
  Tls tls = Tls::off;
  SaslOptions sasl;

  // Such as "SASL_SSL".
  [[nodiscard]] std::string protocol() const;
};

// Those of the broker settings, or else the one that the options describe. The first is the one
// that `bootstrap` gives and that clients' own ports follow. Throws UsageError.
std::vector<ListenerPlan> plan_listeners(const ClusterOptions& options);

// Throws UsageError unless this many nodes have a port of their own at each listener.
void check_listener_ports(const std::vector<ListenerPlan>& listeners, int nodes);

}  // namespace mini_broker
