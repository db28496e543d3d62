#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <mini_broker/blocker.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/groups/member.hpp"

namespace mini_broker {

// How the members of a Group come to agree on an assignment. Actions and checks work through this,
// so they need not know which protocol a group speaks.
class GroupProtocol {
 public:
  GroupProtocol() = default;
  GroupProtocol(const GroupProtocol&) = delete;
  GroupProtocol& operator=(const GroupProtocol&) = delete;
  virtual ~GroupProtocol() = default;

  // "classic", "consumer" or "share", as ListGroups has it.
  [[nodiscard]] virtual std::string_view type() const = 0;
  // "consumer", "connect", or empty for a group that only stores offsets.
  [[nodiscard]] virtual std::string protocol_type() const = 0;
  [[nodiscard]] virtual std::string assignor() const = 0;
  // Whether several members may be assigned one partition.
  [[nodiscard]] virtual bool shares_partitions() const { return false; }

  // Starts a rebalance though nothing has changed.
  virtual void rebalance(const std::string& cause) = 0;
  // Something that the assignment depends on has changed.
  virtual void reassign(const std::string& cause) = 0;
  // Kafka's answer to LeaveGroup, which it also carries out.
  virtual ErrorCode leave(const Identity& identity) = 0;
  // Takes the member out of the Group, and rebalances the rest.
  virtual void remove(Member& member, Reason reason) = 0;
  // A played member has been put in the Group.
  virtual void played_member_added(Member& member) = 0;
  // Something that a rebalance waited for has changed: a gate, expect_members or a connection.
  virtual void proceed() = 0;
  // Answers parked requests, stops timers, and forgets what Kafka would not have stored.
  virtual void coordinator_moved() = 0;
  // Starts the timers anew.
  virtual void coordinator_loaded() = 0;
  virtual void topics_changed() {}

  // Kafka's answer to a commit, which changes nothing.
  [[nodiscard]] virtual ErrorCode check_commit(const Identity& identity, int version,
                                               bool transactional) const = 0;
  // The same for one of its partitions. An error refuses the whole commit.
  [[nodiscard]] virtual ErrorCode check_partition_commit(
      const Identity& /*identity*/, const TopicPartition& /*partition*/) const {
    return ErrorCode::none;
  }

  // Whether the topic's offsets are safe from OffsetDelete and from expiry.
  [[nodiscard]] virtual bool is_subscribed_to(const std::string& topic) const = 0;
  // From when the retention of an offset counts. Nothing while none can expire.
  [[nodiscard]] virtual std::optional<std::int64_t> retained_since(
      std::int64_t committed_at_ms) const = 0;

  // Why a played member or a dictated assignment would break the real members, if it would.
  [[nodiscard]] virtual Refusal check_played_member() const { return {}; }
  [[nodiscard]] virtual Refusal check_dictation() const { return {}; }

  // Whom a rebalance is waiting for, and which cluster timer would end that.
  [[nodiscard]] virtual Blockers blockers() const = 0;
};

}  // namespace mini_broker
