#include "mini_broker/core/topology/seeding.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/replication.hpp"

namespace mini_broker {
namespace {

// MurmurHash2 with the seed of Kafka's Java producer.
std::uint32_t key_hash(std::string_view key) {
  constexpr std::uint32_t multiplier = 0x5bd1e995;
  std::uint32_t hash = 0x9747b28cU ^ static_cast<std::uint32_t>(key.size());
  const auto little_endian = [](std::string_view bytes) {
    std::uint32_t word = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i)
      word |= std::uint32_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
    return word;
  };
  for (; key.size() >= 4; key.remove_prefix(4)) {
    const std::uint32_t word = little_endian(key.substr(0, 4)) * multiplier;
    hash = (hash * multiplier) ^ ((word ^ (word >> 24U)) * multiplier);
  }
  if (!key.empty()) hash = (hash ^ little_endian(key)) * multiplier;
  hash = (hash ^ (hash >> 13U)) * multiplier;
  return hash ^ (hash >> 15U);
}

std::size_t size_of(const Message& message) {
  constexpr std::size_t overhead = 16;
  std::size_t size = overhead + (message.key ? message.key->size() : 0) +
                     (message.value ? message.value->size() : 0);
  for (const Header& header : message.headers)
    size += header.key.size() + (header.value ? header.value->size() : 0);
  return size;
}

void seed_partition(Broker& broker, Partition& partition,
                    const std::vector<const Message*>& messages) {
  // Small enough that cutting one at a ceiling is cheap, and that any consumer can fetch it.
  constexpr std::size_t batch_bytes = std::size_t{64} * 1024;
  const bool broker_time = partition.policy->log_append_time;
  std::vector<protocol::Record> records;
  std::size_t bytes = 0;
  const auto flush = [&] {
    protocol::Bytes batch = protocol::build_batch(
        {.compression = partition.policy->compression.value_or(protocol::Compression::none),
         .log_append_time = broker_time},
        records);
    const protocol::BatchHeader header = protocol::read_batch_header(batch);
    append_batch(broker, partition, std::move(batch), header);
    records.clear();
    bytes = 0;
  };
  const std::int64_t now = broker.clock.now_ms();
  for (const Message* message : messages) {
    if (bytes > 0 && bytes + size_of(*message) > batch_bytes) flush();
    bytes += size_of(*message);
    auto& record = records.emplace_back(
        protocol::Record{std::ssize(records), broker_time ? now : message->timestamp.value_or(now),
                         message->key, message->value});
    for (const Header& header : message->headers)
      record.headers.push_back({header.key, header.value});
  }
  flush();
}

}  // namespace

void seed_records(Broker& broker, TopicState& topic, std::span<const Message> messages,
                  std::optional<int> partition) {
  std::map<int, std::vector<const Message*>> by_partition;
  std::size_t bytes = 0;
  for (const Message& message : messages) {
    bytes += size_of(message);
    if (message.timestamp.value_or(0) < 0)
      refuse("a record's timestamp is {}, which is before 1970", *message.timestamp);
    if (!message.key && topic.policy.compacts)
      refuse("{} is compacted, so every record needs a key", topic.name);
    auto chosen = message.partition ? message.partition : partition;
    if (!chosen && message.key)
      chosen = (key_hash(*message.key) & 0x7FFFFFFFU) % topic.partitions.size();
    by_partition[chosen.value_or(0)].push_back(&message);
  }
  for (const auto& [index, share] : by_partition) {
    const Partition& target = broker.topics.require(TopicPartition{topic.name, index});
    if (target.leader == no_leader) refuse("{} has no leader", target.id);
  }
  refuse_if(broker.topics.check_storage(bytes));
  for (const auto& [index, share] : by_partition) {
    seed_partition(broker, *topic.partitions[static_cast<std::size_t>(index)], share);
  }
}

}  // namespace mini_broker
