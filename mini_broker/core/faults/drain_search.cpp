#include "mini_broker/core/faults/drain_search.hpp"

#include <limits>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {

std::optional<std::string> why_uncommitted(const Group& group, const TopicPartition& partition,
                                           std::int64_t record) {
  const CommittedOffset* committed = group.offsets.find(partition);
  if (committed == nullptr)
    return fmt::format("group {} has committed nothing on {}", group.id, partition);
  if (committed->offset > record) return std::nullopt;
  return fmt::format("group {} has committed offset {} on {}, which does not cover record {}",
                     group.id, committed->offset, partition, record);
}

std::optional<std::string> DrainSearch::go_on(Broker& broker, const Arguments& given) {
  const Group* group = broker.groups.find(given.text("group"));
  if (group == nullptr) return fmt::format("group {} does not exist", given.text("group"));
  const auto* named = given.find<std::vector<std::string>>("topics");
  if (named != nullptr && named_.empty()) named_.insert(named->begin(), named->end());
  const bool is_resumed = !topic_.empty();
  if (auto unmet = search_rest(broker, *group)) return unmet;
  if (!topic_from(broker, *group, {})) return fmt::format("group {} reads no topic", group->id);
  // What an earlier look passed may have new records.
  return is_resumed ? search_rest(broker, *group) : std::nullopt;
}

std::optional<std::string> DrainSearch::topic_from(Broker& broker, const Group& group,
                                                   const std::string& name) const {
  if (!named_.empty()) {
    const auto next = named_.lower_bound(name);
    return next == named_.end() ? std::nullopt : std::optional(*next);
  }
  if (!group.members().empty()) {
    const auto next = group.subscriber_counts().lower_bound(name);
    return next == group.subscriber_counts().end() ? std::nullopt : std::optional(next->first);
  }
  std::optional<std::string> committed;
  const auto& offsets = group.offsets.all();
  if (const auto next = offsets.lower_bound({name, std::numeric_limits<int>::min()});
      next != offsets.end()) {
    committed = next->first.topic;
  }
  const auto& recent = group.recent_topics();
  for (auto next = recent.lower_bound(name); next != recent.end(); ++next) {
    if (committed && *committed <= *next) break;
    if (broker.topics.find(*next) != nullptr) return *next;
  }
  return committed;
}

std::optional<std::string> DrainSearch::search_rest(Broker& broker, const Group& group) {
  // No name lies between a name and the same with a zero byte added.
  for (auto name = topic_from(broker, group, topic_); name;
       name = topic_from(broker, group, topic_ + '\0')) {
    if (std::exchange(topic_, *name) != *name) partition_ = 0;
    const TopicState* topic = broker.topics.find(topic_);
    if (topic == nullptr) return fmt::format("topic {} does not exist", topic_);
    for (; partition_ < topic->partitions.size(); ++partition_) {
      const Partition& partition = *topic->partitions[partition_];
      const auto last = partition.last_shown();
      if (!last) continue;
      if (auto unmet = why_uncommitted(group, partition.id, *last)) return unmet;
    }
  }
  topic_.clear();
  partition_ = 0;
  return std::nullopt;
}

}  // namespace mini_broker
