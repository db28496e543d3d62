// The target assignment of a consumer group, and each member's way to it.
#include <algorithm>

#include "mini_broker/base/find_round.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/assignors.hpp"
#include "mini_broker/core/groups/consumer_protocol.hpp"
#include "mini_broker/core/groups/offsets_topic.hpp"

namespace mini_broker {

// KIP-848 has no rebalance that leaves members as they were. The nearest is a target that gives
// them nothing, followed by one that gives it all back.
void ConsumerProtocol::rebalance(const std::string& cause) {
  revoking_all_ = true;
  reassign(cause);
}

bool ConsumerProtocol::would_assign() const { return is_target_due() && !revoking_all_; }

void ConsumerProtocol::proceed() {
  if (revoking_all_ && is_target_due()) {
    for (auto& [id, data] : member_data_) data.former_target.merge(std::exchange(data.target, {}));
    adopt_target();
  }
  if (revoking_all_ && group_.generation == target_epoch_) {
    reconcile_played();
    if (taken_.empty()) {
      revoking_all_ = false;
      ++group_.generation;
      publish_group_epoch(group_.broker, group_.id, group_.generation);
      note_change();
    }
  }
  if (member_data_.empty() && group_.is_rebalancing() && !group_.is_held()) {
    revoking_all_ = false;
    return group_.move_to(GroupState::empty);
  }
  if (would_assign()) assign_for_played();
  review();
}

Assignment ConsumerProtocol::computed() const {
  const std::vector<const Member*> members = members_in_order();
  std::vector<Subscriber> subscribers;
  for (const Member* member : members) {
    const MemberData& data = member_data_.at(member->id);
    subscribers.push_back(
        {member->topics, named(data.target.empty() ? data.former_target : data.target)});
  }
  const PartitionCounts counts = partition_counts(group_);
  std::vector<Partitions> shares = assignor() == "range" ? assign_ranges(subscribers, counts)
                                                         : assign_uniformly(subscribers, counts);
  Assignment assignment;
  for (std::size_t i = 0; i < members.size(); ++i)
    assignment[members[i]->id] = std::move(shares[i]);
  return assignment;
}

void ConsumerProtocol::assign() {
  // A rule at about_to_assign may have changed the group.
  assigning_.reset();
  if (!would_assign()) return;
  auto assignment = group_.dictated();
  if (!assignment) assignment = computed();
  for (auto& [id, data] : member_data_) {
    data.target = keys_for((*assignment)[id]);
    data.former_target.clear();
  }
  adopt_target();
  reconcile_played();
}

void ConsumerProtocol::adopt_target() {
  target_epoch_ = group_.generation;
  group_.move_to(GroupState::reconciling);
  note_change();
}

void ConsumerProtocol::reconcile_played() {
  // In the first round they give up at once what they lose, so that the second finds it free.
  for (int round = 0; round < 2; ++round) {
    for (const auto& [id, member] : group_.played_members())
      step_towards_target(*member, PartitionKeys{});
  }
}

void ConsumerProtocol::reconcile(Member& member, const Request& request) {
  step_towards_target(member, owned_in(request));
}

void ConsumerProtocol::step_towards_target(Member& member,
                                           const std::optional<PartitionKeys>& owned) {
  MemberData& data = member_data_.at(member.id);
  if (is_reconciled(data) || !data.revoking.empty()) return;
  data.previous_epoch = data.epoch;
  PartitionEpochs lost;
  bool owns_lost = false;
  for (const auto& [key, epoch] : data.granted) {
    if (data.target.contains(key)) continue;
    lost.emplace(key, epoch);
    owns_lost = owns_lost || !owned || owned->contains(key);
  }
  for (const auto& [key, epoch] : lost) data.granted.erase(key);
  bool changed = !lost.empty();
  if (owns_lost) {
    data.revoking = std::move(lost);
    start_revocation_timer(member);
  } else {
    release(lost);
    data.epoch = target_epoch_;
    for (const PartitionKey& key : data.target) {
      if (!taken_.insert(key).second) continue;
      data.granted.emplace(key, data.epoch);
      changed = true;
    }
  }
  data.settled = data.revoking.empty() && data.granted.size() == data.target.size();
  if (!changed) return;
  member.informed = member.played;
  update_assigned(member);
  note_change();
}

void ConsumerProtocol::release(PartitionEpochs& partitions) {
  for (const auto& [key, epoch] : std::exchange(partitions, {})) taken_.erase(key);
}

void ConsumerProtocol::start_revocation_timer(Member& member) {
  member_data_.at(member.id).revocation =
      group_.broker.clock.after(std::max(member.rebalance_timeout, Millis{1}),
                                [this, &member] { remove(member, Reason::revoke_timeout); });
}

// Kafka stores every change of a consumer group, so only the timers are lost.
void ConsumerProtocol::coordinator_moved() {
  for (auto& [id, data] : member_data_) {
    data.revocation.cancel();
    if (data.classic) data.classic->deadline.cancel();
  }
}

void ConsumerProtocol::coordinator_loaded() {
  for (const auto& [id, data] : member_data_) {
    if (!data.revoking.empty()) start_revocation_timer(*group_.find_member(id));
  }
}

void ConsumerProtocol::end_revocation(Member& member) {
  MemberData& data = member_data_.at(member.id);
  if (data.revoking.empty()) return;
  release(data.revoking);
  data.revocation.cancel();
  update_assigned(member);
  note_change();
}

void ConsumerProtocol::update_assigned(Member& member) {
  const MemberData& data = member_data_.at(member.id);
  PartitionKeys keys = keys_in(data.granted);
  keys.merge(keys_in(data.revoking));
  if (Partitions held = named(keys); held != member.assigned) {
    group_.set_assigned(member, std::move(held));
  }
}

ConsumerProtocol::Response ConsumerProtocol::tell(Member& member, const Request& request) {
  const MemberData& data = member_data_.at(member.id);
  Response response{.member_id = member.id, .member_epoch = data.epoch};
  // A client repeats everything after an error, and is then told everything.
  const bool repeats = request.rebalance_timeout_ms != -1 && request.topic_partitions &&
                       (request.subscribed_topic_names || request.subscribed_topic_regex);
  if (std::exchange(member.informed, true) && !repeats) return response;
  auto& topics = response.assignment.emplace().topic_partitions;
  for (const auto& [key, epoch] : data.granted) {
    if (topics.empty() || topics.back().topic_id != key.first) topics.push_back({key.first});
    topics.back().partitions.push_back(key.second);
  }
  return response;
}

void ConsumerProtocol::review(Tasks::Task then) {
  if (group_.is_rebalancing()) reconcile_played();
  const bool arrived = group_.state() == GroupState::reconciling &&
                       group_.generation == target_epoch_ && !revoking_all_ &&
                       !find_round(member_data_, last_awaited_,
                                   [&](const auto& entry) { return !is_reconciled(entry.second); });
  if (arrived) return group_.move_to(GroupState::stable, {}, std::move(then));
  if (then) then();
}

}  // namespace mini_broker
