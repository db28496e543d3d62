#include "mini_broker/core/faults/diagnosis.hpp"

#include <algorithm>
#include <set>

#include "mini_broker/base/text.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/reassignment.hpp"

namespace mini_broker {
namespace {

using Lines = std::vector<std::string>;

void add_lines(Lines& lines, const Lines& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

// From the history: resets that passed over records, and clients that were turned away.
void find_past_blockers(const Journal& journal, Lines& lines) {
  std::set<std::string> seen;
  journal.each_after(0, [&](const Event& event) {
    std::string line;
    if (event.kind == EventKind::offset_reset && event.detail == "latest" &&
        event.offset > event.first) {
      line = fmt::format(
          "{} had no valid offset on {}/{} and reset to latest, which skipped records {}-{}. Set "
          "auto.offset.reset=earliest, seed an offset with commit(), or append after fetching()",
          event.client, event.topic, event.partition, event.first, event.offset - 1);
    } else if (event.kind == EventKind::bad_request) {
      line = fmt::format("a connection of {} was closed: {}",
                         event.client.empty() ? "a client" : event.client, event.detail);
    } else if (event.kind == EventKind::request_failed && event.repeats >= 2) {
      line = fmt::format("{} keeps getting {} for {}", event.client, event.error, event.detail);
    }
    if (!line.empty() && seen.insert(line).second) lines.push_back(std::move(line));
  });
}

void find_group_blockers(Broker& broker, const Group& group, Lines& lines) {
  if (!group.members().empty() && group.members().size() < group.expected_members) {
    lines.push_back(fmt::format("group {} has {} of the {} members that expect_members waits for",
                                group.id, group.members().size(), group.expected_members));
  }
  add_lines(lines, group.protocol->blockers());
  for (const auto& [id, member] : group.members()) {
    const auto session = member.session.remaining();
    if (!group.is_rebalancing() && session && !group.is_live(member)) {
      lines.push_back(fmt::format(
          "{} is gone but keeps {} in group {}; only its session timeout ends that: advance({}ms)",
          group.name_of(member), describe(member.assigned), group.id, session->count()));
    }
  }
  for (const std::string& topic : group.subscribed_topics()) {
    if (broker.topics.find(topic) == nullptr) {
      lines.push_back(
          fmt::format("group {} subscribes to {}, which does not exist", group.id, topic));
    }
  }
}

void find_partition_blockers(Broker& broker, const Partition& partition, Lines& lines) {
  if (partition.leader == no_leader) lines.push_back(fmt::format("{} has no leader", partition.id));
  if (!partition.has_enough_in_sync()) {
    lines.push_back(
        fmt::format("{} has fewer replicas in sync than min.insync.replicas", partition.id));
  }
  for (const Replica& replica : partition.replicas) {
    if (const auto left = replica.lag_limit.remaining()) {
      lines.push_back(fmt::format(
          "node {} lags on {} and holds the high watermark at {}, until catch_up or advance({}ms)",
          replica.node, partition.id, partition.high_watermark, left->count()));
    }
  }
  if (!partition.reassignment) return;
  if (const auto node = straggler(broker, partition)) {
    lines.push_back(
        fmt::format("the reassignment of {} waits for node {} to catch up", partition.id, *node));
  } else if (partition.reassignment->pause.expired()) {
    lines.push_back(fmt::format("the reassignment of {} stands at {}, until resume_reassignment",
                                partition.id, to_string(partition.reassignment->stage)));
  }
}

}  // namespace

std::vector<std::string> find_blockers(Broker& broker) {
  Lines lines;
  if (!broker.connections.ever_opened()) {
    lines.push_back(fmt::format("no client has connected to {}", broker.nodes.bootstrap("")));
  }
  add_lines(lines, broker.gates.blockers());
  find_past_blockers(broker.journal, lines);
  for (const auto& [id, group] : broker.groups.all()) find_group_blockers(broker, group, lines);
  add_lines(lines, broker.transactions.blockers());
  add_lines(lines, broker.clients.blockers());
  add_lines(lines, broker.rules.blockers());
  for (int node = 1; node <= broker.nodes.count(); ++node) {
    if (!broker.nodes.is_running(node)) lines.push_back(fmt::format("node {} is stopped", node));
  }
  broker.topics.each_partition(
      [&](const Partition& partition) { find_partition_blockers(broker, partition, lines); });
  add_lines(lines, broker.metadata.blockers());
  for (std::string& line : lines) line = printable(line);
  return lines;
}

std::string explain_timeout(Broker& broker, const std::string& what, Millis waited,
                            const std::string& state) {
  constexpr std::size_t most_blockers = 10;
  std::string text = fmt::format("Timed out after {} ms waiting for {}.", waited.count(), what);
  if (!state.empty()) text += "\n       Now: " + printable(state);
  const Lines blockers = find_blockers(broker);
  for (std::size_t i = 0; i < std::min(blockers.size(), most_blockers); ++i)
    text += "\nBlocked by: " + blockers[i];
  if (blockers.size() > most_blockers)
    text += fmt::format("\n            and {} more", blockers.size() - most_blockers);
  if (blockers.empty()) text += "\nNo gate, ceiling or cluster timer is in the way.";
  return text;
}

std::string explain_interruption(Broker& broker, const std::string& what) {
  return fmt::format("Stopped waiting for {}, because of this failure:\n{}", what,
                     broker.failures().front().message);
}

}  // namespace mini_broker
