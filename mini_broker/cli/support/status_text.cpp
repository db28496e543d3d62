#include "mini_broker/cli/support/status_text.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/base/text.hpp"

namespace mini_broker::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

// The first row is the heading.
std::string table_text(Rows rows) {
  // One long name must not widen every row.
  constexpr std::size_t widest = 60;
  std::vector<std::size_t> widths(rows.front().size());
  for (auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      widths[column] = std::clamp(row[column].size(), widths[column], widest);
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      text += fmt::format("{:{}}  ", row[column], widths[column]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string node_list(const std::vector<int>& nodes) {
  return nodes.empty() ? "-" : fmt::to_string(fmt::join(nodes, ","));
}

std::string partition_table(const Snapshot& snapshot) {
  Rows rows{{"PARTITION", "LEADER", "REPLICAS", "IN SYNC", "START", "END", ""}};
  for (const auto& [topic, partitions] : snapshot.topics) {
    int number = 0;
    for (const PartitionSnapshot& state : partitions) {
      rows.push_back({to_string(TopicPartition{topic, number++}),
                      state.leader < 0 ? "-" : std::to_string(state.leader),
                      node_list(state.replicas), node_list(state.in_sync),
                      std::to_string(state.log_start), std::to_string(state.high_watermark),
                      state.reassignment.empty() ? "" : "reassignment at " + state.reassignment});
    }
  }
  return rows.size() == 1 ? "No topics.\n" : table_text(std::move(rows));
}

std::string lag_of(const Snapshot& snapshot, const TopicPartition& partition, std::int64_t offset) {
  const auto topic = snapshot.topics.find(partition.topic);
  if (offset < 0 || topic == snapshot.topics.end() ||
      partition.partition >= std::ssize(topic->second))
    return "-";
  return std::to_string(topic->second[partition.partition].high_watermark - offset);
}

std::string group_table(const Snapshot& snapshot, const GroupSnapshot& group) {
  std::map<TopicPartition, std::string> owners;
  for (const auto& [partition, offset] : group.committed) owners[partition] = "-";
  Rows idle;
  for (const auto& [member, topics] : group.members) {
    bool owns_any = false;
    for (const auto& [topic, numbers] : topics) {
      for (const int number : numbers) owners[{topic, number}] = member;
      owns_any = owns_any || !numbers.empty();
    }
    if (!owns_any) idle.push_back({"-", member, "-", "-"});
  }
  Rows rows{{"PARTITION", "MEMBER", "COMMITTED", "LAG"}};
  for (const auto& [partition, member] : owners) {
    const auto committed = group.committed.find(partition);
    const bool known = committed != group.committed.end();
    rows.push_back({to_string(partition), member, known ? std::to_string(committed->second) : "-",
                    known ? lag_of(snapshot, partition, committed->second) : "-"});
  }
  rows.insert(rows.end(), idle.begin(), idle.end());
  return rows.size() == 1 ? "" : table_text(std::move(rows));
}

}  // namespace

std::string status_text(const Snapshot& snapshot) {
  std::vector<std::string> nodes;
  nodes.reserve(snapshot.nodes.size());
  for (const NodeSnapshot& node : snapshot.nodes)
    nodes.push_back(fmt::format("{}{}", node.id, node.running ? "" : " (stopped)"));
  std::string text =
      fmt::format("Nodes: {}\n\n{}", fmt::join(nodes, ", "), partition_table(snapshot));
  for (const auto& [name, group] : snapshot.groups) {
    text += fmt::format("\nGroup {}: {}, generation {}, coordinator {}\n{}", printable(name),
                        printable(group.state), group.generation, group.coordinator,
                        group_table(snapshot, group));
  }
  return snapshot.groups.empty() ? text + "\nNo groups.\n" : text;
}

}  // namespace mini_broker::cli
