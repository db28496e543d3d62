#include "mini_broker/core/groups/groups.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/offsets_topic.hpp"

namespace mini_broker {
namespace {

// Kafka keeps a share group until it is deleted.
bool can_expire(const Group& group) {
  return group.exists && !group.is_suspended() && !group.protocol->shares_partitions();
}

}  // namespace

int internal_partition_for(const std::string& key, int partitions) {
  std::uint32_t hash = 0;
  for (const char letter : key) hash = 31 * hash + static_cast<unsigned char>(letter);
  const auto java_hash = std::int64_t{static_cast<std::int32_t>(hash)};
  return static_cast<int>(std::abs(java_hash) % partitions);
}

int coordinator_for_key(Broker& broker, const std::string& key) {
  const int first = internal_partition_for(key);
  for (int i = 0; i < broker.nodes.count(); ++i) {
    const int node = (first + i) % broker.nodes.count() + 1;
    if (broker.nodes.is_running(node)) return node;
  }
  return -1;
}

int next_coordinator(Broker& broker, int current, std::optional<int> to) {
  std::vector<int> others = broker.nodes.running();
  std::rotate(others.begin(), std::ranges::upper_bound(others, current), others.end());
  if (others.empty()) refuse("no node is running");
  // On a cluster of one, the same node loads its state anew.
  const int node = to.value_or(others.front());
  if (!broker.nodes.is_running(node)) refuse("node {} is stopped", node);
  return node;
}

Group* Groups::find(const std::string& id) {
  const auto found = groups_.find(id);
  return found == groups_.end() || !found->second.exists ? nullptr : &found->second;
}

Group& Groups::require(const std::string& id) {
  if (Group* group = find(id)) return *group;
  std::vector<std::string> ids;
  for (const auto& [known, group] : groups_) {
    if (group.exists) ids.push_back(known);
  }
  refuse("there is no group \"{}\"; the groups are {}", id, list_of(ids, 40));
}

Group& Groups::prepare(const std::string& id) {
  const auto [entry, is_new] = groups_.try_emplace(id, broker_, id);
  if (is_new) entry->second.coordinator = coordinator_for_key(broker_, id);
  return entry->second;
}

void Groups::erase(const std::string& id) {
  if (broker_.storage != nullptr) broker_.storage->group_changed(id);
  auto deleted = groups_.extract(id);
  for (const auto& [partition, offset] : deleted.mapped().offsets.all())
    publish_offset(broker_, deleted.key(), partition, nullptr);
  if (!deleted.mapped().protocol->shares_partitions())
    publish_group_deletion(broker_, deleted.key(), deleted.mapped().protocol->type() == "classic");
  topic_users.remove_group(deleted.key());
  prepare(deleted.key()).inherit_setup(deleted.mapped());

  deleted_.push_back(deleted.key());
  if (deleted_.size() <= deleted_kept) return;
  const auto oldest = groups_.find(deleted_.front());
  deleted_.pop_front();
  if (oldest == groups_.end() || oldest->second.exists || oldest->second.is_set_up()) return;
  topic_users.remove_group(oldest->first);
  groups_.erase(oldest);
}

std::uint32_t Groups::count_join(const std::string& client) {
  if (joins_.size() == names_kept && !joins_.contains(client)) {
    // A name that comes back must not get the id of a former member.
    for (const auto& [name, count] : joins_) forgotten_joins_ = std::max(forgotten_joins_, count);
    joins_.clear();
  }
  return ++joins_.try_emplace(client, forgotten_joins_).first->second;
}

int Groups::coordinator_of(const std::string& id) const {
  const auto found = groups_.find(id);
  return found == groups_.end() ? coordinator_for_key(broker_, id) : found->second.coordinator;
}

ErrorCode Groups::check_coordinator(const std::string& id, int node) const {
  if (coordinator_of(id) != node) return ErrorCode::not_coordinator;
  const auto found = groups_.find(id);
  return found != groups_.end() && !found->second.loading.expired()
             ? ErrorCode::coordinator_load_in_progress
             : ErrorCode::none;
}

Pause Groups::move_coordinator(Group& group, int node) {
  group.coordinator = node;
  Pause loading = broker_.steps.add_after_pause(group.if_alive([&group] { group.resume(); }));
  group.loading = loading;
  if (!group.exists) return loading;
  Moment moved =
      broker_.rules.record(PointKind::coordinator_moved,
                           {.kind = EventKind::coordinator_moved, .node = node, .group = group.id});
  group.suspend();
  broker_.rules.raise(std::move(moved), loading);
  return loading;
}

void Groups::state_changed(const Group& group) {
  if (group.state() == GroupState::completing) {
    completing_.insert(group.id);
  } else {
    completing_.erase(group.id);
  }
}

void Groups::nodes_changed() {
  for (auto& [id, group] : groups_) {
    if (broker_.nodes.is_running(group.coordinator)) continue;
    const int node = coordinator_for_key(broker_, id);
    if (node != group.coordinator) move_coordinator(group, node);
  }
}

void Groups::topic_changed(const std::string& name) {
  for (const std::string& id : topic_users.of(name)) groups_.at(id).protocol->topics_changed();
}

void Groups::topic_deleted(const std::string& name) {
  const auto is_of_topic = [&](const TopicPartition& partition, const CommittedOffset&) {
    return partition.topic == name;
  };
  const std::set<std::string> users = topic_users.of(name);
  for (const std::string& id : users)
    groups_.at(id).offsets.remove_if(is_of_topic, {.reason = Reason::topic_deleted});
  topic_changed(name);
  for (const std::string& id : users) {
    if (!groups_.at(id).has_subscriber(name)) topic_users.remove(name, id);
  }
}

// A pattern that a member subscribes to may now reach other topics.
void Groups::acls_changed() {
  for (const std::string& id : topic_users.of_all()) groups_.at(id).protocol->topics_changed();
}

void Groups::connection_closed(ConnectionId connection) {
  share_sessions.connection_closed(connection);
  const auto watched = watched_.extract(connection);
  if (!watched) return;
  broker_.steps.add([this, id = watched.mapped()] {
    if (Group* group = find(id)) group->protocol->proceed();
  });
}

void Groups::expire_offsets() {
  const std::int64_t now = broker_.clock.now_ms();
  const std::int64_t retention_ms = broker_.config.number("offsets.retention.minutes") * 60'000;
  for (auto& [id, group] : groups_) {
    if (!can_expire(group)) continue;
    const GroupProtocol& protocol = *group.protocol;
    const auto has_expired = [&](const TopicPartition& partition, const CommittedOffset& offset) {
      const auto since = protocol.retained_since(offset.committed_at_ms);
      if (!since || protocol.is_subscribed_to(partition.topic)) return false;
      return offset.own_retention_ms ? now - offset.committed_at_ms >= *offset.own_retention_ms
                                     : now - *since >= retention_ms;
    };
    const std::size_t had = group.offsets.all().size();
    group.offsets.remove_if(has_expired, {.reason = Reason::expired});
    if (broker_.storage != nullptr && group.offsets.all().size() < had)
      broker_.storage->offsets_expired(id, had - group.offsets.all().size());
  }
}

void Groups::erase_unused() {
  // Kafka's offsets.retention.check.interval.ms: an empty group may last this long in any case.
  constexpr std::int64_t check_interval_ms = 600'000;
  std::vector<std::string> unused;
  for (const auto& [id, group] : groups_) {
    if (can_expire(group) && group.state() == GroupState::empty && group.offsets.empty() &&
        broker_.clock.now_ms() - group.empty_since_ms >= check_interval_ms) {
      unused.push_back(id);
    }
  }
  for (const std::string& id : unused) erase(id);
}

}  // namespace mini_broker
