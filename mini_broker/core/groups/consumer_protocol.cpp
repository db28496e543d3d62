// What can be asked of a consumer group without changing it: checks, descriptions and blockers.
#include <mini_broker/actions.hpp>

#include "mini_broker/core/groups/consumer_protocol.hpp"

#include <algorithm>

#include "mini_broker/base/text.hpp"
#include "mini_broker/core/broker.hpp"

namespace mini_broker {

ConsumerProtocol* ConsumerProtocol::of(Group* group) {
  return group == nullptr ? nullptr : dynamic_cast<ConsumerProtocol*>(group->protocol.get());
}

Partitions ConsumerProtocol::named(const PartitionKeys& keys) const {
  Partitions partitions;
  for (const auto& [topic_id, number] : keys) {
    if (const TopicState* topic = group_.broker.topics.find(topic_id)) {
      partitions[topic->name].push_back(number);
    }
  }
  return partitions;
}

ConsumerProtocol::PartitionKeys ConsumerProtocol::keys_for(const Partitions& partitions) const {
  PartitionKeys keys;
  for (const auto& [name, numbers] : partitions) {
    const TopicState* topic = group_.broker.topics.find(name);
    if (topic == nullptr) continue;
    for (const int number : numbers) {
      if (number >= 0 && number < std::ssize(topic->partitions)) keys.emplace(topic->id, number);
    }
  }
  return keys;
}

ConsumerProtocol::PartitionKeys ConsumerProtocol::keys_in(const Holdings& holdings) {
  PartitionKeys keys;
  for (const auto& [key, epoch] : holdings) keys.insert(keys.end(), key);
  return keys;
}

std::optional<ConsumerProtocol::PartitionKeys> ConsumerProtocol::owned_in(const Request& request) {
  if (!request.topic_partitions) return std::nullopt;
  PartitionKeys keys;
  for (const auto& topic : *request.topic_partitions) {
    for (const int number : topic.partitions) keys.emplace(topic.topic_id, number);
  }
  return keys;
}

bool ConsumerProtocol::is_reconciled(const Seat& seat) const {
  return seat.settled && seat.epoch == target_epoch_;
}

bool ConsumerProtocol::is_behind(const Seat& seat) const {
  return seat.epoch != target_epoch_ || would_assign();
}

bool ConsumerProtocol::is_gaining(const Member& member) const {
  const Seat& seat = seats_.at(member.id);
  return std::ranges::any_of(seat.granted,
                             [&](const auto& held) { return !seat.reported.contains(held.first); });
}

bool ConsumerProtocol::is_up_to_date(const Member& member, const Request& request) const {
  const Seat& seat = seats_.at(member.id);
  return member.informed && request.member_epoch == seat.epoch && seat.revoking.empty() &&
         seat.reported.size() == seat.granted.size() && !is_gaining(member);
}

Micros ConsumerProtocol::quiet_for() const { return group_.broker.pacing.now() - changed_at_; }

std::string ConsumerProtocol::assignor() const {
  int lead_of_range = 0;
  for (const auto& [id, seat] : seats_) {
    if (seat.assignor) lead_of_range += *seat.assignor == "range" ? 1 : -1;
  }
  return lead_of_range > 0 ? "range" : "uniform";
}

ErrorCode ConsumerProtocol::check_commit(const Identity& identity, int version,
                                         bool transactional) const {
  if (identity.generation < 0 && seats_.empty()) return ErrorCode::none;
  if (transactional && identity.generation == -1 && identity.member_id.empty() &&
      !identity.instance_id) {
    return ErrorCode::none;
  }
  const auto seat = seats_.find(identity.member_id);
  if (seat == seats_.end()) return ErrorCode::unknown_member_id;
  if (!transactional && !seat->second.classic && version < 9) return ErrorCode::unsupported_version;
  return identity.generation > seat->second.shown_epoch() ? seat->second.stale_error()
                                                          : ErrorCode::none;
}

// KIP-1251: an older epoch will do, if the member has held the partition ever since.
ErrorCode ConsumerProtocol::check_partition_commit(const Identity& identity,
                                                   const TopicPartition& partition) const {
  const auto found = seats_.find(identity.member_id);
  const TopicState* topic = group_.broker.topics.find(partition.topic);
  if (found == seats_.end() || topic == nullptr) return ErrorCode::none;
  const Seat& seat = found->second;
  if (identity.generation == seat.shown_epoch()) return ErrorCode::none;
  for (const Holdings* holdings : {&seat.granted, &seat.revoking}) {
    const auto held = holdings->find({topic->id, partition.partition});
    if (held != holdings->end() && held->second <= identity.generation) return ErrorCode::none;
  }
  return seat.stale_error();
}

ErrorCode ConsumerProtocol::check_offset_fetch(const std::optional<std::string>& member_id,
                                               int epoch) const {
  if (!member_id && epoch < 0) return ErrorCode::none;
  const auto seat = seats_.find(member_id.value_or(""));
  if (seat == seats_.end()) return ErrorCode::unknown_member_id;
  return epoch == seat->second.shown_epoch() ? ErrorCode::none : seat->second.stale_error();
}

GroupState ConsumerProtocol::shown_state() const {
  const bool any_away =
      std::ranges::any_of(seats_, [](const auto& entry) { return entry.second.away; });
  return group_.state() == GroupState::stable && any_away ? GroupState::reconciling
                                                          : group_.state();
}

protocol::ConsumerGroupDescribeResponse::Group ConsumerProtocol::describe() const {
  using Description = protocol::ConsumerGroupDescribeResponse;
  const auto shown = [&](const PartitionKeys& keys) {
    Description::Assignment assignment;
    for (auto& [topic, numbers] : named(keys)) {
      assignment.topic_partitions.push_back(
          {group_.broker.topics.require(topic).id, topic, std::move(numbers)});
    }
    return assignment;
  };
  Description::Group answer{.group_id = group_.id,
                            .group_state = std::string(name_of(shown_state())),
                            .group_epoch = group_.generation,
                            .assignment_epoch = target_epoch_,
                            .assignor_name = assignor()};
  for (const auto& [id, member] : group_.members()) {
    const Seat& seat = seats_.at(id);
    PartitionKeys held = keys_in(seat.granted);
    held.merge(keys_in(seat.revoking));
    answer.members.push_back(
        {.member_id = id,
         .instance_id = member.instance_id,
         .rack_id = seat.rack,
         .member_epoch = seat.shown_epoch(),
         .client_id = member.client_id,
         .client_host = "/" + member.host,
         .subscribed_topic_names =
             member.played ? member.topics
                           : std::vector(seat.topic_names.begin(), seat.topic_names.end()),
         .subscribed_topic_regex = seat.pattern_text,
         .assignment = shown(held),
         .target_assignment = shown(seat.target),
         .member_type = static_cast<std::int8_t>(seat.classic ? 0 : 1)});
  }
  return answer;
}

Blocker ConsumerProtocol::blocker(const Member& member, const Seat& seat) const {
  std::string step = seat.classic ? "rejoin" : "send a heartbeat";
  if (seat.away) step = "come back";
  if (!seat.revoking.empty())
    step = "revoke " + mini_broker::describe(named(keys_in(seat.revoking)));
  Blocker blocker{
      fmt::format("group {} waits for {} to {}", group_.id, group_.name_of(member), step)};
  const auto session = member.session.remaining();
  auto deadline = seat.revocation.remaining();
  if (!deadline && seat.classic) deadline = seat.classic->deadline.remaining();
  if (session && !group_.is_live(member) && (!deadline || *session <= *deadline)) {
    blocker.message += fmt::format(
        "; it is gone, and only its session timeout ends that: advance({}ms)", session->count());
    blocker.remedy = mini_broker::advance(*session);
  } else if (deadline) {
    blocker.message +=
        fmt::format("; the rebalance timeout ends that: advance({}ms)", deadline->count());
    blocker.remedy = mini_broker::advance(*deadline);
  }
  return blocker;
}

Blockers ConsumerProtocol::blockers() const {
  if (!group_.is_rebalancing()) return {};
  Blockers found;
  for (const auto& [id, member] : group_.members()) {
    const Seat& seat = seats_.at(id);
    // A member at the target's epoch that revokes nothing only waits for the others.
    if (!member.played && (is_behind(seat) || !seat.revoking.empty() || !group_.is_live(member))) {
      found.push_back(blocker(member, seat));
    }
  }
  return found;
}

}  // namespace mini_broker
