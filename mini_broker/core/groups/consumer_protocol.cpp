// What can be asked of a consumer group without changing it: checks, descriptions and blockers.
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

ConsumerProtocol::PartitionKeys ConsumerProtocol::keys_in(const PartitionEpochs& partitions) {
  PartitionKeys keys;
  for (const auto& [key, epoch] : partitions) keys.insert(keys.end(), key);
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

bool ConsumerProtocol::is_reconciled(const MemberData& data) const {
  return data.settled && data.epoch == target_epoch_;
}

bool ConsumerProtocol::is_behind(const MemberData& data) const {
  return data.epoch != target_epoch_ || would_assign();
}

bool ConsumerProtocol::is_gaining(const Member& member) const {
  const MemberData& data = member_data_.at(member.id);
  return std::ranges::any_of(data.granted,
                             [&](const auto& held) { return !data.reported.contains(held.first); });
}

bool ConsumerProtocol::is_up_to_date(const Member& member, const Request& request) const {
  const MemberData& data = member_data_.at(member.id);
  return member.informed && request.member_epoch == data.epoch && data.revoking.empty() &&
         data.reported.size() == data.granted.size() && !is_gaining(member);
}

std::string ConsumerProtocol::assignor() const {
  int lead_of_range = 0;
  for (const auto& [id, data] : member_data_) {
    if (data.assignor) lead_of_range += *data.assignor == "range" ? 1 : -1;
  }
  return lead_of_range > 0 ? "range" : "uniform";
}

ErrorCode ConsumerProtocol::check_commit(const Identity& identity, int version,
                                         bool transactional) const {
  if (identity.generation < 0 && member_data_.empty()) return ErrorCode::none;
  if (transactional && identity.generation == -1 && identity.member_id.empty() &&
      !identity.instance_id) {
    return ErrorCode::none;
  }
  const auto data = member_data_.find(identity.member_id);
  if (data == member_data_.end()) return ErrorCode::unknown_member_id;
  if (!transactional && !data->second.classic && version < 9) return ErrorCode::unsupported_version;
  return identity.generation > data->second.shown_epoch() ? data->second.stale_error()
                                                          : ErrorCode::none;
}

// KIP-1251: an older epoch will do, if the member has held the partition ever since.
ErrorCode ConsumerProtocol::check_partition_commit(const Identity& identity,
                                                   const TopicPartition& partition) const {
  const auto found = member_data_.find(identity.member_id);
  const TopicState* topic = group_.broker.topics.find(partition.topic);
  if (found == member_data_.end() || topic == nullptr) return ErrorCode::none;
  const MemberData& data = found->second;
  if (identity.generation == data.shown_epoch()) return ErrorCode::none;
  for (const PartitionEpochs* partitions : {&data.granted, &data.revoking}) {
    const auto held = partitions->find({topic->id, partition.partition});
    if (held != partitions->end() && held->second <= identity.generation) return ErrorCode::none;
  }
  return data.stale_error();
}

ErrorCode ConsumerProtocol::check_offset_fetch(const std::optional<std::string>& member_id,
                                               int epoch) const {
  if (!member_id && epoch < 0) return ErrorCode::none;
  const auto data = member_data_.find(member_id.value_or(""));
  if (data == member_data_.end()) return ErrorCode::unknown_member_id;
  return epoch == data->second.shown_epoch() ? ErrorCode::none : data->second.stale_error();
}

GroupState ConsumerProtocol::shown_state() const {
  const bool any_away =
      std::ranges::any_of(member_data_, [](const auto& entry) { return entry.second.away; });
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
    const MemberData& data = member_data_.at(id);
    PartitionKeys held = keys_in(data.granted);
    held.merge(keys_in(data.revoking));
    answer.members.push_back(
        {.member_id = id,
         .instance_id = member.instance_id,
         .rack_id = data.rack,
         .member_epoch = data.shown_epoch(),
         .client_id = member.client_id,
         .client_host = "/" + member.host,
         .subscribed_topic_names =
             member.played ? member.topics
                           : std::vector(data.topic_names.begin(), data.topic_names.end()),
         .subscribed_topic_regex = data.pattern_text,
         .assignment = shown(held),
         .target_assignment = shown(data.target),
         .member_type = static_cast<std::int8_t>(data.classic ? 0 : 1)});
  }
  return answer;
}

Blocker ConsumerProtocol::blocker(const Member& member, const MemberData& data) const {
  std::string step = data.classic ? "rejoin" : "send a heartbeat";
  if (data.away) step = "come back";
  if (!data.revoking.empty())
    step = "revoke " + mini_broker::describe(named(keys_in(data.revoking)));
  auto deadline = data.revocation.remaining();
  if (!deadline && data.classic) deadline = data.classic->deadline.remaining();
  return group_.waiting_for(member, step, deadline);
}

Blockers ConsumerProtocol::blockers() const {
  if (!group_.is_rebalancing()) return {};
  Blockers found;
  for (const auto& [id, member] : group_.members()) {
    const MemberData& data = member_data_.at(id);
    // A member at the target's epoch that revokes nothing only waits for the others.
    if (!member.played && (is_behind(data) || !data.revoking.empty() || !group_.is_live(member))) {
      found.push_back(blocker(member, data));
    }
  }
  return found;
}

}  // namespace mini_broker
