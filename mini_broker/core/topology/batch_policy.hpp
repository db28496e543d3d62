#pragma once

#include <vector>

#include "mini_broker/core/topology/partition.hpp"

// What a topic's settings do to a valid batch from a producer.
namespace mini_broker {

class Broker;

// The places in the batch of the records whose timestamps the topic refuses.
std::vector<int> untimely_records(const Broker& broker, const TopicPolicy& policy,
                                  const protocol::Bytes& batch,
                                  const protocol::BatchHeader& header);

// Rewrites both if the topic's compression.type is another than the producer's.
void apply_codec(const TopicPolicy& policy, protocol::Bytes& batch, protocol::BatchHeader& header);

}  // namespace mini_broker
