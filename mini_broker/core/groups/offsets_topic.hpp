#pragma once

#include <string>
#include <string_view>

#include <mini_broker/values.hpp>

#include "protocol/bytes.hpp"

// A copy of the groups' state in Kafka's record formats, for lag monitors. The topic exists only
// once someone has asked for it, so other clusters pay nothing. Nothing is read back from it.
namespace mini_broker {

class Broker;
struct CommittedOffset;

constexpr std::string_view offsets_topic_name = "__consumer_offsets";

// False if the topic exists, or there is no room for it.
bool create_offsets_topic(Broker& broker);
// Writes every committed offset to a topic that is new.
void fill_offsets_topic(Broker& broker);

// Each does nothing without the topic. A null offset is one that has gone.
void publish_offset(Broker& broker, const std::string& group, const TopicPartition& partition,
                    const CommittedOffset* offset);
void publish_group_epoch(Broker& broker, const std::string& group, int epoch);
// `value` is Kafka's record of a classic group.
void publish_classic_group(Broker& broker, const std::string& group, const protocol::Bytes& value);
void publish_group_deletion(Broker& broker, const std::string& group, bool classic);

}  // namespace mini_broker
