#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <mini_broker/values.hpp>

#include "protocol/record_batch.hpp"

namespace mini_broker {

class Broker;

// A contract on the records that producers send to a topic.
struct Inspector {
  // A line for each thing that is wrong. It runs with the broker locked, so it is never user code.
  std::function<std::vector<std::string>(const Message&)> objections;
  bool rejects = false;
  bool fails = true;
  SourceLine where;

  std::int64_t checked = 0;
  std::int64_t violated = 0;
  // The first 100.
  std::vector<std::string> violations;
};

Message message_of(protocol::Record record, int partition);

// Shows a batch that would be stored at `first` to the inspectors of its topic. Returns the place
// in the batch of each record that they reject, with a reason.
std::vector<std::pair<int, std::string>> inspect_batch(Broker& broker,
                                                       const TopicPartition& partition,
                                                       std::int64_t first,
                                                       const std::string& producer,
                                                       const protocol::Bytes& batch);

}  // namespace mini_broker
