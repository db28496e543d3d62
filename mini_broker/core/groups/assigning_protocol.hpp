#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "mini_broker/core/groups/group.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker {

// The member epochs with which a heartbeat asks for something.
constexpr int joining_epoch = 0;
constexpr int leaving_epoch = -1;

// What consumer groups (KIP-848) and share groups have in common: each change raises the group's
// epoch, and the next heartbeat has the broker work out a target for it.
class AssigningProtocol : public GroupProtocol {
 public:
  // The epoch of a group that nobody has joined, and of its empty target.
  static constexpr int first_epoch = 1;

  explicit AssigningProtocol(Group& group) : group_(group) {}

  // Whether a new target is due, and nothing holds it back.
  [[nodiscard]] virtual bool would_assign() const { return is_target_due(); }
  // No other heartbeat makes the target while the result is kept.
  [[nodiscard]] Pause begin_assigning();
  virtual void assign() = 0;
  // The state as Kafka shows it.
  [[nodiscard]] virtual GroupState shown_state() const = 0;
  // Real time since a member or the target last changed.
  [[nodiscard]] Micros quiet_for() const;

  void reassign(const std::string& cause) final;

 protected:
  [[nodiscard]] bool is_target_due() const;
  // The same on every run, though clients make up their ids at random.
  [[nodiscard]] std::vector<const Member*> members_in_order() const;
  // Says whether any changed.
  bool update_topic_sizes();
  void assign_for_played();
  void note_change();

  // NOLINTBEGIN(readability-identifier-naming): only the two protocols see these.
  Group& group_;
  int target_epoch_ = first_epoch;
  std::weak_ptr<const void> assigning_;
  // NOLINTEND(readability-identifier-naming)

 private:
  // The ids and sizes of the subscribed topics.
  std::map<protocol::Uuid, std::size_t> topic_sizes_;
  Micros changed_at_{};
};

}  // namespace mini_broker
