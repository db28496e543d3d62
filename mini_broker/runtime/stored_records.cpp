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
    : limit_(options.limit.value_or(std::numeric_limits<std::size_t>::max())) {
  const auto add = [&](const Partition& read) {
    const std::int64_t from = options.from.value;
    Part& part =
        parts_.emplace_back(Part{read.id.partition, std::max(from, read.log.start()),
                                 options.read_committed ? read.visible_end(true) : read.log.end()});
    for (const StoredBatch& batch : read.log.from(from)) {
      if (batch.first >= part.end) break;
      if (!read.producers.hides(batch, options.read_committed)) part.batches.push_back(batch);
    }
  };
  Runtime::of(cluster).run([&](Broker& broker) {
    if (partition) return add(broker.topics.require(TopicPartition{topic, *partition}));
    for (const auto& each_one : broker.topics.require(topic).partitions) add(*each_one);
  });
}

void StoredRecords::each(const std::function<void(Message&&)>& visit) const {
  std::size_t left = limit_;
  for (const Part& part : parts_) {
    for (const StoredBatch& batch : part.batches) {
      for (auto& record : protocol::read_records(batch.bytes)) {
        if (left == 0) return;
        if (record.offset < part.start || record.offset >= part.end) continue;
        visit(message_of(std::move(record), part.partition));
        --left;
      }
    }
  }
}

std::vector<Message> StoredRecords::all() const {
  std::vector<Message> messages;
  each([&](Message&& message) { messages.push_back(std::move(message)); });
  return messages;
}

StoredRecords::Size StoredRecords::rough_size() const {
  Size size;
  for (const Part& part : parts_) {
    for (const StoredBatch& batch : part.batches) {
      size.records +=
          static_cast<std::size_t>(protocol::read_batch_header(batch.bytes).record_count);
      size.bytes += batch.bytes.size();
      if (size.records >= limit_) return {limit_, size.bytes};
    }
  }
  return size;
}

std::vector<Message> Cluster::records(const TopicPartition& partition,
                                      const ReadOptions& options) const {
  return StoredRecords(*this, partition.topic, partition.partition, options).all();
}

std::vector<Message> Topic::records(ReadOptions options) const {
  return StoredRecords(*cluster_, name_, std::nullopt, options).all();
}

}  // namespace mini_broker
