#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mini_broker/core/groups/group_protocol.hpp"
#include "mini_broker/core/groups/member.hpp"
#include "mini_broker/core/groups/offsets.hpp"

namespace mini_broker {

class Broker;

enum class GroupState { empty, preparing, completing, assigning, reconciling, stable };

// Kafka's name: "PreparingRebalance".
std::string_view name_of(GroupState state);

// Sorted, and without topics that have no partitions.
Partitions normalised(Partitions partitions);

// The cause of the rebalance that follows a member's removal.
std::string departure(const std::string& member, Reason reason);

// A consumer group: its members, what they own and what they have committed. Its GroupProtocol
// decides when these change.
class Group {
 public:
  Group(Broker& broker, std::string id);

  // Members

  [[nodiscard]] const std::map<std::string, Member>& members() const { return members_; }
  [[nodiscard]] Member* find_member(const std::string& member_id);
  [[nodiscard]] const Member* find_member(const std::string& member_id) const;
  [[nodiscard]] Member* find_instance(const std::string& instance_id) const;
  [[nodiscard]] bool has_client(const std::string& client) const {
    return by_client_.contains(client);
  }
  [[nodiscard]] const std::map<std::string, Member*>& played_members() const { return played_; }
  [[nodiscard]] bool has_real_members() const { return members_.size() > played_.size(); }
  [[nodiscard]] const Member* sole_member_of(const std::string& client) const;
  // The member of that client name that was last heard on the connection.
  [[nodiscard]] const Member* member_on(const std::string& client, ConnectionId connection) const;
  // "c1", or "rdkafka#2" while several members share a client name.
  [[nodiscard]] std::string name_of(const Member& member) const;
  // Nothing if no member has that name, or several have.
  [[nodiscard]] const Member* member_named(const std::string& name) const;
  // Throws UsageError that says which of those it is.
  [[nodiscard]] Member& require_member(const std::string& name);
  void name_in(Event& event, const Member& member) const;
  // For a member that is gone, by the event's connection, if its client's name alone would mislead.
  void name_former_member(Event& event) const;
  // Fills in a moment's member and generation. For an unknown id, the client is about to join.
  void describe_member(const std::string& member_id, Moment& moment) const;

  [[nodiscard]] std::string new_member_id(const std::string& client);
  // For protocols. `call` is null for a member that is played or loaded.
  Member& add_member(Member member, const Call* call);
  void erase_member(Member& member, Reason reason);
  // Removes these real members as their session timeouts would, and returns their names.
  std::vector<std::string> end_sessions(const std::function<bool(const Member&)>& is_gone);
  // Starts the member's session anew.
  void heard_from(Member& member, ConnectionId connection);
  // At the start of an `advance`: members that are connected and audible outlast it.
  void extend_live_sessions();
  [[nodiscard]] bool is_live(const Member& member) const;
  // That a rebalance waits for the member to take this step, and which timeout would end that.
  [[nodiscard]] Blocker waiting_for(const Member& member, std::string_view step,
                                    std::optional<Millis> rebalance_timeout) const;
  // Says why in a failure of the test, and takes the played members out.
  void remove_played_members(const std::string& why);

  // Assignment

  [[nodiscard]] Assignment assignment() const;
  // In a share group, one of those that have it.
  [[nodiscard]] const Member* owner_of(const TopicPartition& partition) const;
  // The owner's name, if the partition belongs to a member of another client or id.
  [[nodiscard]] std::string other_owner(const TopicPartition& partition,
                                        const std::string& member_id) const;
  void set_assigned(Member& member, Partitions partitions);
  // Writes the assignment to the history. A move to Stable does so by itself.
  Moment record_assignment();
  void set_topics(Member& member, std::vector<std::string> topics);
  [[nodiscard]] std::set<std::string> subscribed_topics() const;
  [[nodiscard]] const std::map<std::string, int>& subscriber_counts() const {
    return subscriber_counts_;
  }
  [[nodiscard]] bool has_subscriber(const std::string& topic) const {
    return subscriber_counts_.contains(topic);
  }
  // What any member has subscribed to since a member last joined the empty group.
  [[nodiscard]] const std::set<std::string>& recent_topics() const { return recent_topics_; }
  // Played members that were given no topics take those of the others.
  void subscribe_played_members();

