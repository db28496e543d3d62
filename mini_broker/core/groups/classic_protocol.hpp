#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "mini_broker/core/groups/group.hpp"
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
  // Takes over the members of a consumer group. A rebalance must follow.
  ClassicProtocol(Group& group, const ProtocolsById& protocols);
  // Before a consumer group takes over the members. Those that are waiting are told to rejoin.
  ProtocolsById hand_over();

  // Null if the group does not exist or speaks another protocol.
  static ClassicProtocol* of(Group* group);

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
  [[nodiscard]] ErrorCode check_commit(const Identity& identity, int version,
                                       bool transactional) const override;
  [[nodiscard]] Blockers blockers() const override;
  // What the members subscribed to when the generation began.
  [[nodiscard]] const std::set<std::string>& generation_topics() const {
    return generation_topics_;
  }

 private:
  using Assignments = std::map<std::string, protocol::Bytes>;

  // What this protocol adds to a Member.
  struct Seat {
    Protocols protocols;  // Empty for a played member, which goes along with any.
    protocol::Bytes assignment;
    std::shared_ptr<JoinCall> join;
    std::shared_ptr<SyncCall> sync;
  };
  // An id that was handed out with MEMBER_ID_REQUIRED and has not come back yet.
  struct Invitation {
    ConnectionId connection = 0;
    Timer expiry;
  };
  // Replies to SyncGroup that wait while a rule holds group_stable.
  using Announcement = std::vector<std::shared_ptr<SyncCall>>;

  // classic_protocol.cpp
  [[nodiscard]] ErrorCode check_member(const Identity& identity) const;
  [[nodiscard]] ErrorCode check_generation(const Identity& identity) const;
  void answer_parked(Member& member, ErrorCode error);
  void start_phase_timer();
  void time_out_phase();
  [[nodiscard]] bool is_awaited(const std::string& member_id, const Seat& seat) const;
  [[nodiscard]] std::vector<Member*> awaited_members() const;
  [[nodiscard]] bool awaits_invited() const;

  // classic_join.cpp
  [[nodiscard]] ErrorCode check_newcomer(const protocol::JoinGroupRequest& request) const;
  void set_protocols(Seat& seat, Protocols protocols);
  [[nodiscard]] bool all_support(const std::string& name) const;
  void invite(JoinCall& call);
  Member& seat(JoinCall& call, std::string member_id);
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
  void prepare_sync_reply(Member& member, SyncCall& call);

  Group& group_;
  std::map<std::string, Seat> seats_;
  std::string laggard_;
  // How many seats offer each protocol, and how many offer any.
  std::map<std::string, int> supporters_;
  int offering_seats_ = 0;
  std::map<std::string, Invitation> invitations_;
  std::string protocol_type_;
  std::string chosen_;
  std::string leader_;
  std::set<std::string> generation_topics_;
  // The rebalance timeout, for joining or for syncing.
  Timer phase_timer_;
  bool join_timed_out_ = false;
  std::weak_ptr<Announcement> announcement_;
};

}  // namespace mini_broker
