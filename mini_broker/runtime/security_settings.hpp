#pragma once

#include <string>

#include <mini_broker/cluster.hpp>

namespace mini_broker {

// What a client of this library needs to get past the cluster's SASL and TLS, if it has any. It
// logs in as the user of its own name, or else as the first.
Settings security_settings(const Cluster& cluster, const std::string& library,
                           const std::string& id);

}  // namespace mini_broker
