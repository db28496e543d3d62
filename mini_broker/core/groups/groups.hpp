#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "mini_broker/core/groups/assignees.hpp"
#include "mini_broker/core/groups/group.hpp"
#include "mini_broker/core/groups/topic_users.hpp"
#include "mini_broker/core/share/sessions.hpp"

namespace mini_broker {

// The groups of a cluster, and which node coordinates each.
class Groups {
 public:
  // How many deleted groups keep their coordinator, and how many names their count of joins.
  static constexpr std::size_t deleted_kept = 1000;
  static constexpr std::size_t names_kept = 10'000;

  explicit Groups(Broker& broker) : share_sessions(broker), broker_(broker) {}

  // Includes those that a test has only set things up for.
  [[nodiscard]] std::map<std::string, Group>& all() { return groups_; }
  // Only a group that Kafka would know of.
  [[nodiscard]] Group* find(const std::string& id);
  // Throws UsageError with the valid choices.
  Group& require(const std::string& id);
  // Makes a place for the group if it has none, without making it exist.
  Group& prepare(const std::string& id);
  // Deletes an empty group. What a test has set up for it stays.
  void erase(const std::string& id);

  // -1 if no node is running.
  [[nodiscard]] int coordinator_of(const std::string& id) const;
  // Kafka's answer to a group request on this node.
  [[nodiscard]] ErrorCode check_coordinator(const std::string& id, int node) const;
  // The new coordinator is loading for as long as the result is kept.
  Pause move_coordinator(Group& group, int node);

  // Counted by name, so that a race between two clients changes the id of neither.
  std::uint32_t count_join(const std::string& client);

  void nodes_changed();
  // It was created or has grown.
  void topic_changed(const std::string& name);
  void topic_deleted(const std::string& name);
  void acls_changed();
  void connection_closed(ConnectionId connection);
  // Applies offsets.retention.minutes.
  void expire_offsets();
  // Deletes the groups that have long had no members, and have no offsets.
  void erase_unused();

  // A group that is waiting on this connection proceeds when it closes.
  void watch_connection(ConnectionId connection, const std::string& id) {
    watched_[connection] = id;
  }

  // Follows each change of a group's state.
  void state_changed(const Group& group);
  // The classic groups that wait for their leader's assignment.
  [[nodiscard]] const std::set<std::string>& completing() const { return completing_; }

  ShareSessions share_sessions;
  Assignees assignees;
  TopicUsers topic_users;

 private:
  Broker& broker_;
  std::map<std::string, Group> groups_;
  std::set<std::string> completing_;
  std::map<ConnectionId, std::string> watched_;
  std::map<std::string, std::uint32_t> joins_;
  // No name that `joins_` has forgotten got further than this.
  std::uint32_t forgotten_joins_ = 0;
  // The oldest first.
  std::deque<std::string> deleted_;
};

// The partition of Kafka's internal topic to which this key belongs, and the node that leads it.
int internal_partition_for(const std::string& key, int partitions = 50);
int coordinator_for_key(Broker& broker, const std::string& key);
// Where an action moves a coordinator: `to`, else the next running node. Throws UsageError.
int next_coordinator(Broker& broker, int current, std::optional<int> to);

}  // namespace mini_broker
