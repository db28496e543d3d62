#include "mini_broker/runtime/stored_records.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/inspection.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker {

StoredRecords::StoredRecords(const Cluster& cluster, const std::string& topic,
                             std::optional<int> partition, const ReadOptions& options)
    : records_left_(options.limit.value_or(std::numeric_limits<std::size_t>::max())) {
  const auto add = [&](const Partition& read) {
    const std::int64_t start = std::max(options.from.value, read.log.start());
    const std::int64_t end = options.read_committed ? read.visible_end(true) : read.log.end();
    for (const StoredBatch& batch : read.log.from(options.from.value)) {
      if (batch.first >= end) break;
      if (!read.producers.hides(batch, options.read_committed))
        unread_.push_back({read.id.partition, start, end, batch.bytes});
    }
  };
  Runtime::of(cluster).run([&](Broker& broker) {
    if (partition) return add(broker.topics.require(TopicPartition{topic, *partition}));
    for (const auto& each_one : broker.topics.require(topic).partitions) add(*each_one);
  });
}

std::optional<Message> StoredRecords::next() {
  while (records_left_ > 0 && !(decoded_.empty() && unread_.empty())) {
    if (decoded_.empty()) {
      current_ = std::move(unread_.front());
      unread_.pop_front();
      decoded_ = protocol::read_records(current_.bytes);
      std::ranges::reverse(decoded_);
      continue;
    }
    protocol::Record record = std::move(decoded_.back());
    decoded_.pop_back();
    if (record.offset < current_.start || record.offset >= current_.end) continue;
    --records_left_;
    return message_of(std::move(record), current_.partition);
  }
  return std::nullopt;
}

std::vector<Message> StoredRecords::rest() {
  std::vector<Message> messages;
  while (auto message = next()) messages.push_back(std::move(*message));
  return messages;
}

std::vector<Message> Cluster::records(const TopicPartition& partition,
                                      const ReadOptions& options) const {
  return StoredRecords(*this, partition.topic, partition.partition, options).rest();
}

std::vector<Message> Topic::records(ReadOptions options) const {
  return StoredRecords(*cluster_, name_, std::nullopt, options).rest();
}

}  // namespace mini_broker
