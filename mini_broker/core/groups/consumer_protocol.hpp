#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "mini_broker/core/groups/assigning_protocol.hpp"
#include "mini_broker/core/groups/classic_protocol.hpp"
#include "mini_broker/core/groups/group.hpp"
#include "protocol/messages/consumer_group_describe.hpp"
#include "protocol/messages/consumer_group_heartbeat.hpp"

namespace re2 {
class RE2;
}

namespace mini_broker {

// The member epoch with which a static member leaves for a while.
constexpr int static_leaving_epoch = -2;

// The protocol of KIP-848. The broker works out a target, and each member's heartbeats bring that
// member to it: first it gives up what it loses, then it gains what nobody holds.
class ConsumerProtocol final : public AssigningProtocol {
 public:
  using Request = protocol::ConsumerGroupHeartbeatRequest;
  using Response = protocol::ConsumerGroupHeartbeatResponse;

  explicit ConsumerProtocol(Group& group) : AssigningProtocol(group) {}

  // Null if the group does not exist or speaks another protocol.
  static ConsumerProtocol* of(Group* group);

  // Kafka's answer if a classic group cannot become a consumer group.
  static Refusal check_upgrade(Group& group);
  static void take_over(Group& group);

  // The stages of a heartbeat. Rules may act between them.

  // Kafka's answer to a pattern that does not compile.
  static Refusal check_pattern(const std::optional<std::string>& pattern);
  [[nodiscard]] Refusal check_heartbeat(const Request& request) const;
  // Takes in what a heartbeat that passed the check says. Returns the member's id.
  std::string hear(const Call& call, const Request& request) { return hear(call, request, {}); }
  [[nodiscard]] bool would_assign() const override;
  void assign() override;
  // Brings the member as near to its target as it can come.
  void reconcile(Member& member, const Request& request);
  // Whether the member has heard and confirmed all that there is for it.
  [[nodiscard]] bool is_up_to_date(const Member& member, const Request& request) const;
  // Whether the member may not have taken up some partitions that it was given.
  [[nodiscard]] bool is_gaining(const Member& member) const;
  // Marks the member as informed.
  Response tell(Member& member, const Request& request);
  // Moves the group on if it can. `then` runs once no rule holds the group_stable that this raised.
  void review(Tasks::Task then = {});

  // The requests of classic members. A join has the same stages as a heartbeat.

  [[nodiscard]] ErrorCode check_join(const protocol::JoinGroupRequest& request) const;
  std::string hear_join(const JoinCall& call);
  protocol::JoinGroupResponse answer_join(Member& member,
                                          const protocol::JoinGroupRequest& request);
  void sync(SyncCall& call);
  ErrorCode hear_classic_heartbeat(const Call& call, const Identity& identity);

  // The state as Kafka shows it, in which a static member that is away is not reconciled.
  [[nodiscard]] GroupState shown_state() const override;
  [[nodiscard]] protocol::ConsumerGroupDescribeResponse::Group describe() const;
  [[nodiscard]] ErrorCode check_offset_fetch(const std::optional<std::string>& member_id,
                                             int epoch) const;

  [[nodiscard]] std::string_view type() const override { return "consumer"; }
  [[nodiscard]] std::string protocol_type() const override { return "consumer"; }
  [[nodiscard]] std::string assignor() const override;
  void rebalance(const std::string& cause) override;
  void remove(Member& member, Reason reason) override;
  ErrorCode leave(const Identity& identity) override;
  void played_member_added(Member& member) override;
  void proceed() override;
  void coordinator_moved() override;
  void coordinator_loaded() override;
  [[nodiscard]] bool is_subscribed_to(const std::string& topic) const override {
    return group_.has_subscriber(topic);
  }
  [[nodiscard]] std::optional<std::int64_t> retained_since(
      std::int64_t committed_at_ms) const override {
    return committed_at_ms;
  }
  void topics_changed() override;
  [[nodiscard]] ErrorCode check_commit(const Identity& identity, int version,
                                       bool transactional) const override;
  [[nodiscard]] ErrorCode check_partition_commit(const Identity& identity,
                                                 const TopicPartition& partition) const override;
  [[nodiscard]] Blockers blockers() const override;

