#include "mini_broker/core/faults/diagnosis.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <mini_broker/actions.hpp>

#include "mini_broker/base/text.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/reassignment.hpp"

namespace mini_broker {
namespace {

void add_blockers(Blockers& found, const Blockers& more) {
  found.insert(found.end(), more.begin(), more.end());
}

// From the history: resets that passed over records, and clients that were turned away.
void find_past_blockers(const Journal& journal, Blockers& found) {
  std::set<std::string> seen;
  journal.each_after(0, [&](const Event& event) {
    std::string line;
    const bool skips = event.kind == EventKind::offset_reset && event.reason == Reason::latest &&
                       event.offset > event.first;
    if (skips && event.api == name_of(protocol::ApiKey::share_fetch)) {
      line = fmt::format(
          "share group {} had no offset on {}/{} and started at its end, which skipped records "
          "{}-{}. Set the group's "
          "share.auto.offset.reset to earliest, seed an offset with commit(), or append after "
          "fetching()",
          event.group, event.topic, event.partition, event.first, event.offset - 1);
    } else if (skips) {
      line = fmt::format(
          "{} had no valid offset on {}/{} and reset to latest, which skipped records {}-{}. Set "
          "auto.offset.reset=earliest, seed an offset with commit(), or append after fetching()",
          event.client, event.topic, event.partition, event.first, event.offset - 1);
    } else if (event.kind == EventKind::bad_request) {
      line = fmt::format("a connection of {} was closed: {}",
                         event.client.empty() ? "a client" : event.client, event.detail);
    } else if (event.kind == EventKind::request_failed &&
               event.api == name_of(protocol::ApiKey::share_group_heartbeat) &&
               event.error == name_of(ErrorCode::unsupported_version)) {
      line = fmt::format(
          "{} was told that share groups are off; in Kafka 4.1 they need the broker setting "
          "share.version=1",
          event.client);
    }
    if (!line.empty() && seen.insert(line).second) found.push_back({std::move(line)});
  });
}

// Errors that came again and again, unless the client has written or read records since.
void find_lasting_errors(const Journal& journal, Blockers& found) {
  using Caller = std::pair<std::string, std::string>;
  std::map<Caller, std::set<std::string>> errors;
  journal.each_after(0, [&](const Event& event) {
    if (event.kind == EventKind::request_failed && event.repeats >= 2)
      errors[Caller(event.client, event.api)].emplace(event.error);
    if (errors.empty()) return;
    if (event.kind == EventKind::appended)
      errors.erase(Caller(event.client, name_of(protocol::ApiKey::produce)));
    if (event.kind == EventKind::delivered)
      errors.erase(Caller(event.client, name_of(protocol::ApiKey::fetch)));
  });
  for (const auto& [caller, names] : errors) {
    for (const std::string& error : names)
      found.push_back(
          {fmt::format("{} keeps getting {} for {}", caller.first, error, caller.second)});
  }
}

void find_group_blockers(Broker& broker, const Group& group, Blockers& found) {
  if (!group.members().empty() && group.members().size() < group.expected_members) {
    found.push_back({fmt::format("group {} has {} of the {} members that expect_members waits for",
                                 group.id, group.members().size(), group.expected_members)});
  }
  add_blockers(found, group.protocol->blockers());
  for (const auto& [id, member] : group.members()) {
    const auto session = member.session.remaining();
    if (!group.is_rebalancing() && session && !group.is_live(member)) {
      found.push_back({fmt::format("{} is gone but keeps {} in group {}; only its session timeout "
                                   "ends that: advance({}ms)",
                                   group.name_of(member), describe(member.assigned), group.id,
                                   session->count()),
                       advance(*session)});
    }
  }
  for (const std::string& topic : group.subscribed_topics()) {
    if (broker.topics.find(topic) == nullptr) {
      found.push_back(
          {fmt::format("group {} subscribes to {}, which does not exist", group.id, topic)});
    }
  }
}

void find_partition_blockers(Broker& broker, const Partition& partition, Blockers& found) {
  if (partition.leader == no_leader)
    found.push_back({fmt::format("{} has no leader", partition.id)});
  if (!partition.has_enough_in_sync()) {
    found.push_back(
        {fmt::format("{} has fewer replicas in sync than min.insync.replicas", partition.id)});
  }
  for (const Replica& replica : partition.replicas) {
    if (const auto left = replica.lag_limit.remaining()) {
      found.push_back(
          {fmt::format("node {} lags on {} and holds the high watermark at {}, until catch_up or "
                       "advance({}ms)",
                       replica.node, partition.id, partition.high_watermark, left->count()),
           advance(*left)});
    }
  }
  if (!partition.reassignment) return;
  if (const auto node = awaited_replica(broker, partition)) {
    found.push_back(
        {fmt::format("the reassignment of {} waits for node {} to catch up", partition.id, *node),
         catch_up(partition.id, *node)});
  } else if (partition.reassignment->pause.expired()) {
    found.push_back({fmt::format("the reassignment of {} stands at {}, until resume_reassignment",
                                 partition.id, to_string(partition.reassignment->stage)),
                     resume_reassignment(partition.id)});
  }
}

bool was_sent_again(const Journal& journal, const Event& refusal) {
  return journal.any_after(refusal.sequence, [&](const Event& later) {
    return later.kind == EventKind::delivered && later.group == refusal.group &&
           later.topic == refusal.topic && later.partition == refusal.partition &&
           later.first < refusal.offset;
  });
}

// The last commit of each group on each partition, where it was refused and is still missing.
// `repeats` counts the refusals just before it.
std::vector<Event> refused_commits(Broker& broker) {
  std::map<std::pair<std::string, TopicPartition>, Event> last;
  broker.journal.each_after(0, [&](const Event& event) {
    if (event.kind == EventKind::committed) {
      last.erase({event.group, {event.topic, event.partition}});
    } else if (event.kind == EventKind::commit_refused) {
      Event& kept = last[{event.group, {event.topic, event.partition}}];
      const int repeats = kept.sequence != 0 && kept.offset == event.offset ? kept.repeats + 1 : 0;
      kept = event;
      kept.repeats += repeats;
    }
  });
  std::vector<Event> refused;
  for (auto& [key, event] : last) {
    const Group* group = broker.groups.find(key.first);
    const CommittedOffset* committed = group == nullptr ? nullptr : group->offsets.find(key.second);
    if (committed != nullptr && committed->offset >= event.offset) continue;
    // A service that got the records again and then stopped has another problem.
    if (event.repeats > 0 || !was_sent_again(broker.journal, event))
      refused.push_back(std::move(event));
  }
  return refused;
}

std::string describe_refused_commit(const Event& event) {
  return fmt::format("commit of offset {} on {}/{} by {} in group {} was refused with {}{}",
                     event.offset, event.topic, event.partition,
                     event.client.empty() ? "a client" : event.client, event.group, event.error,
                     event.repeats == 0 ? ", and never tried again"
                                        : fmt::format(", {} times in a row", event.repeats + 1));
}

}  // namespace

Blockers find_blockers(Broker& broker) {
  Blockers found;
  if (!broker.connections.ever_opened()) {
    found.push_back({fmt::format("no client has connected to {}", broker.nodes.bootstrap())});
  }
  add_blockers(found, broker.gates.blockers());
  add_blockers(found, broker.authorizer.blockers());
  add_blockers(found, broker.quotas.blockers());
  find_past_blockers(broker.journal, found);
  find_lasting_errors(broker.journal, found);
  for (const auto& [id, group] : broker.groups.all()) find_group_blockers(broker, group, found);
  add_blockers(found, broker.transactions.blockers());
  add_blockers(found, broker.clients.blockers());
  add_blockers(found, broker.rules.blockers());
  for (const int node : broker.nodes.all()) {
    if (!broker.nodes.is_running(node))
      found.push_back({fmt::format("node {} is stopped", node), start_node(node)});
  }
  broker.topics.each_partition(
      [&](const Partition& partition) { find_partition_blockers(broker, partition, found); });
  add_blockers(found, broker.metadata.blockers());
  for (const Event& event : refused_commits(broker))
    found.push_back({"the " + describe_refused_commit(event)});
  for (Blocker& blocker : found) blocker.message = printable(blocker.message);
  return found;
}

std::vector<std::string> messages_of(const Blockers& blockers) {
  std::vector<std::string> messages;
  for (const Blocker& blocker : blockers) messages.push_back(blocker.message);
  return messages;
}

std::string blocker_lines(const Blockers& blockers) {
  constexpr std::size_t most_blockers = 10;
  std::string text;
  for (std::size_t i = 0; i < std::min(blockers.size(), most_blockers); ++i)
    text += "\nBlocked by: " + blockers[i].message;
  if (blockers.size() > most_blockers)
    text += fmt::format("\n            and {} more", blockers.size() - most_blockers);
  return text;
}

std::optional<Failure> find_refused_commit(Broker& broker) {
  for (const Event& event : refused_commits(broker)) {
    const Group* group = broker.groups.find(event.group);
    if (group == nullptr || group->members().empty() || group->is_rebalancing()) continue;
    return Failure{.message = printable(fmt::format("The {}.", describe_refused_commit(event))),
                   .kind = FailureKind::refused_commit,
                   .subject = event.error};
  }
  return std::nullopt;
}

Failure explain_timeout(Broker& broker, const std::string& what, Millis waited,
                        const std::string& state) {
  std::string text = fmt::format("Timed out after {} ms waiting for {}.", waited.count(), what);
  if (!state.empty()) text += "\n       Now: " + printable(state);
  const Blockers blockers = find_blockers(broker);
  text += blockers.empty() ? "\nNo gate, ceiling or cluster timer is in the way."
                           : blocker_lines(blockers);
  return {text, {}, FailureKind::timeout, what};
}

Failure explain_interruption(Broker& broker, const std::string& what) {
  return {fmt::format("Stopped waiting for {}, because of this failure:\n{}", what,
                      broker.failures().front().message),
          {},
          FailureKind::interrupted,
          what};
}

}  // namespace mini_broker
