#pragma once

#include <string>

#include <mini_broker/event.hpp>

#include "mini_broker/core/tasks.hpp"

namespace mini_broker {

class Broker;

// Records what the application says it is doing, and keeps `caller` until no rule holds that.
// `kind` is processing, processed or processing_abandoned.
void note_work(Broker& broker, EventKind kind, const std::string& group_id,
               const TopicPartition& partition, Record record, const std::string& client,
               Pause caller);

}  // namespace mini_broker
