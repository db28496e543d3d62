#include "mini_broker/core/groups/assigning_protocol.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/offsets_topic.hpp"

namespace mini_broker {

void AssigningProtocol::reassign(const std::string& cause) {
  update_topic_sizes();
  group_.move_to(GroupState::assigning, cause);
  ++group_.generation;
  publish_group_epoch(group_.broker, group_.id, group_.generation);
  note_change();
}

void AssigningProtocol::note_change() {
  changed_at_ = group_.broker.pacing.now();
  group_.changed.notify(group_.broker.steps, Wake::changed);
}

Micros AssigningProtocol::quiet_for() const { return group_.broker.pacing.now() - changed_at_; }

bool AssigningProtocol::is_target_due() const {
  return group_.generation > target_epoch_ && !group_.members().empty() && !group_.is_held() &&
         assigning_.expired();
}

Pause AssigningProtocol::begin_assigning() {
  Pause pause = group_.broker.steps.add_after_pause(
      group_.if_alive([&group = group_] { group.protocol->proceed(); }));
  assigning_ = pause;
  return pause;
}

// As in Kafka, a heartbeat makes the target. If no real member can send one, it is made at once.
void AssigningProtocol::assign_for_played() {
  if (group_.played_members().empty()) return;
  for (const auto& [id, member] : group_.members()) {
    if (!member.played && group_.is_live(member)) return;
  }
  Pause pause = group_.broker.steps.add_after_pause(
      group_.if_alive([&group = group_, assigning = begin_assigning()] {
        if (auto* present = dynamic_cast<AssigningProtocol*>(group.protocol.get()))
          present->assign();
      }));
  group_.broker.rules.raise(
      {PointKind::about_to_assign, {.generation = group_.generation, .group = group_.id}},
      std::move(pause));
}

bool AssigningProtocol::update_topic_sizes() {
  group_.subscribe_played_members();
  std::map<protocol::Uuid, std::size_t> sizes;
  for (const std::string& name : group_.subscribed_topics()) {
    if (const TopicState* topic = group_.broker.topics.find(name)) {
      sizes[topic->id] = topic->shown_partitions();
    }
  }
  return std::exchange(topic_sizes_, sizes) != sizes;
}

std::vector<const Member*> AssigningProtocol::members_in_order() const {
  std::vector<const Member*> members;
  for (const auto& [id, member] : group_.members()) members.push_back(&member);
  std::ranges::sort(members, {}, [](const Member* member) {
    return std::tie(member->instance_id, member->client, member->ordinal);
  });
  return members;
}

}  // namespace mini_broker
