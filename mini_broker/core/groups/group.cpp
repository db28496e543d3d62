#include "mini_broker/core/groups/group.hpp"

#include <algorithm>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/classic_protocol.hpp"
#include "mini_broker/model/event_names.hpp"

namespace mini_broker {
namespace {

std::shared_ptr<const EventExtra> with_subscribed_topics(const auto& subscriber_counts) {
  auto extra = std::make_shared<EventExtra>();
  for (const auto& [topic, count] : subscriber_counts) extra->topics.push_back(topic);
  return extra;
}

}  // namespace

std::string_view name_of(GroupState state) {
  constexpr std::string_view names[] = {"Empty",     "PreparingRebalance", "CompletingRebalance",
                                        "Assigning", "Reconciling",        "Stable"};
  return names[static_cast<int>(state)];
}

Partitions normalised(Partitions partitions) {
  for (auto& [topic, numbers] : partitions) {
    // A group's leader can assign anything, but these never name a partition.
    std::erase_if(numbers, [](int number) { return number < 0; });
    std::ranges::sort(numbers);
  }
  std::erase_if(partitions, [](const auto& entry) { return entry.second.empty(); });
  return partitions;
}

std::string departure(const std::string& member, Reason reason) {
  return fmt::format("{}{} {}", member, reason == Reason::left ? "" : ":", words_for(reason));
}

Group::Group(Broker& broker, std::string id)
    : broker(broker),
      id(std::move(id)),
      offsets(broker, this->id),
      protocol(std::make_unique<ClassicProtocol>(*this)) {}

Assignment Group::assignment() const {
  Assignment assignment;
  for (const auto& [member_id, member] : members_) assignment[name_of(member)] = member.assigned;
  return assignment;
}

const Member* Group::owner_of(const TopicPartition& partition) const {
  const auto found = owners_.find(partition);
  if (found != owners_.end()) return found->second;
  if (!protocol->shares_partitions()) return nullptr;
  for (const auto& [member_id, member] : members_) {
    const auto numbers = member.assigned.find(partition.topic);
    if (numbers != member.assigned.end() &&
        std::ranges::binary_search(numbers->second, partition.partition))
      return &member;
  }
  return nullptr;
}

std::string Group::other_owner(const TopicPartition& partition,
                               const std::string& member_id) const {
  const Member* owner = owner_of(partition);
  return owner == nullptr || owner->id == member_id || protocol->shares_partitions()
             ? ""
             : name_of(*owner);
}

void Group::set_assigned(Member& member, Partitions partitions) {
  for (const auto& [topic, numbers] : member.assigned) {
    for (const int number : numbers) {
      const auto owner = owners_.find({topic, number});
      if (owner != owners_.end() && owner->second == &member) owners_.erase(owner);
    }
  }
  broker.groups.assignees.remove(id, member);
  member.assigned = normalised(std::move(partitions));
  broker.groups.assignees.add(id, member);
  for (const auto& [topic, numbers] : member.assigned) {
    for (const int number : numbers) {
      owners_[{topic, number}] = &member;
      Partition* partition = broker.topics.find(TopicPartition{topic, number});
      if (partition == nullptr || member.played) continue;
      note_assignment(broker, *partition, id, member);
    }
  }
}

void Group::set_topics(Member& member, std::vector<std::string> topics) {
  for (const std::string& topic : topics) {
    if (++subscriber_counts_[topic] == 1) broker.groups.topic_users.add(topic, id);
  }
  recent_topics_.insert(topics.begin(), topics.end());
  for (const std::string& topic : std::exchange(member.topics, std::move(topics))) {
    if (--subscriber_counts_[topic] > 0) continue;
    subscriber_counts_.erase(topic);
    if (broker.topics.find(topic) != nullptr) continue;
    broker.groups.topic_users.remove(topic, id);
    // A member that follows a pattern would otherwise leave every topic that it ever matched.
    if (!member.topics.empty()) recent_topics_.erase(topic);
  }
}

std::set<std::string> Group::subscribed_topics() const {
  std::set<std::string> topics;
  for (const auto& [topic, count] : subscriber_counts_) topics.insert(topics.end(), topic);
  return topics;
}

void Group::subscribe_played_members() {
  std::optional<std::set<std::string>> topics;
  for (const auto& [member_id, member] : played_) {
    if (!member->follows_subscriptions) continue;
    if (!topics) topics = subscribed_topics();
    set_topics(*member, {topics->begin(), topics->end()});
  }
}

Moment Group::record_assignment() {
  ++assignments_made_;
  return broker.rules.record(PointKind::group_stable,
                             {.kind = EventKind::group_stable,
                              .generation = generation,
                              .group = id,
                              .assignment = std::make_shared<const Assignment>(assignment()),
                              .extra = with_subscribed_topics(subscriber_counts_)});
}

void Group::dictate(Assignment assignment) {
  std::erase_if(dictated_, [&](const Assignment& earlier) {
    return std::ranges::equal(earlier, assignment, {}, &Assignment::value_type::first,
                              &Assignment::value_type::first);
  });
  dictated_.insert(dictated_.begin(), std::move(assignment));
}

bool Group::names_present_members(const Assignment& assignment) const {
  if (assignment.size() != members_.size()) return false;
  std::set<const Member*> named;
  for (const auto& [name, partitions] : assignment) named.insert(member_named(name));
  return !named.contains(nullptr) && named.size() == members_.size();
}

Refusal Group::check_subscribed(const Assignment& assignment) const {
  for (const auto& [name, partitions] : assignment) {
    const Member& member = *member_named(name);
    for (const auto& [topic, numbers] : partitions) {
      if (member.played || numbers.empty() || std::ranges::count(member.topics, topic) != 0)
        continue;
      return {ErrorCode::invalid_request,
              fmt::format("assign gives {} partitions of {}, but it subscribes to {}", name, topic,
                          list_of(member.topics))};
    }
  }
  return {};
}

std::optional<Assignment> Group::dictated() const {
  for (const Assignment& assignment : dictated_) {
    if (!names_present_members(assignment)) continue;
    if (const Refusal refusal = check_subscribed(assignment)) {
      broker.fail({refusal.reason});
      break;
    }
    Assignment by_id;
    for (const auto& [name, partitions] : assignment) by_id[member_named(name)->id] = partitions;
    return by_id;
  }
  return std::nullopt;
}

// An illegal move is our bug. A client's mistake gets an error code before it comes to this.
GroupState Group::set_state(GroupState next) {
  using enum GroupState;
  constexpr std::pair<GroupState, GroupState> legal[] = {
      // The classic protocol
      {empty, preparing},
      {stable, preparing},
      {completing, preparing},
      {preparing, completing},
      {preparing, empty},
      {completing, stable},
      // KIP-848
      {empty, assigning},
      {stable, assigning},
      {reconciling, assigning},
      {assigning, assigning},
      {assigning, reconciling},
      {assigning, empty},
      {reconciling, reconciling},
      {reconciling, stable},
      // A change of protocol during a rebalance
      {preparing, assigning},
      {completing, assigning},
      {assigning, preparing},
      {reconciling, preparing},
      // A new coordinator, which knows nothing of an unfinished classic rebalance
      {preparing, stable},
      {completing, empty},
  };
  invariant(std::ranges::count(legal, std::pair(state_, next)) == 1,
            "group {} cannot move from {} to {}", id, mini_broker::name_of(state_),
            mini_broker::name_of(next));
  if (broker.storage != nullptr) broker.storage->group_changed(id);
  const GroupState former = std::exchange(state_, next);
  broker.groups.state_changed(*this);
  return former;
}

void Group::revert_to(GroupState stored) {
  if (stored == state_) return;
  set_state(stored);
  if (stored == GroupState::stable) {
    record_assignment();
  } else {
    broker.journal.add({.kind = EventKind::group_empty, .generation = generation, .group = id});
  }
}

void Group::move_to(GroupState next, const std::string& cause, Tasks::Task then) {
  const bool was_rebalancing = is_rebalancing();
  const GroupState before = set_state(next);
  const bool starts_over =
      next != before && (next == GroupState::preparing || next == GroupState::assigning);
  const auto record_phase = [&] {
    if (next == before) return;
    broker.journal.add({.kind = EventKind::rebalance_phase,
                        .generation = generation,
                        .group = id,
                        .detail = std::string(mini_broker::name_of(next))});
  };
  if (next == GroupState::stable) {
    expected_members = 0;
    broker.rules.raise(record_assignment(),
                       then ? broker.steps.add_after_pause(std::move(then)) : nullptr);
  } else if (next == GroupState::empty) {
    empty_since_ms = broker.clock.now_ms();
    broker.journal.add({.kind = EventKind::group_empty, .generation = generation, .group = id});
  } else if (!was_rebalancing || starts_over) {
    ++disturbances_;
    Moment started = broker.rules.record(PointKind::rebalance_started,
                                         {.kind = EventKind::rebalance_started,
                                          .generation = generation,
                                          .group = id,
                                          .detail = cause,
                                          .extra = with_subscribed_topics(subscriber_counts_)});
    record_phase();
    broker.rules.raise(std::move(started), hold_rebalance());
  } else {
    return record_phase();
  }
  changed.notify(broker.steps, Wake::hurry);
}

void Group::switch_protocol(std::unique_ptr<GroupProtocol> next, int first_generation) {
  if (broker.storage != nullptr) broker.storage->group_changed(id);
  protocol = std::move(next);
  if (members_.empty() && is_rebalancing()) move_to(GroupState::empty);
  generation = members_.empty() ? first_generation : std::max(generation, first_generation);
  for (auto& [member_id, member] : members_) {
    set_assigned(member, {});
    protocol->played_member_added(member);
  }
}

bool Group::is_held() const {
  return holds_ > 0 || (!members_.empty() && members_.size() < expected_members);
}

Pause Group::hold_rebalance() {
  ++holds_;
  return broker.steps.add_after_pause(if_alive([this] {
    --holds_;
    protocol->proceed();
  }));
}

void Group::suspend() {
  suspended_ = true;
  for (auto& [member_id, member] : members_) member.session.cancel();
  protocol->coordinator_moved();
  changed.notify(broker.steps, Wake::hurry);
}

void Group::resume() {
  if (!suspended_ || coordinator == -1 || !loading.expired()) return;
  suspended_ = false;
  for (auto& [member_id, member] : members_) start_session(member);
  protocol->coordinator_loaded();
}

void Group::inherit_setup(Group& deleted) {
  coordinator = deleted.coordinator;
  expected_members = deleted.expected_members;
  has_had_custom_assignor = deleted.has_had_custom_assignor;
  dictated_ = std::move(deleted.dictated_);
}

Tasks::Task Group::if_alive(Tasks::Task step) const {
  return [alive = std::weak_ptr(alive_), step = std::move(step)] {
    if (!alive.expired()) step();
  };
}

}  // namespace mini_broker
