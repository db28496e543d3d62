#include "mini_broker/core/groups/offsets_topic.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/replication.hpp"
#include "protocol/record_batch.hpp"
#include "protocol/writer.hpp"

namespace mini_broker {
namespace {

// What a key starts with.
enum class StateRecord : std::int16_t { offset = 1, classic_group = 2, consumer_group = 3 };

protocol::Writer state_key(StateRecord type, const std::string& group) {
  protocol::Writer key(0, /*flexible=*/false);
  key.write(static_cast<std::int16_t>(type));
  key("group", group);
  return key;
}

void publish_state(Broker& broker, const std::string& group, protocol::Writer key,
                   const std::optional<protocol::Bytes>& value) {
  // A share group has no records of these kinds.
  const Group* known = broker.groups.find(group);
  if (known != nullptr && known->protocol->shares_partitions()) return;
  const auto& partitions = broker.topics.offsets_topic->partitions;
  Partition& partition = *partitions[static_cast<std::size_t>(
      internal_partition_for(group, static_cast<int>(partitions.size())))];
  protocol::Record record{0, broker.clock.now_ms(), std::string(key.take_body().view())};
  if (value) record.value = std::string(value->view());
  protocol::Bytes batch = protocol::build_batch({}, {&record, 1});
  const protocol::BatchHeader header = protocol::read_batch_header(batch);
  append_batch(broker, partition, std::move(batch), header);
}

}  // namespace

bool create_offsets_topic(Broker& broker) {
  const Config& config = broker.config;
  const auto replicas = std::min<std::int64_t>(config.number("offsets.topic.replication.factor"),
                                               std::ssize(broker.nodes.running()));
  return !broker.topics.try_create(std::string(offsets_topic_name),
                                   static_cast<int>(config.number("offsets.topic.num.partitions")),
                                   static_cast<int>(replicas),
                                   {{"cleanup.policy", "compact"},
                                    {"compression.type", "producer"},
                                    {"segment.bytes", "104857600"}});
}

void fill_offsets_topic(Broker& broker) {
  for (const auto& [id, group] : broker.groups.all()) {
    for (const auto& [partition, offset] : group.offsets.all())
      publish_offset(broker, id, partition, &offset);
  }
}

void publish_offset(Broker& broker, const std::string& group, const TopicPartition& partition,
                    const CommittedOffset* offset) {
  if (broker.topics.offsets_topic == nullptr) return;
  protocol::Writer key = state_key(StateRecord::offset, group);
  key("topic", partition.topic);
  key("partition", partition.partition);
  if (offset == nullptr) return publish_state(broker, group, std::move(key), std::nullopt);
  // The last version that every monitor can read. Version 4 adds only the topic's id.
  constexpr std::int16_t version = 3;
  protocol::Writer value(version, /*flexible=*/false);
  value.write(version);
  value("offset", offset->offset);
  value("leader_epoch", offset->leader_epoch);
  value("metadata", offset->metadata);
  value("commit_timestamp", offset->committed_at_ms);
  publish_state(broker, group, std::move(key), value.take_body());
}

void publish_group_epoch(Broker& broker, const std::string& group, int epoch) {
  if (broker.topics.offsets_topic == nullptr) return;
  protocol::Writer value(0, /*flexible=*/true);
  value.write(std::int16_t{0});
  value.write(epoch);
  value.write_header_tags();
  publish_state(broker, group, state_key(StateRecord::consumer_group, group), value.take_body());
}

void publish_classic_group(Broker& broker, const std::string& group, const protocol::Bytes& value) {
  if (broker.topics.offsets_topic == nullptr) return;
  publish_state(broker, group, state_key(StateRecord::classic_group, group), value);
}

void publish_group_deletion(Broker& broker, const std::string& group, bool classic) {
  if (broker.topics.offsets_topic == nullptr) return;
  const StateRecord type = classic ? StateRecord::classic_group : StateRecord::consumer_group;
  publish_state(broker, group, state_key(type, group), std::nullopt);
}

}  // namespace mini_broker
