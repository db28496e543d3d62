#include "mini_broker/core/faults/record_search.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

bool is_sought(const protocol::Record& record, const Arguments& given) {
  const auto* key = given.find<std::string>("key");
  const auto* part = given.find<std::string>("containing");
  return (key == nullptr || record.key == *key) &&
         (part == nullptr || (record.value && record.value->find(*part) != std::string::npos));
}

}  // namespace

void RecordSearch::read_on(const Partition& partition, const Arguments& given, std::int64_t wanted,
                           Progress& progress) {
  // Under a new leader, other records may stand at offsets that were read.
  if (progress.leader_epoch != partition.leader_epoch) progress = {partition.leader_epoch};
  const std::int64_t start = std::max(progress.next, partition.log.start());
  const std::int64_t end = partition.visible_end(true);
  for (const StoredBatch& batch : partition.log.from(start)) {
    if (batch.first >= end || progress.matched >= wanted) break;
    progress.next = std::min(batch.last + 1, end);
    if (partition.producers.hides(batch, true)) continue;
    for (const protocol::Record& record : protocol::read_records(batch.bytes)) {
      if (record.offset < start || record.offset >= end) continue;
      ++progress.seen;
      if (is_sought(record, given)) ++progress.matched;
    }
  }
}

std::optional<std::string> RecordSearch::go_on(Broker& broker, const Arguments& given) {
  const TopicState* topic = broker.topics.find(given.text("topic"));
  if (topic == nullptr) return fmt::format("topic {} does not exist", given.text("topic"));
  if (std::exchange(topic_id_, topic->id) != topic->id) partitions_.clear();
  partitions_.resize(topic->partitions.size());

  const std::int64_t wanted = given.number("count").value_or(1);
  std::int64_t seen = 0;
  std::int64_t matched = 0;
  std::string hidden;
  for (std::size_t number = 0; number < partitions_.size(); ++number) {
    const Partition& partition = *topic->partitions[number];
    Progress& progress = partitions_[number];
    read_on(partition, given, wanted - matched, progress);
    seen += progress.seen;
    matched += progress.matched;
    const std::int64_t end = partition.visible_end(true);
    if (hidden.empty() && end < partition.log.end())
      hidden = fmt::format(", and {} is not committed from offset {}", partition.id, end);
  }
  if (matched >= wanted) return std::nullopt;
  return fmt::format("topic {} has {} committed record{}{}{}", topic->name, seen,
                     seen == 1 ? "" : "s", seen > matched ? " with no match" : "", hidden);
}

}  // namespace mini_broker
