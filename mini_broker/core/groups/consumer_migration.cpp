// A rolling change of protocol: a live group's conversion either way, and the classic members that
// a consumer group serves in between.
#include <algorithm>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/consumer_protocol.hpp"
#include "protocol/consumer_protocol.hpp"

namespace mini_broker {
namespace {

bool may_migrate(const Group& group, std::string_view direction) {
  const std::string_view policy = group.broker.config.text("group.consumer.migration.policy");
  return policy == "bidirectional" || policy == direction;
}

}  // namespace

Refusal ConsumerProtocol::check_upgrade(Group& group) {
  if (group.protocol->shares_partitions())
    return {ErrorCode::group_id_not_found, "the group with this id is a share group"};
  if (!group.has_real_members()) return {};
  const auto refusal = [](const char* reason) {
    return Refusal{ErrorCode::group_id_not_found,
                   fmt::format("the classic group cannot become a consumer group: {}", reason)};
  };
  if (!may_migrate(group, "upgrade")) return refusal("group.consumer.migration.policy forbids it");
  if (std::ssize(group.members()) >= group.broker.config.number("group.consumer.max.size")) {
    return refusal("it is too large for group.consumer.max.size");
  }
  const ClassicProtocol& classic = *ClassicProtocol::of(&group);
  if (classic.protocol_type() != "consumer") return refusal("its members are not consumers");
  for (const auto& [id, member] : group.members()) {
    const protocol::Bytes metadata = classic.metadata_of(member);
    if (!metadata.empty() && !protocol::read_subscription(metadata)) {
      return refusal("a subscription is malformed");
    }
    const protocol::Bytes bytes = classic.assignment_of(member);
    if (bytes.empty()) continue;
    const auto assignment = protocol::read_assignment(bytes);
    if (!assignment) return refusal("an assignment is malformed");
    if (assignment->user_data && !assignment->user_data->empty()) {
      return refusal("its assignor keeps user data, which would be lost");
    }
  }
  return {};
}

void ConsumerProtocol::take_over(Group& group) {
  auto consumer = std::make_unique<ConsumerProtocol>(group);
  if (!group.has_real_members()) return group.switch_protocol(std::move(consumer), first_epoch);
  auto protocols = ClassicProtocol::of(&group)->hand_over();
  const int epoch = group.generation = std::max(group.generation, first_epoch);
  consumer->target_epoch_ = epoch;
  for (const auto& [id, member] : group.members()) {
    MemberData& data = consumer->member_data_[id];
    data.epoch = data.previous_epoch = epoch;
    data.settled = true;
    data.topic_names.insert(member.topics.begin(), member.topics.end());
    if (!member.played) data.classic = {std::move(protocols.at(id)), member.session_timeout};
    for (const PartitionKey& key : consumer->keys_for(member.assigned)) {
      if (!consumer->taken_.insert(key).second) continue;
      data.target.insert(key);
      data.granted.emplace(key, epoch);
    }
  }
  group.protocol = std::move(consumer);
}

bool ConsumerProtocol::is_due_to_downgrade() const {
  const auto is_classic_or_played = [&](const auto& entry) {
    return entry.second.played || member_data_.at(entry.first).classic;
  };
  return group_.has_real_members() && may_migrate(group_, "downgrade") &&
         std::ranges::all_of(group_.members(), is_classic_or_played);
}

void ConsumerProtocol::downgrade_soon(const std::string& cause) {
  // Not at once, because that destroys this object.
  group_.broker.steps.add(group_.if_alive([&group = group_, cause] {
    const ConsumerProtocol* consumer = of(&group);
    if (consumer == nullptr || !consumer->is_due_to_downgrade())
      return group.protocol->reassign(cause);
    ClassicProtocol::ProtocolsById protocols;
    Assignment targets;
    for (const auto& [id, data] : consumer->member_data_) {
      protocols[id] = data.classic ? data.classic->protocols : ClassicProtocol::Protocols{};
      targets[id] = consumer->named(data.target);
    }
    group.protocol = std::make_unique<ClassicProtocol>(group, protocols, targets);
    ClassicProtocol::of(&group)->prepare_rebalance(cause);
  }));
}

ErrorCode ConsumerProtocol::check_join(const protocol::JoinGroupRequest& request) const {
  const Broker& broker = group_.broker;
  if (!member_data_.contains(request.member_id) &&
      std::ssize(member_data_) >= broker.config.number("group.consumer.max.size")) {
    return ErrorCode::group_max_size_reached;
  }
  // The classic members need an assignor in common, for when the group is classic again.
  const auto is_common = [&](const protocol::JoinGroupRequest::Protocol& offered) {
    return std::ranges::all_of(member_data_, [&](const auto& entry) {
      const auto& classic = entry.second.classic;
      return !classic || std::ranges::count(classic->protocols, offered.name,
                                            &protocol::JoinGroupRequest::Protocol::name) != 0;
    });
  };
  if (broker.config.text("group.consumer.migration.policy") == "disabled" ||
      request.protocol_type != "consumer" || std::ranges::none_of(request.protocols, is_common) ||
      !protocol::read_subscription(request.protocols.front().metadata)) {
    return ErrorCode::inconsistent_group_protocol;
  }
  if (request.member_id.empty()) return ErrorCode::none;
  return check_identity({.member_id = request.member_id,
                         .member_epoch = request.group_instance_id ? first_epoch : joining_epoch,
                         .instance_id = request.group_instance_id})
      .code;
}

ConsumerProtocol::Request ConsumerProtocol::as_heartbeat(
    const protocol::JoinGroupRequest& request) const {
  auto subscription = protocol::read_subscription(request.protocols.front().metadata).value();
  Request heartbeat{
      .member_id = request.member_id,
      .member_epoch = member_data_.contains(request.member_id) ? first_epoch : joining_epoch,
      .instance_id = request.group_instance_id,
      .rack_id = subscription.rack.value_or("").empty() ? std::nullopt : subscription.rack,
      .rebalance_timeout_ms = request.rebalance_timeout_ms < 0 ? request.session_timeout_ms
                                                               : request.rebalance_timeout_ms,
      .subscribed_topic_names = std::move(subscription.topics)};
  auto& owned = heartbeat.topic_partitions.emplace();
  for (const auto& [topic_id, number] : keys_for(subscription.owned)) {
    owned.push_back({topic_id, {number}});
  }
  return heartbeat;
}

std::string ConsumerProtocol::hear_join(const JoinCall& call) {
  const Millis session_timeout = debug_session_timeout.meant(
      Millis{call.request.session_timeout_ms}, group_.broker.options.debug.value_or(false));
  return hear(call, as_heartbeat(call.request),
              ClassicData{call.request.protocols, session_timeout});
}

protocol::JoinGroupResponse ConsumerProtocol::answer_join(
    Member& member, const protocol::JoinGroupRequest& request) {
  reconcile(member, as_heartbeat(request));
  member.informed = false;
  await_classic(member, Reason::sync_timeout);
  // No leader is named, because the broker assigns.
  return {.generation_id = member_data_.at(member.id).epoch,
          .protocol_type = "consumer",
          .protocol_name = request.protocols.front().name,
          .member_id = member.id};
}

void ConsumerProtocol::await_classic(Member& member, Reason reason) {
  auto& classic = member_data_.at(member.id).classic;
  if (!classic || classic->deadline.remaining()) return;
  classic->deadline =
      group_.broker.clock.after(std::max(member.rebalance_timeout, Millis{1}),
                                [this, &member, reason] { remove(member, reason); });
}

ErrorCode ConsumerProtocol::check_classic(const Identity& identity) const {
  const Refusal refusal = check_identity({.member_id = identity.member_id,
                                          .member_epoch = first_epoch,
                                          .instance_id = identity.instance_id});
  if (refusal) return refusal.code;
  const MemberData& data = member_data_.at(identity.member_id);
  if (!data.classic) return ErrorCode::unknown_member_id;
  return identity.generation == data.epoch ? ErrorCode::none : ErrorCode::illegal_generation;
}

ErrorCode ConsumerProtocol::hear_classic_heartbeat(const Call& call, const Identity& identity) {
  if (const ErrorCode error = check_classic(identity); error != ErrorCode::none) return error;
  Member& member = *group_.find_member(identity.member_id);
  group_.heard_from(member, call.origin.connection);
  const MemberData& data = member_data_.at(member.id);
  // It rejoins for the partitions that it waits for only once all of them are free.
  const bool can_settle = !data.settled && std::ranges::all_of(data.target, [&](const auto& key) {
    return data.granted.contains(key) || !taken_.contains(key);
  });
  if (!is_behind(data) && data.revoking.empty() && !can_settle) return ErrorCode::none;
  await_classic(member, Reason::rejoin_timeout);
  return ErrorCode::rebalance_in_progress;
}

void ConsumerProtocol::sync(SyncCall& call) {
  const auto& request = call.request;
  const ErrorCode error =
      check_classic({request.member_id, request.group_instance_id, request.generation_id});
  if (error != ErrorCode::none) return call.reply(error);
  Member& member = *group_.find_member(request.member_id);
  MemberData& data = member_data_.at(member.id);
  const auto& chosen = data.classic->protocols.front();
  if (request.protocol_type.value_or("consumer") != "consumer" ||
      request.protocol_name.value_or(chosen.name) != chosen.name) {
    return call.reply(ErrorCode::inconsistent_group_protocol);
  }
  // A member that has partitions to revoke must hear of that before it rejoins.
  if (is_behind(data) && data.revoking.empty()) return call.reply(ErrorCode::rebalance_in_progress);
  data.classic->deadline.cancel();
  member.informed = true;
  group_.heard_from(member, call.origin.connection);
  const auto subscription = protocol::read_subscription(chosen.metadata);
  call.reply({.protocol_type = request.protocol_type,
              .protocol_name = request.protocol_name,
              .assignment = protocol::write_assignment(
                  {.version = subscription.value_or(protocol::Subscription{}).version,
                   .partitions = named(keys_in(data.granted))})});
}

}  // namespace mini_broker
