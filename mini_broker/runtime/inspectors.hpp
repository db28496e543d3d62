#pragma once

#include <memory>
#include <string>

#include <mini_broker/cluster.hpp>

#include "mini_broker/core/topology/inspection.hpp"

namespace mini_broker {

// The inspector sees what producers send to the topic, while the result lives. Throws UsageError
// for an unknown topic.
[[nodiscard]] Scope add_inspector(Cluster& cluster, const std::string& topic,
                                  std::shared_ptr<Inspector> inspector);

// A copy, taken with the broker locked.
Inspector read_inspector(Cluster& cluster, const Inspector& inspector);

}  // namespace mini_broker
