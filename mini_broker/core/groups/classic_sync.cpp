// The SyncGroup phase of a classic group, in which a test may dictate the assignment.
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/assignors.hpp"
#include "mini_broker/core/groups/classic_protocol.hpp"
#include "protocol/consumer_protocol.hpp"

namespace mini_broker {

ErrorCode ClassicProtocol::check_sync(const protocol::SyncGroupRequest& request) const {
  const ErrorCode error =
      check_generation({request.member_id, request.group_instance_id, request.generation_id});
  if (error != ErrorCode::none) return error;
  if (request.protocol_type.value_or(protocol_type_) != protocol_type_ ||
      request.protocol_name.value_or(chosen_) != chosen_) {
    return ErrorCode::inconsistent_group_protocol;
  }
  return group_.state() == GroupState::preparing ? ErrorCode::rebalance_in_progress
                                                 : ErrorCode::none;
}

bool ClassicProtocol::would_assign(const protocol::SyncGroupRequest& request) const {
  return group_.state() == GroupState::completing && request.member_id == leader_ &&
         check_sync(request) == ErrorCode::none;
}

void ClassicProtocol::sync(SyncCall& call) {
  if (const ErrorCode error = check_sync(call.request); error != ErrorCode::none) {
    return call.reply(error);
  }
  Member& member = *group_.find_member(call.request.member_id);
  member.connection = call.origin.connection;
  if (group_.state() == GroupState::stable) {
    prepare_sync_reply(member, call);
    if (const auto held = held_replies_.lock()) return held->push_back(call.share());
    return call.send_reply();
  }
  answer_parked(member, ErrorCode::rebalance_in_progress);
  member.session.cancel();
  member_data_.at(member.id).sync = call.share();
  if (member.id != leader_) return;
  Assignments assignments;
  for (const auto& given : call.request.assignments)
    assignments[given.member_id] = given.assignment;
  store_assignments(std::move(assignments));
}

void ClassicProtocol::assign_among_played() {
  Broker& broker = group_.broker;
  const int generation = group_.generation;
  Pause pause = broker.steps.add_after_pause(group_.if_alive([&group = group_, generation] {
    if (group.state() != GroupState::completing || group.generation != generation) return;
    Assignments assignments;
    for (auto& [id, partitions] : assign_ranges(group)) {
      assignments[id] = protocol::write_assignment({.partitions = std::move(partitions)});
    }
    of(&group)->store_assignments(std::move(assignments));
  }));
  broker.rules.raise({PointKind::about_to_assign, {.generation = generation, .group = group_.id}},
                     std::move(pause));
}

void ClassicProtocol::apply_dictation(Assignments& assignments) const {
  auto dictated = group_.dictated();
  if (!dictated || protocol_type_ != "consumer") return;
  if (const Refusal refusal = check_dictation(assignments)) {
    return group_.broker.fail({refusal.reason});
  }

  // Under these, members have given up everything before they join, whatever they report.
  const bool eager = chosen_ == "range" || chosen_ == "roundrobin" || chosen_ == "sticky";
  std::map<TopicPartition, std::string> reported_owners;
  for (const auto& [id, member] : group_.members()) {
    const auto subscription = protocol::read_subscription(metadata_of(member));
    if (eager || !subscription) continue;
    for (const auto& [topic, numbers] : subscription->owned) {
      for (const int number : numbers) reported_owners[{topic, number}] = id;
    }
  }
  for (auto& entry : *dictated) {
    const std::string& id = entry.first;
    for (auto& share : entry.second) {
      // The owner revokes it and rejoins, and the next generation hands it over.
      std::erase_if(share.second, [&](int number) {
        const auto owner = reported_owners.find({share.first, number});
        return owner != reported_owners.end() && owner->second != id;
      });
    }
    auto assignment =
        protocol::read_assignment(assignments[id]).value_or(protocol::MemberAssignment{});
    assignment.partitions = normalised(std::move(entry.second));
    assignments[id] = protocol::write_assignment(assignment);
  }
}

void ClassicProtocol::store_assignments(Assignments assignments) {
  if (check_dictation(assignments)) group_.has_had_custom_assignor = true;
  apply_dictation(assignments);
  const auto replies = std::make_shared<HeldReplies>();
  for (auto& [id, data] : member_data_) {
    Member& member = *group_.find_member(id);
    set_assignment(member, assignments[id]);
    if (!data.sync) continue;
    prepare_sync_reply(member, *data.sync);
    replies->push_back(std::exchange(data.sync, nullptr));
  }
  held_replies_ = replies;
  test_awaits_rebalance_ = false;
  store_group();
  group_.move_to(GroupState::stable, {}, [replies] {
    for (const auto& call : *replies) call->send_reply();
  });
}

void ClassicProtocol::set_assignment(Member& member, protocol::Bytes assignment) {
  const auto parsed =
      protocol_type_ == "consumer" ? protocol::read_assignment(assignment) : std::nullopt;
  group_.set_assigned(member, parsed ? parsed->partitions : Partitions{});
  member_data_.at(member.id).assignment = std::move(assignment);
}

void ClassicProtocol::prepare_sync_reply(Member& member, SyncCall& call) {
  member.informed = true;
  group_.heard_from(member, call.origin.connection);
  call.response = {.protocol_type = protocol_type_,
                   .protocol_name = chosen_,
                   .assignment = assignment_of(member)};
}

protocol::Bytes ClassicProtocol::assignment_of(const Member& member) const {
  return member_data_.at(member.id).assignment;
}

}  // namespace mini_broker
