// The target assignment of a consumer group, and each member's way to it.
#include <algorithm>
#include <tuple>

#include "mini_broker/base/find_round.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/assignors.hpp"
#include "mini_broker/core/groups/consumer_protocol.hpp"

namespace mini_broker {

void ConsumerProtocol::reassign(const std::string& cause) {
  measure_topics();
  group_.move_to(GroupState::assigning, cause);
  ++group_.generation;
  note_change();
}

// KIP-848 has no rebalance that leaves members as they were. The nearest is a target that gives
// them nothing, followed by one that gives it all back.
void ConsumerProtocol::rebalance(const std::string& cause) {
  recalling_ = true;
  reassign(cause);
}

void ConsumerProtocol::note_change() {
  changed_at_ = group_.broker.pacing.now();
  group_.changed.notify(group_.broker.steps, Wake::changed);
}

bool ConsumerProtocol::is_target_due() const {
  return group_.generation > target_epoch_ && !seats_.empty() && !group_.is_held() &&
         assigning_.expired();
}

bool ConsumerProtocol::would_assign() const { return is_target_due() && !recalling_; }

Pause ConsumerProtocol::begin_assigning() {
  Pause pause = group_.broker.steps.add_after_pause(
      group_.if_alive([&group = group_] { group.protocol->proceed(); }));
  assigning_ = pause;
  return pause;
}

void ConsumerProtocol::proceed() {
  if (recalling_ && is_target_due()) {
    for (auto& [id, seat] : seats_) seat.recalled.merge(std::exchange(seat.target, {}));
    adopt_target();
  }
  if (recalling_ && group_.generation == target_epoch_) {
    reconcile_played();
    if (taken_.empty()) {
      recalling_ = false;
      ++group_.generation;
      note_change();
    }
  }
  if (seats_.empty() && group_.is_rebalancing() && !group_.is_held()) {
    recalling_ = false;
    return group_.move_to(GroupState::empty);
  }
  if (would_assign()) assign_for_played();
  review();
}

// As in Kafka, a heartbeat makes the target. Played members stand in when none can come.
void ConsumerProtocol::assign_for_played() {
  if (group_.played_members().empty()) return;
  for (const auto& [id, member] : group_.members()) {
    if (!member.played && group_.is_live(member)) return;
  }
  Pause pause = group_.broker.steps.add_after_pause(
      group_.if_alive([&group = group_, turn = begin_assigning()] {
        if (ConsumerProtocol* consumer = of(&group)) consumer->assign();
      }));
  group_.broker.rules.raise(
      {PointKind::about_to_assign, {.generation = group_.generation, .group = group_.id}},
      std::move(pause));
}

Assignment ConsumerProtocol::computed() const {
  // Clients make up their ids at random, so only names give the same order on every run.
  std::vector<const Member*> members;
  for (const auto& [id, member] : group_.members()) members.push_back(&member);
  std::ranges::sort(members, {}, [](const Member* member) {
    return std::tie(member->instance_id, member->client, member->ordinal);
  });
  std::vector<Subscriber> subscribers;
  for (const Member* member : members) {
    const Seat& seat = seats_.at(member->id);
    subscribers.push_back(
        {member->topics, named(seat.target.empty() ? seat.recalled : seat.target)});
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
  for (auto& [id, seat] : seats_) {
    seat.target = keys_for((*assignment)[id]);
    seat.recalled.clear();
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
  Seat& seat = seats_.at(member.id);
  if (is_reconciled(seat) || !seat.revoking.empty()) return;
  seat.previous_epoch = seat.epoch;
  Holdings lost;
  bool owns_lost = false;
  for (const auto& [key, epoch] : seat.granted) {
    if (seat.target.contains(key)) continue;
    lost.emplace(key, epoch);
    owns_lost = owns_lost || !owned || owned->contains(key);
  }
  for (const auto& [key, epoch] : lost) seat.granted.erase(key);
  bool changed = !lost.empty();
  if (owns_lost) {
    seat.revoking = std::move(lost);
    seat.revocation =
        group_.broker.clock.after(std::max(member.rebalance_timeout, Millis{1}),
                                  [this, &member] { remove(member, Reason::revoke_timeout); });
  } else {
    release(lost);
    seat.epoch = target_epoch_;
    for (const PartitionKey& key : seat.target) {
      if (!taken_.insert(key).second) continue;
      seat.granted.emplace(key, seat.epoch);
      changed = true;
    }
  }
  seat.settled = seat.revoking.empty() && seat.granted.size() == seat.target.size();
  if (!changed) return;
  member.informed = member.played;
  publish(member);
  note_change();
}

void ConsumerProtocol::release(Holdings& holdings) {
  for (const auto& [key, epoch] : std::exchange(holdings, {})) taken_.erase(key);
}

void ConsumerProtocol::end_revocation(Member& member) {
  Seat& seat = seats_.at(member.id);
  if (seat.revoking.empty()) return;
  release(seat.revoking);
  seat.revocation.cancel();
  publish(member);
  note_change();
}

void ConsumerProtocol::publish(Member& member) {
  const Seat& seat = seats_.at(member.id);
  PartitionKeys keys = keys_in(seat.granted);
  keys.merge(keys_in(seat.revoking));
  if (Partitions held = named(keys); held != member.assigned) {
    group_.set_assigned(member, std::move(held));
  }
}

ConsumerProtocol::Response ConsumerProtocol::tell(Member& member, const Request& request) {
  const Seat& seat = seats_.at(member.id);
  Response response{.member_id = member.id, .member_epoch = seat.epoch};
  // A client repeats everything after an error, and is then told everything.
  const bool repeats = request.rebalance_timeout_ms != -1 && request.topic_partitions &&
                       (request.subscribed_topic_names || request.subscribed_topic_regex);
  if (std::exchange(member.informed, true) && !repeats) return response;
  auto& topics = response.assignment.emplace().topic_partitions;
  for (const auto& [key, epoch] : seat.granted) {
    if (topics.empty() || topics.back().topic_id != key.first) topics.push_back({key.first});
    topics.back().partitions.push_back(key.second);
  }
  return response;
}

void ConsumerProtocol::review(Tasks::Task then) {
  if (group_.is_rebalancing()) reconcile_played();
  const bool arrived = group_.state() == GroupState::reconciling &&
                       group_.generation == target_epoch_ && !recalling_ &&
                       !find_round(seats_, laggard_,
                                   [&](const auto& entry) { return !is_reconciled(entry.second); });
  if (arrived) return group_.move_to(GroupState::stable, {}, std::move(then));
  if (then) then();
}

}  // namespace mini_broker