 private:
  // By id, because a topic that is deleted and made again is another topic.
  using PartitionKey = std::pair<protocol::Uuid, int>;
  using PartitionKeys = std::set<PartitionKey>;
  // With the member epoch at which each was gained.
  using PartitionEpochs = std::map<PartitionKey, int>;

  struct ClassicData {
    ClassicProtocol::Protocols protocols;
    Millis session_timeout{};
    // The rebalance timeout, for rejoining or for syncing.
    Timer deadline;
  };

  // What this protocol adds to a Member.
  struct MemberData {
    // Set if the member speaks the classic protocol.
    std::optional<ClassicData> classic;
    int epoch = 0;
    int previous_epoch = -1;
    // A static member that has left, and keeps its partitions until its session ends.
    bool away = false;
    std::optional<std::string> rack;
    std::optional<std::string> assignor;
    std::set<std::string> topic_names;
    std::string pattern_text;
    std::shared_ptr<const re2::RE2> pattern;
    // The pattern reaches only the topics that it may describe.
    std::string principal;

    PartitionKeys target;
    // The target from before `rebalance` emptied it. The next target sticks to this one.
    PartitionKeys former_target;
    PartitionEpochs granted;
    // Told to give these up. They are still its own until it says that it has.
    PartitionEpochs revoking;
    Timer revocation;
    // It has been granted exactly the target of its epoch, and revokes nothing.
    bool settled = false;
    // What it last said that it owns.
    PartitionKeys reported;

    [[nodiscard]] int shown_epoch() const { return away ? static_leaving_epoch : epoch; }
    [[nodiscard]] ErrorCode stale_error() const {
      return classic ? ErrorCode::illegal_generation : ErrorCode::stale_member_epoch;
    }
  };

  // consumer_protocol.cpp
  [[nodiscard]] Partitions named(const PartitionKeys& keys) const;
  // Without those that do not exist.
  [[nodiscard]] PartitionKeys keys_for(const Partitions& partitions) const;
  static PartitionKeys keys_in(const PartitionEpochs& partitions);
  // Nothing if the heartbeat does not say.
  static std::optional<PartitionKeys> owned_in(const Request& request);
  [[nodiscard]] bool is_reconciled(const MemberData& data) const;
  // A newer target is there, or would be made at once.
  [[nodiscard]] bool is_behind(const MemberData& data) const;
  [[nodiscard]] Blocker blocker(const Member& member, const MemberData& data) const;

  // consumer_members.cpp
  [[nodiscard]] Refusal check_identity(const Request& request) const;
  std::string hear(const Call& call, const Request& request, std::optional<ClassicData> classic);
  Member& add_member(const Call& call, const Request& request);
  void leave_temporarily(Member& member);
  // Each says whether anything changed that a target depends on.
  bool update_member(Member& member, const Request& request);
  bool resolve_topics(Member& member);

  // consumer_migration.cpp
  [[nodiscard]] bool is_due_to_downgrade() const;
  void downgrade_soon(const std::string& cause);
  [[nodiscard]] Request as_heartbeat(const protocol::JoinGroupRequest& request) const;
  [[nodiscard]] ErrorCode check_classic(const Identity& identity) const;
  void await_classic(Member& member, Reason reason);

  // consumer_targets.cpp
  [[nodiscard]] Assignment computed() const;
  void adopt_target();
  void reconcile_played();
  void release(PartitionEpochs& partitions);
  void start_revocation_timer(Member& member);
  void end_revocation(Member& member);
  void step_towards_target(Member& member, const std::optional<PartitionKeys>& owned);
  void update_assigned(Member& member);

  std::map<std::string, MemberData> member_data_;
  std::string last_awaited_;
  // Granted to a member, or being revoked by one.
  PartitionKeys taken_;
  // After `rebalance`, targets are empty until no member holds anything.
  bool revoking_all_ = false;
};

}  // namespace mini_broker
