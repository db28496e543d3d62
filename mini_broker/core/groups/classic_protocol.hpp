#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mini_broker/core/groups/group.hpp"
#include "protocol/consumer_protocol.hpp"
#include "protocol/messages/join_group.hpp"
#include "protocol/messages/sync_group.hpp"

namespace mini_broker {

using JoinCall = Exchange<protocol::JoinGroupRequest>;
using SyncCall = Exchange<protocol::SyncGroupRequest>;

// The protocol of JoinGroup and SyncGroup, in which one member works out the assignment.
class ClassicProtocol final : public GroupProtocol {
 public:
  using Protocols = std::vector<protocol::JoinGroupRequest::Protocol>;
  using ProtocolsById = std::map<std::string, Protocols>;

  explicit ClassicProtocol(Group& group) : group_(group) {}
  // Takes over the members of a consumer group. `prepare_rebalance` must follow.
  ClassicProtocol(Group& group, const ProtocolsById& protocols, const Assignment& targets);
  // Before a consumer group takes over the members. Those that are waiting are told to rejoin.
  ProtocolsById hand_over();

  // Null if the group does not exist or speaks another protocol.
  static ClassicProtocol* of(Group* group);

  // For a rebalance that a real member causes. `rebalance` and `reassign` are for a test's.
  void prepare_rebalance(const std::string& cause);

  // Each answers the call, now or later.
  void join(JoinCall& call);
  void sync(SyncCall& call);
  // Whether this request would make the assignment take effect.
  [[nodiscard]] bool would_assign(const protocol::SyncGroupRequest& request) const;
  [[nodiscard]] ErrorCode check_heartbeat(const Identity& identity) const;

  [[nodiscard]] protocol::Bytes metadata_of(const Member& member) const;
  [[nodiscard]] protocol::Bytes assignment_of(const Member& member) const;

  [[nodiscard]] std::string_view type() const override { return "classic"; }
  [[nodiscard]] std::string protocol_type() const override { return protocol_type_; }
  void restore_protocol_type(std::string type) { protocol_type_ = std::move(type); }
  [[nodiscard]] std::string assignor() const override { return chosen_; }
  void rebalance(const std::string& cause) override;
  void reassign(const std::string& cause) override;
  ErrorCode leave(const Identity& identity) override;
  void remove(Member& member, Reason reason) override;
  void played_member_added(Member& member) override;
  void proceed() override;
  void coordinator_moved() override;
  void coordinator_loaded() override;
  [[nodiscard]] bool is_subscribed_to(const std::string& topic) const override;
  [[nodiscard]] std::optional<std::int64_t> retained_since(
      std::int64_t committed_at_ms) const override;
  [[nodiscard]] Refusal check_played_member() const override;
  [[nodiscard]] Refusal check_dictation() const override;
  [[nodiscard]] ErrorCode check_commit(const Identity& identity, int version,
                                       bool transactional) const override;
  [[nodiscard]] Blockers blockers() const override;

 private:
  using Assignments = std::map<std::string, protocol::Bytes>;

  // What this protocol adds to a Member.
  struct MemberData {
    Protocols protocols;  // Empty for a played member, which goes along with any.
    protocol::Bytes assignment;
    std::shared_ptr<JoinCall> join;
    std::shared_ptr<SyncCall> sync;
  };
  // An id that was handed out with MEMBER_ID_REQUIRED and has not come back yet.
  struct PendingMember {
    ConnectionId connection = 0;
    Timer expiry;
  };
  struct StoredMember {
    std::string client;
    std::optional<std::string> instance_id;
    std::string client_id;
    std::string host;
    bool played = false;
    ConnectionId connection = 0;
    Millis session_timeout{};
    Millis rebalance_timeout{};
    protocol::Bytes metadata;
    protocol::Bytes assignment;
  };
  // What Kafka has written to its offsets topic, which is all that a new coordinator knows. It
  // writes a classic group only when that is Stable or Empty.
  struct StoredGroup {
    int generation = 0;
    std::string protocol_type;
    std::string chosen;
    std::string leader;
    std::map<std::string, StoredMember> members;
  };
  // Replies to SyncGroup that wait while a rule holds group_stable.
  using HeldReplies = std::vector<std::shared_ptr<SyncCall>>;

  // classic_protocol.cpp
  [[nodiscard]] ErrorCode check_member(const Identity& identity) const;
  [[nodiscard]] ErrorCode check_generation(const Identity& identity) const;
  void answer_parked(Member& member, ErrorCode error);
  void start_phase_timer();
  void time_out_phase();
  [[nodiscard]] bool is_awaited(const std::string& member_id, const MemberData& data) const;
  [[nodiscard]] std::vector<Member*> awaited_members() const;
  [[nodiscard]] bool awaits_pending_member() const;

  // classic_reload.cpp
  void store_group();
  [[nodiscard]] protocol::Bytes stored_record() const;
  void forget_unstored_members();
  void load_member(const std::string& member_id, const StoredMember& stored);

  // classic_subscriptions.cpp
  [[nodiscard]] protocol::Bytes offered_metadata(const MemberData& data,
                                                 const std::string& name) const;
  void read_topics(Member& member, const protocol::Bytes& metadata);
  void read_generation_topics();
  [[nodiscard]] Refusal check_dictation(const Assignments& assignments) const;

  // classic_join.cpp
  [[nodiscard]] ErrorCode check_newcomer(const protocol::JoinGroupRequest& request) const;
  void set_protocols(MemberData& data, Protocols protocols);
  [[nodiscard]] bool all_support(const std::string& name) const;
  void issue_member_id(JoinCall& call);
  Member& add_member(JoinCall& call, std::string member_id);
  void delay_first_generation(Millis delay, Millis time_left);
  void rejoin(Member& member, JoinCall& call);
  void replace_static(Member& old, JoinCall& call);
  void describe(Member& member, const protocol::JoinGroupRequest& request);
  void park_join(Member& member, JoinCall& call, const std::string& cause);
  void complete_join();
  [[nodiscard]] std::string elect_protocol() const;
  [[nodiscard]] protocol::JoinGroupResponse join_result(const Member& member) const;

  // classic_sync.cpp
  [[nodiscard]] ErrorCode check_sync(const protocol::SyncGroupRequest& request) const;
  void assign_among_played();
  void apply_dictation(Assignments& assignments) const;
  void store_assignments(Assignments assignments);
  void set_assignment(Member& member, protocol::Bytes assignment);
  void prepare_sync_reply(Member& member, SyncCall& call);

  Group& group_;
  std::map<std::string, MemberData> member_data_;
  std::string last_awaited_;
  // How many members offer each protocol, and how many offer any.
  std::map<std::string, int> supporters_;
  int members_with_protocols_ = 0;
  std::map<std::string, PendingMember> pending_;
  std::string protocol_type_;
  std::string chosen_;
  std::string leader_;
  // What the members subscribed to when the generation began, if all of that could be read.
  std::optional<std::set<std::string>> generation_topics_;
  StoredGroup stored_;
  // The test has asked for a rebalance, which like a client it asks of a new coordinator again.
  bool test_awaits_rebalance_ = false;
  // The rebalance timeout, for joining or for syncing.
  Timer phase_timer_;
  bool join_timed_out_ = false;
  // group.initial.rebalance.delay.ms, which starts again if another member came meanwhile.
  Timer initial_delay_;
  bool has_newcomer_ = false;
  std::weak_ptr<HeldReplies> held_replies_;
};

}  // namespace mini_broker
