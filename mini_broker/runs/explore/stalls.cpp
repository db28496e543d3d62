#include "mini_broker/runs/explore/stalls.hpp"

#include <fmt/format.h>

#include "mini_broker/base/text.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/diagnosis.hpp"

namespace mini_broker::exploring {
namespace {

template <class Visit>
void each_subscription(Broker& broker, const Visit& visit) {
  for (const auto& [id, group] : broker.groups.all()) {
    for (const std::string& name : group.recent_topics()) {
      const TopicState* topic = broker.topics.find(name);
      if (topic == nullptr) continue;
      for (const auto& partition : topic->partitions) visit(group, *partition);
    }
  }
}

std::string outstanding_lines(Broker& broker) {
  constexpr int most_lines = 6;
  std::string text;
  int count = 0;
  each_subscription(broker, [&](const Group& group, const Partition& partition) {
    const CommittedOffset* committed = group.offsets.find(partition.id);
    const std::int64_t first = committed == nullptr ? partition.log.start() : committed->offset;
    const std::int64_t last = partition.last_shown().value_or(-1);
    if (first > last || ++count > most_lines) return;
    const Member* owner = group.owner_of(partition.id);
    text += '\n' +
            printable(fmt::format("Outstanding: group {} has not committed {} of {}, which {} owns",
                                  group.id, describe_records(first, last), partition.id,
                                  owner == nullptr ? "nobody" : group.name_of(*owner)));
  });
  return count > most_lines ? fmt::format("{}\n             and {} more", text, count - most_lines)
                            : text;
}

}  // namespace

Failure describe_stall(Broker& broker, std::chrono::milliseconds quiet) {
  Failure stall =
      find_refused_commit(broker).value_or(Failure{"The run hung.", {}, FailureKind::hang});
  stall.message += fmt::format("\n{} got no further for {} ms.{}{}",
                               stall.kind == FailureKind::hang ? "It" : "The run", quiet.count(),
                               outstanding_lines(broker), blocker_lines(find_blockers(broker)));
  return stall;
}

std::optional<std::string> missing_members(Broker& broker) {
  for (const auto& [id, group] : broker.groups.all()) {
    if (group.members().size() >= group.expected_members) continue;
    return printable(fmt::format("The schedule is for {} members of group {}, but it has {}.",
                                 group.expected_members, id, group.members().size()));
  }
  return std::nullopt;
}

std::optional<std::string> withheld_partition(Broker& broker) {
  for (const auto& [name, topic] : broker.topics.all()) {
    if (topic.withholds_last) return to_string(topic.partitions.back()->id);
  }
  return std::nullopt;
}

std::optional<std::string> unnoticed_partition(Broker& broker) {
  std::optional<std::string> found;
  each_subscription(broker, [&](const Group& group, const Partition& partition) {
    if (group.state() == GroupState::stable && group.owner_of(partition.id) == nullptr)
      found = to_string(partition.id);
  });
  return found;
}

}  // namespace mini_broker::exploring
