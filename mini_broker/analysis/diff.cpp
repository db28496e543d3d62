#include <fmt/format.h>
#include <fmt/ranges.h>
#include <mini_broker/snapshot.hpp>

#include "mini_broker/base/text.hpp"

namespace mini_broker {
namespace {

// A snapshot as the values of named things.
using Facts = std::map<std::string, std::string>;

Facts facts_of(const PartitionSnapshot& partition, Compare compare) {
  Facts facts{{"leader", partition.leader < 0 ? "none" : std::to_string(partition.leader)},
              {"leader epoch", std::to_string(partition.leader_epoch)},
              {"replicas", fmt::format("{}", partition.replicas)},
              {"in sync", fmt::format("{}", partition.in_sync)}};
  if (!partition.reassignment.empty()) {
    facts["reassignment"] = fmt::format("{}, adding {}, removing {}", partition.reassignment,
                                        partition.adding, partition.removing);
  }
  if (compare == Compare::everything) {
    facts["log start"] = std::to_string(partition.log_start);
    facts["high watermark"] = std::to_string(partition.high_watermark);
    facts["log end"] = std::to_string(partition.log_end);
  }
  return facts;
}

Facts facts_of(const GroupSnapshot& group, Compare compare) {
  Facts facts;
  // A first commit from outside a group makes it exist, which changes nobody's partitions.
  if (compare == Compare::layout && group.generation == 0 && group.members.empty()) return facts;
  facts = {{"state", group.state},
           {"generation", std::to_string(group.generation)},
           {"coordinator", std::to_string(group.coordinator)}};
  if (!group.assignor.empty()) facts["assignor"] = group.assignor;
  for (const auto& [member, partitions] : group.members)
    facts["member " + member] = describe(partitions);
  if (compare == Compare::everything) {
    for (const auto& [partition, offset] : group.committed) {
      facts["committed on " + to_string(partition)] = std::to_string(offset);
    }
    for (const SharedRecords& run : group.in_flight) {
      facts[describe_records(run.first, run.last) + " of " + to_string(run.partition)] =
          run.finished ? "finished"
                       : fmt::format("{}, delivery count {}",
                                     run.locked_by ? "locked by " + *run.locked_by : "available",
                                     run.delivery_count);
    }
  }
  return facts;
}

Facts facts_of(const Snapshot& snapshot, Compare compare) {
  Facts facts;
  const auto add = [&](const std::string& subject, const Facts& more) {
    for (const auto& [name, value] : more) facts[fmt::format("{} {}", subject, name)] = value;
  };
  for (const NodeSnapshot& node : snapshot.nodes) {
    facts[fmt::format("node {}", node.id)] = node.running ? "running" : "stopped";
  }
  for (const auto& [topic, partitions] : snapshot.topics) {
    for (std::size_t i = 0; i < partitions.size(); ++i)
      add(fmt::format("{}/{}", topic, i), facts_of(partitions[i], compare));
  }
  for (const auto& [id, group] : snapshot.groups) add("group " + id, facts_of(group, compare));
  return facts;
}

}  // namespace

std::vector<std::string> diff(const Snapshot& before, const Snapshot& after, Compare compare) {
  Facts old_facts = facts_of(before, compare);
  Facts new_facts = facts_of(after, compare);
  for (const auto& [name, value] : old_facts) new_facts.try_emplace(name, "none");
  std::vector<std::string> lines;
  for (const auto& [name, value] : new_facts) {
    const std::string& was = old_facts.try_emplace(name, "none").first->second;
    if (was != value) lines.push_back(printable(fmt::format("{}: {} -> {}", name, was, value)));
  }
  return lines;
}

}  // namespace mini_broker
