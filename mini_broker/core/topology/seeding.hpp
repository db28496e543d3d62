#pragma once

#include <optional>
#include <span>

#include "mini_broker/core/topology/topics.hpp"

namespace mini_broker {

// Appends a test's own records: all of them, or none if it throws UsageError. `partition` is for
// those that name none.
void seed_records(Broker& broker, TopicState& topic, std::span<const Message> messages,
                  std::optional<int> partition);

}  // namespace mini_broker
