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
    if (holder == nullptr || seats_.at(holder->id).away || seats_.at(holder->id).classic) return {};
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
  if (epoch >= joining_epoch && !seats_.contains(request.member_id) && std::ssize(seats_) >= most) {
    return {ErrorCode::group_max_size_reached,
            fmt::format("group.consumer.max.size allows {} members", most)};
  }
  if (Refusal refusal = check_identity(request); refusal || epoch <= joining_epoch) return refusal;

  const Seat& seat = seats_.at(request.member_id);
  if (epoch == seat.shown_epoch()) return {};
  // The reply that raised its epoch may have been lost.
  if (epoch < seat.shown_epoch() && epoch == seat.previous_epoch) {
    const auto owned = owned_in(request);
    if (owned && std::ranges::includes(keys_in(seat.granted), *owned)) return {};
  }
  return {ErrorCode::fenced_member_epoch,
          fmt::format("the member's epoch is {}, not {}; it must give up its partitions and rejoin",
                      seat.shown_epoch(), epoch)};
}

std::string ConsumerProtocol::hear(const Call& call, const Request& request,
                                   std::optional<ClassicSeat> classic) {
  Member* member = group_.find_member(request.member_id);
  if (request.member_epoch < joining_epoch) {
    if (request.member_epoch == leaving_epoch) {
      remove(*member, Reason::left);
    } else {
      step_away(*member);
    }
    return request.member_id;
  }
  const bool joining = request.member_epoch == joining_epoch;
  const bool returning =
      joining && request.instance_id && group_.find_instance(*request.instance_id) != nullptr;
  // An id that comes back without its instance id, or with another, is a new member.
  const bool is_new = joining && (member == nullptr || request.instance_id || member->instance_id);
  if (is_new) member = &admit(call, request);
  Seat& seat = seats_.at(member->id);
  seat.away = false;
  seat.classic = std::move(classic);
  member->session_timeout =
      seat.classic ? seat.classic->session_timeout
                   : Millis{group_.broker.config.number("group.consumer.session.timeout.ms")};
  const bool changed = update_seat(*member, request);
  group_.heard_from(*member, call.origin.connection);
  if (is_new && !returning) {
    reassign(group_.name_of(*member) + " joined");
  } else if (changed) {
    reassign(group_.name_of(*member) + " changed its subscription");
  } else if (returning && group_.state() == GroupState::stable) {
    group_.record_assignment();
  }

  if (auto owned = owned_in(request)) {
    seat.reported = std::move(*owned);
    const auto still_owned = [&](const auto& held) { return seat.reported.contains(held.first); };
    if (std::ranges::none_of(seat.revoking, still_owned)) end_revocation(*member);
  }
  if (changed && !seat.revoking.empty()) {
    // Topics that it no longer wants join the revocation that is under way.
    const auto dropped = std::erase_if(seat.granted, [&](const auto& held) {
      const TopicState* topic = group_.broker.topics.find(held.first.first);
      const bool wanted =
          topic != nullptr && std::ranges::binary_search(member->topics, topic->name);
      if (!wanted) seat.revoking.insert(held);
      return !wanted;
    });
    if (dropped != 0) member->informed = false;
  }
  proceed();
  return member->id;
}

Member& ConsumerProtocol::admit(const Call& call, const Request& request) {
  const std::string id =
      request.member_id.empty() ? group_.new_member_id(call.origin.client) : request.member_id;
  Member* predecessor = request.instance_id ? group_.find_instance(*request.instance_id) : nullptr;
  if (Member* namesake = group_.find_member(id); namesake != nullptr && namesake != predecessor) {
    remove(*namesake, Reason::changed_instance);
  }
  Member member{.id = id, .instance_id = request.instance_id};
  Seat seat;
  if (predecessor != nullptr) {
    end_revocation(*predecessor);
    seat = std::move(seats_.extract(predecessor->id).mapped());
    seat.epoch = 0;
    member.topics = predecessor->topics;
    group_.erase_member(*predecessor, Reason::replaced);
  }
  seats_[id] = std::move(seat);
  Member& added = group_.add_member(std::move(member), &call);
  publish(added);
  return added;
}

void ConsumerProtocol::step_away(Member& member) {
  Seat& seat = seats_.at(member.id);
  seat.away = true;
  // Its successor starts from epoch 0.
  for (auto& [key, epoch] : seat.granted) epoch = 0;
  // Its session runs out though its connection may stay open.
  member.superseded = true;
  end_revocation(member);
  proceed();
}

bool ConsumerProtocol::update_seat(Member& member, const Request& request) {
  Seat& seat = seats_.at(member.id);
  if (request.rack_id) seat.rack = request.rack_id;
  if (request.rebalance_timeout_ms != -1) {
    member.rebalance_timeout = debug_poll_interval.meant(
        Millis{request.rebalance_timeout_ms}, group_.broker.options.debug.value_or(false));
  }
  // As in Kafka, another assignor waits for the next rebalance.
  if (request.server_assignor) seat.assignor = request.server_assignor;
  bool changed = false;
  if (const auto& given = request.subscribed_topic_names) {
    const std::set<std::string> names(given->begin(), given->end());
    changed = std::exchange(seat.topic_names, names) != names || changed;
  }
  if (const auto& given = request.subscribed_topic_regex; given && *given != seat.pattern_text) {
    seat.pattern_text = *given;
    seat.pattern = given->empty() ? nullptr : std::make_shared<const RE2>(*given, RE2::Quiet);
    changed = true;
  }
  if (changed) resolve_topics(member);
  return changed;
}

bool ConsumerProtocol::resolve_topics(Member& member) {
  if (member.played) return false;
  const Seat& seat = seats_.at(member.id);
  std::set<std::string> names = seat.topic_names;
  if (seat.pattern) {
    for (const auto& [name, topic] : group_.broker.topics.all()) {
      if (RE2::FullMatch(name, *seat.pattern)) names.insert(name);
    }
  }
  if (std::ranges::equal(names, member.topics)) return false;
  group_.set_topics(member, {names.begin(), names.end()});
  return true;
}

bool ConsumerProtocol::measure_topics() {
  group_.subscribe_played_members();
  std::map<protocol::Uuid, std::size_t> sizes;
  for (const std::string& name : group_.subscribed_topics()) {
    if (const TopicState* topic = group_.broker.topics.find(name)) {
      sizes[topic->id] = topic->partitions.size();
    }
  }
  return std::exchange(topic_sizes_, sizes) != sizes;
}

void ConsumerProtocol::topics_changed() {
  bool changed = false;
  for (const auto& [id, seat] : seats_) {
    changed = resolve_topics(*group_.find_member(id)) || changed;
  }
  if (!measure_topics() && !changed) return;
  for (const auto& [id, seat] : seats_) publish(*group_.find_member(id));
  reassign("its topics changed");
}

void ConsumerProtocol::played_member_added(Member& member) {
  seats_.try_emplace(member.id);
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
  auto seat = seats_.extract(member.id);
  release(seat.mapped().granted);
  release(seat.mapped().revoking);
  group_.erase_member(member, reason);
  if (is_due_to_downgrade()) return downgrade_soon(departure(name, reason));
  reassign(departure(name, reason));
}

}  // namespace mini_broker
