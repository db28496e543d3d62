#pragma once

#include <map>
#include <optional>
#include <string>

#include "mini_broker/core/groups/assigning_protocol.hpp"
#include "mini_broker/core/share/share_partition.hpp"
#include "protocol/messages/share_group_describe.hpp"
#include "protocol/messages/share_group_heartbeat.hpp"

namespace mini_broker {

// The protocol of KIP-932. Members may share a partition and give nothing up, so a new assignment
// holds at once, and each member hears of it in its next heartbeat.
class ShareProtocol final : public AssigningProtocol {
 public:
  using Request = protocol::ShareGroupHeartbeatRequest;
  using Response = protocol::ShareGroupHeartbeatResponse;

  explicit ShareProtocol(Group& group);

  // Null if the group does not exist or speaks another protocol.
  static ShareProtocol* of(Group* group);
  static const ShareProtocol* of(const Group* group);
  // Kafka's answer if the id belongs to a group of another kind.
  static Refusal check_kind(const Group* group);
  // Makes it a share group, unless it is one. It must have passed that check.
  static ShareProtocol& take_over(Group& group);

  [[nodiscard]] Refusal check_heartbeat(const Request& request) const;
  // Takes in what a heartbeat that passed the check says.
  void hear(const Call& call, const Request& request);
  void assign() override;
  // Marks the member as informed.
  Response tell(Member& member, const Request& request);
  // Moves the group on if it can. `then` runs once no rule holds the group_stable that this raised.
  void review(Tasks::Task then = {});
  [[nodiscard]] protocol::ShareGroupDescribeResponse::Group describe() const;
  // Kafka shows no rebalances.
  [[nodiscard]] GroupState shown_state() const override;

  // Those that a member was ever assigned, or that were given an offset.
  [[nodiscard]] std::map<TopicPartition, SharePartition>& partitions() { return partitions_; }
  [[nodiscard]] SharePartition* find(const TopicPartition& partition);
  [[nodiscard]] const SharePartition* find(const TopicPartition& partition) const;
  SharePartition& prepare(Partition& partition);
  // The member that has the record locked, or null.
  [[nodiscard]] const Member* holder_of(const TopicPartition& partition, std::int64_t record) const;
  [[nodiscard]] std::vector<SharedRecords> snapshot() const;

  [[nodiscard]] std::string_view type() const override { return "share"; }
  [[nodiscard]] std::string protocol_type() const override { return "share"; }
  [[nodiscard]] std::string assignor() const override { return "simple"; }
  [[nodiscard]] bool shares_partitions() const override { return true; }
  void rebalance(const std::string& cause) override { reassign(cause); }
  void remove(Member& member, Reason reason) override;
  ErrorCode leave(const Identity& /*identity*/) override { return ErrorCode::unknown_member_id; }
  void played_member_added(Member& member) override;
  void proceed() override;
  // Kafka stores every change of a share group.
  void coordinator_moved() override {}
  void coordinator_loaded() override {}
  void topics_changed() override;
  [[nodiscard]] ErrorCode check_commit(const Identity& /*identity*/, int /*version*/,
                                       bool /*transactional*/) const override {
    return ErrorCode::group_id_not_found;
  }
  [[nodiscard]] bool is_subscribed_to(const std::string& topic) const override {
    return group_.has_subscriber(topic);
  }
  [[nodiscard]] std::optional<std::int64_t> retained_since(
      std::int64_t /*committed_at_ms*/) const override {
    return std::nullopt;
  }
  [[nodiscard]] Blockers blockers() const override;

 private:
  // What this protocol adds to a Member.
  struct MemberData {
    int epoch = 0;
    int previous_epoch = -1;
    std::optional<std::string> rack;
    // The assignment that goes with its epoch.
    Partitions told;
  };

  [[nodiscard]] Assignment computed() const;

  std::map<std::string, MemberData> member_data_;
  std::map<TopicPartition, SharePartition> partitions_;
};

}  // namespace mini_broker
