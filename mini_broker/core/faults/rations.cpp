#include "mini_broker/core/faults/rations.hpp"

#include <algorithm>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

std::int64_t resumes_at(const Group& group, const Partition& partition) {
  const CommittedOffset* committed = group.offsets.find(partition.id);
  return std::max(partition.log.start(), committed == nullptr ? 0 : committed->offset);
}

std::int64_t next_to_send(const Group& group, const Partition& partition) {
  std::int64_t next = resumes_at(group, partition);
  for (const auto& [client, reader] : partition.readers) {
    if (!group.has_client(client)) continue;
    for (const Reader::Fetcher& fetcher : reader.fetchers) next = std::max(next, fetcher.position);
  }
  return next;
}

}  // namespace

void Rations::add(int rule, const std::string& group, std::int64_t count) {
  Ration& ration = by_group_[group];
  ration.rule = rule;
  ration.count += count;
  // Now, while those who have read so far are still members.
  if (const Group* readers = broker_.groups.find(group)) {
    for (const std::string& name : readers->subscribed_topics()) {
      const TopicState* topic = broker_.topics.find(name);
      if (topic == nullptr) continue;
      for (const auto& partition : topic->partitions)
        ration.starts.try_emplace(partition->id, next_to_send(*readers, *partition));
    }
  }
  wake_fetches(ration);
}

void Rations::end(int rule) {
  std::erase_if(by_group_, [&](const auto& entry) {
    if (entry.second.rule == rule) wake_fetches(entry.second);
    return entry.second.rule == rule;
  });
}

void Rations::wake_fetches(const Ration& ration) {
  for (const auto& [id, start] : ration.starts) {
    if (Partition* partition = broker_.topics.find(id))
      partition->changed.notify(broker_.steps, Wake::changed);
  }
}

std::int64_t Rations::limit(Partition& partition, const std::string& client, std::int64_t last) {
  if (by_group_.empty()) return last;
  for (const std::string& id : reading_groups(broker_, partition, client)) {
    if (const Group* group = broker_.groups.find(id)) last = limit_for(*group, partition, last);
  }
  return last;
}

std::int64_t Rations::limit_for(const Group& group, Partition& partition, std::int64_t last) {
  const auto found = by_group_.find(group.id);
  if (found == by_group_.end()) return last;
  Ration& ration = found->second;
  const auto start = ration.starts.try_emplace(partition.id, next_to_send(group, partition)).first;
  return std::min(last, start->second + ration.count - 1);
}

bool Rations::is_caught_up(const Group& group) {
  if (group.state() != GroupState::stable) return false;
  for (const std::string& name : group.subscribed_topics()) {
    const TopicState* topic = broker_.topics.find(name);
    for (std::size_t i = 0; topic != nullptr && i < topic->shown_partitions(); ++i) {
      Partition& partition = *topic->partitions[i];
      const Member* owner = group.owner_of(partition.id);
      if (owner == nullptr || !owner->informed) return false;
      const std::int64_t last = limit_for(group, partition, partition.last_shown().value_or(-1));
      if (partition.first_shown_from(resumes_at(group, partition), true) <= last) return false;
    }
  }
  return true;
}

}  // namespace mini_broker
