// Who is in a consumer group, and what each member subscribes to.
#include <re2/re2.h>

#include <algorithm>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/consumer_protocol.hpp"

namespace mini_broker {

Refusal ConsumerProtocol::check_pattern(const std::optional<std::string>& pattern) {
  if (!pattern || pattern->empty()) return {};
  const RE2 compiled(*pattern, RE2::Quiet);
  if (compiled.ok()) return {};
  return {ErrorCode::invalid_regular_expression,
          fmt::format("the subscription's pattern is not valid RE2: {:.200}", compiled.error())};
}

Refusal ConsumerProtocol::check_identity(const Request& request) const {
  const bool joining = request.member_epoch == joining_epoch;
  const Member* member = group_.find_member(request.member_id);
  if (member != nullptr && member->played) {
    return {ErrorCode::unknown_member_id, "the broker plays the member that has this id"};
  }
  if (!request.instance_id) {
    if (joining || member != nullptr) return {};
    return {ErrorCode::unknown_member_id, "the group has no member with this id"};
  }
  const Member* holder = group_.find_instance(*request.instance_id);
  if (joining) {
    if (holder == nullptr || member_data_.at(holder->id).away ||
        member_data_.at(holder->id).classic)
      return {};
    return {ErrorCode::unreleased_instance_id, "the member that has this instance id has not left"};
  }
  if (holder == nullptr) {
    return {ErrorCode::unknown_member_id, "the group has no member with this instance id"};
  }
  if (holder == member) return {};
  return {ErrorCode::fenced_instance_id, "another member has this instance id"};
}

Refusal ConsumerProtocol::check_heartbeat(const Request& request) const {
  const int epoch = request.member_epoch;
  const auto most = group_.broker.config.number("group.consumer.max.size");
  if (epoch >= joining_epoch && !member_data_.contains(request.member_id) &&
      std::ssize(member_data_) >= most) {
    return {ErrorCode::group_max_size_reached,
            fmt::format("group.consumer.max.size allows {} members", most)};
  }
  if (Refusal refusal = check_identity(request); refusal || epoch <= joining_epoch) return refusal;

  const MemberData& data = member_data_.at(request.member_id);
  if (epoch == data.shown_epoch()) return {};
  // The reply that raised its epoch may have been lost.
  if (epoch < data.shown_epoch() && epoch == data.previous_epoch) {
    const auto owned = owned_in(request);
    if (owned && std::ranges::includes(keys_in(data.granted), *owned)) return {};
  }
  return {ErrorCode::fenced_member_epoch,
          fmt::format("the member's epoch is {}, not {}; it must give up its partitions and rejoin",
                      data.shown_epoch(), epoch)};
}

std::string ConsumerProtocol::hear(const Call& call, const Request& request,
                                   std::optional<ClassicData> classic) {
  Member* member = group_.find_member(request.member_id);
  if (request.member_epoch < joining_epoch) {
    if (request.member_epoch == leaving_epoch) {
      remove(*member, Reason::left);
    } else {
      leave_temporarily(*member);
    }
    return request.member_id;
  }
  const bool joining = request.member_epoch == joining_epoch;
  const bool returning =
      joining && request.instance_id && group_.find_instance(*request.instance_id) != nullptr;
  // An id that comes back without its instance id, or with another, is a new member.
  const bool is_new = joining && (member == nullptr || request.instance_id || member->instance_id);
  if (is_new) member = &add_member(call, request);
  MemberData& data = member_data_.at(member->id);
  data.away = false;
  data.classic = std::move(classic);
  member->session_timeout =
      data.classic
          ? data.classic->session_timeout
          : Millis{group_.broker.config.group_number(group_.id, "consumer.session.timeout.ms")};
  if (request.subscribed_topic_regex) data.principal = call.origin.principal;
  const bool changed = update_member(*member, request);
  group_.heard_from(*member, call.origin.connection);
  if (is_new && !returning) {
    reassign(group_.name_of(*member) + " joined");
  } else if (changed) {
    reassign(group_.name_of(*member) + " changed its subscription");
  } else if (returning && group_.state() == GroupState::stable) {
    group_.record_assignment();
  }

  if (auto owned = owned_in(request)) {
    data.reported = std::move(*owned);
    const auto still_owned = [&](const auto& held) { return data.reported.contains(held.first); };
    if (std::ranges::none_of(data.revoking, still_owned)) end_revocation(*member);
  }
  if (changed && !data.revoking.empty()) {
    // Topics that it no longer wants join the revocation that is under way.
    const auto dropped = std::erase_if(data.granted, [&](const auto& held) {
      const TopicState* topic = group_.broker.topics.find(held.first.first);
      const bool wanted =
          topic != nullptr && std::ranges::binary_search(member->topics, topic->name);
      if (!wanted) data.revoking.insert(held);
      return !wanted;
    });
    if (dropped != 0) member->informed = false;
  }
  proceed();
  return member->id;
}

Member& ConsumerProtocol::add_member(const Call& call, const Request& request) {
  const std::string id =
      request.member_id.empty() ? group_.new_member_id(call.origin.client) : request.member_id;
  Member* predecessor = request.instance_id ? group_.find_instance(*request.instance_id) : nullptr;
  if (Member* same_id = group_.find_member(id); same_id != nullptr && same_id != predecessor) {
    remove(*same_id, Reason::changed_instance);
  }
  Member member{.id = id, .instance_id = request.instance_id};
  MemberData data;
  if (predecessor != nullptr) {
    end_revocation(*predecessor);
    data = std::move(member_data_.extract(predecessor->id).mapped());
    data.epoch = 0;
    member.topics = predecessor->topics;
    group_.erase_member(*predecessor, Reason::replaced);
  }
  member_data_[id] = std::move(data);
  Member& added = group_.add_member(std::move(member), &call);
  update_assigned(added);
  return added;
}

void ConsumerProtocol::leave_temporarily(Member& member) {
  MemberData& data = member_data_.at(member.id);
  data.away = true;
  // Its successor starts from epoch 0.
  for (auto& [key, epoch] : data.granted) epoch = 0;
  // Its session runs out though its connection may stay open.
  member.superseded = true;
  end_revocation(member);
  proceed();
}

bool ConsumerProtocol::update_member(Member& member, const Request& request) {
  MemberData& data = member_data_.at(member.id);
  if (request.rack_id) data.rack = request.rack_id;
  if (request.rebalance_timeout_ms != -1) {
    member.rebalance_timeout = debug_poll_interval.meant(
        Millis{request.rebalance_timeout_ms}, group_.broker.options.debug.value_or(false));
  }
  // As in Kafka, another assignor waits for the next rebalance.
  if (request.server_assignor) data.assignor = request.server_assignor;
  bool changed = false;
  if (const auto& given = request.subscribed_topic_names) {
    const std::set<std::string> names(given->begin(), given->end());
    changed = std::exchange(data.topic_names, names) != names || changed;
  }
  if (const auto& given = request.subscribed_topic_regex; given && *given != data.pattern_text) {
    data.pattern_text = *given;
    data.pattern = given->empty() ? nullptr : std::make_shared<const RE2>(*given, RE2::Quiet);
    if (data.pattern) group_.broker.groups.topic_users.add_for_all(group_.id);
    changed = true;
  }
  if (changed) resolve_topics(member);
  return changed;
}

bool ConsumerProtocol::resolve_topics(Member& member) {
  if (member.played) return false;
  const MemberData& data = member_data_.at(member.id);
  std::set<std::string> names = data.topic_names;
  if (data.pattern) {
    for (const auto& [name, topic] : group_.broker.topics.all()) {
      if (RE2::FullMatch(name, *data.pattern) &&
          group_.broker.authorizer.allows({data.principal, member.host}, AclOperation::describe,
                                          on_topic(name))) {
        names.insert(name);
      }
    }
  }
  if (std::ranges::equal(names, member.topics)) return false;
  group_.set_topics(member, {names.begin(), names.end()});
  return true;
}

void ConsumerProtocol::topics_changed() {
  bool changed = false;
  for (const auto& [id, data] : member_data_) {
    changed = resolve_topics(*group_.find_member(id)) || changed;
  }
  if (!update_topic_sizes() && !changed) return;
  for (const auto& [id, data] : member_data_) update_assigned(*group_.find_member(id));
  reassign("its topics changed");
}

void ConsumerProtocol::played_member_added(Member& member) {
  member_data_.try_emplace(member.id);
  member.informed = true;
  reassign(group_.name_of(member) + " joined");
}

ErrorCode ConsumerProtocol::leave(const Identity& identity) {
  Member* member = identity.instance_id ? group_.find_instance(*identity.instance_id)
                                        : group_.find_member(identity.member_id);
  if (member == nullptr) return ErrorCode::unknown_member_id;
  if (!identity.member_id.empty() && member->id != identity.member_id) {
    return ErrorCode::fenced_instance_id;
  }
  remove(*member, Reason::removed_by_admin);
  return ErrorCode::none;
}

void ConsumerProtocol::remove(Member& member, Reason reason) {
  const std::string name = group_.name_of(member);
  auto data = member_data_.extract(member.id);
  release(data.mapped().granted);
  release(data.mapped().revoking);
  group_.erase_member(member, reason);
  if (is_due_to_downgrade()) return downgrade_soon(departure(name, reason));
  reassign(departure(name, reason));
}

}  // namespace mini_broker
