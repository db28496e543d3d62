#pragma once

#include <string>

#include <mini_broker/options.hpp>

namespace mini_broker {

// Checks the addresses and ports, and fills in advertised_host. Throws UsageError.
void resolve_addresses(ClusterOptions& options);

bool is_ip_address(const std::string& text);
// The address at which this machine reaches a port that listens on `listen_address`.
std::string reachable_address(const std::string& listen_address);

}  // namespace mini_broker