  // Replaces what was dictated for the same set of names.
  void dictate(Assignment assignment);
  // By member id, if an assignment was dictated for exactly the present members. One that they
  // cannot follow fails the test instead.
  [[nodiscard]] std::optional<Assignment> dictated() const;
  [[nodiscard]] bool names_present_members(const Assignment& assignment) const;
  // For an assignment that names the present members.
  [[nodiscard]] Refusal check_subscribed(const Assignment& assignment) const;

  // State

  [[nodiscard]] GroupState state() const { return state_; }
  [[nodiscard]] bool is_rebalancing() const {
    return state_ != GroupState::empty && state_ != GroupState::stable;
  }
  // Records the move, raises its point and wakes parked requests. After a move to Stable, `then`
  // runs once no rule holds that point.
  void move_to(GroupState next, const std::string& cause = {}, Tasks::Task then = {});
  // Goes back to what a new coordinator has loaded, which is Stable or Empty. It raises no point.
  void revert_to(GroupState stored);
  // For a group without real members. Played ones go along; without them, generations start anew.
  void switch_protocol(std::unique_ptr<GroupProtocol> next, int first_generation);
  // Whether a rebalance must not finish yet, because of a gate or expect_members.
  [[nodiscard]] bool is_held() const;
  // Counts rebalances and departures, for telling whether anything has happened since.
  [[nodiscard]] std::int64_t disturbances() const { return disturbances_; }
  // Counts the assignments that took effect. Unlike the generation, it never goes back.
  [[nodiscard]] std::int64_t assignments_made() const { return assignments_made_; }
  // Takes the step soon, unless the group is gone by then.
  [[nodiscard]] Tasks::Task if_alive(Tasks::Task step) const;

  // Coordinator

  // No timer of the group runs from the loss of its coordinator until the next one has loaded.
  void suspend();
  void resume();
  [[nodiscard]] bool is_suspended() const { return suspended_; }
  // Keeps what a test has set up for a group that Kafka has deleted.
  void inherit_setup(Group& deleted);
  [[nodiscard]] bool is_set_up() const {
    return expected_members > 0 || !dictated_.empty() || !loading.expired();
  }

  Broker& broker;
  const std::string id;
  // Kafka would know of it. A test can set things up for a group before that.
  bool exists = false;
  // A real member has joined, so it is more than what a test has set up.
  bool has_had_client = false;
  // The generation of a classic group, or the epoch of a consumer group.
  int generation = 0;
  std::size_t expected_members = 0;
  // Some generation had an assignor that rules out played members or dictated assignments.
  bool has_had_custom_assignor = false;
  std::int64_t empty_since_ms = 0;
  int coordinator = -1;
  // Alive while the coordinator is loading.
  std::weak_ptr<const void> loading;
  // The state, the members or the coordinator changed.
  Signal changed;
  Offsets offsets;
  std::unique_ptr<GroupProtocol> protocol;

 private:
  [[nodiscard]] int ordinal_for(const std::string& client, ConnectionId connection) const;
  [[nodiscard]] Event member_event(EventKind kind, const Member& member, Reason reason) const;
  void start_session(Member& member);
  // Returns the former state.
  GroupState set_state(GroupState next);
  // A pause that keeps a rebalance from finishing.
  [[nodiscard]] Pause hold_rebalance();

  GroupState state_ = GroupState::empty;
  std::map<std::string, Member> members_;
  std::map<std::string, std::map<int, Member*>> by_client_;
  std::map<std::string, Member*> by_instance_;
  std::map<std::string, Member*> played_;
  std::map<std::string, int> subscriber_counts_;
  std::set<std::string> recent_topics_;
  std::map<TopicPartition, const Member*> owners_;
  // The ordinal that each connection's last member had, which its next one takes again.
  std::map<ConnectionId, int> former_ordinals_;
  std::size_t ordinals_after_sweep_ = 0;
  std::vector<Assignment> dictated_;
  std::int64_t disturbances_ = 0;
  std::int64_t assignments_made_ = 0;
  int holds_ = 0;
  bool suspended_ = false;
  std::shared_ptr<const bool> alive_ = std::make_shared<const bool>();
};

}  // namespace mini_broker
