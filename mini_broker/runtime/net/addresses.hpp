#pragma once

#include <string>

#include <mini_broker/options.hpp>

#include "mini_broker/core/topology/listeners.hpp"

namespace mini_broker {

// Checks the addresses and ports, and fills in advertised_host. Throws UsageError.
void resolve_addresses(ClusterOptions& options);
// Throws UsageError unless its hosts are names or addresses that can be used.
void check_hosts(const ListenerPlan& listener);
// The IP address that it listens on. No name is looked up: one counts as listen_address.
std::string bound_address(const ListenerPlan& listener, const ClusterOptions& options);

bool is_ip_address(const std::string& text);
// The address at which this machine reaches a port that listens on `listen_address`.
std::string reachable_address(const std::string& listen_address);

}  // namespace mini_broker
