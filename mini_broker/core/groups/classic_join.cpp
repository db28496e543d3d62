// The JoinGroup phase of a classic group.
#include <algorithm>
#include <tuple>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/classic_protocol.hpp"

namespace mini_broker {
namespace {

using JoinProtocol = protocol::JoinGroupRequest::Protocol;

void refuse_join(JoinCall& call, ErrorCode error, std::string member_id) {
  call.reply(
      {.error_code = error, .protocol_name = std::nullopt, .member_id = std::move(member_id)});
}

std::string id_for(Group& group, const JoinCall& call) {
  return group.new_member_id(call.request.group_instance_id.value_or(call.origin.client));
}

bool same_protocols(const std::vector<JoinProtocol>& left, const std::vector<JoinProtocol>& right) {
  return std::ranges::equal(left, right, [](const JoinProtocol& one, const JoinProtocol& other) {
    return one.name == other.name && one.metadata == other.metadata;
  });
}

}  // namespace

void ClassicProtocol::join(JoinCall& call) {
  const auto& request = call.request;
  group_.exists = true;
  if (request.protocol_type != "consumer" && !request.protocol_type.empty() &&
      !group_.members().empty() && !group_.has_real_members()) {
    group_.remove_played_members(
        fmt::format("{} joins it as a \"{}\" group, and the broker plays only consumers",
                    call.origin.client, request.protocol_type));
  }
  if (const ErrorCode error = check_newcomer(request); error != ErrorCode::none) {
    return refuse_join(call, error, request.member_id);
  }
  if (request.member_id.empty()) {
    if (request.group_instance_id) {
      if (Member* old = group_.find_instance(*request.group_instance_id)) {
        return replace_static(*old, call);
      }
    } else if (call.version() >= 4) {
      return issue_member_id(call);
    }
  } else if (pending_.erase(request.member_id) == 0 || request.group_instance_id) {
    const ErrorCode error = check_member({request.member_id, request.group_instance_id});
    if (error != ErrorCode::none) return refuse_join(call, error, request.member_id);
    return rejoin(*group_.find_member(request.member_id), call);
  }
  Member& member =
      add_member(call, request.member_id.empty() ? id_for(group_, call) : request.member_id);
  park_join(member, call, group_.name_of(member) + " joined");
}

ErrorCode ClassicProtocol::check_newcomer(const protocol::JoinGroupRequest& request) const {
  const bool known =
      member_data_.contains(request.member_id) ||
      (request.group_instance_id && group_.find_instance(*request.group_instance_id) != nullptr);
  if (!known && std::ssize(member_data_) >= group_.broker.config.number("group.max.size")) {
    return ErrorCode::group_max_size_reached;
  }
  const bool fits =
      member_data_.empty()
          ? !request.protocol_type.empty() && !request.protocols.empty()
          : request.protocol_type == protocol_type_ &&
                std::ranges::any_of(request.protocols, [&](const JoinProtocol& offered) {
                  return all_support(offered.name);
                });
  return fits ? ErrorCode::none : ErrorCode::inconsistent_group_protocol;
}

void ClassicProtocol::set_protocols(MemberData& data, Protocols protocols) {
  const auto count = [this](const Protocols& offered, int change) {
    std::set<std::string> names;
    for (const JoinProtocol& each : offered) names.insert(each.name);
    for (const std::string& name : names) {
      supporters_[name] += change;
      if (supporters_[name] == 0) supporters_.erase(name);
    }
    if (!names.empty()) members_with_protocols_ += change;
  };
  count(protocols, 1);
  count(std::exchange(data.protocols, std::move(protocols)), -1);
}

bool ClassicProtocol::all_support(const std::string& name) const {
  const auto found = supporters_.find(name);
  return members_with_protocols_ == (found == supporters_.end() ? 0 : found->second);
}

void ClassicProtocol::issue_member_id(JoinCall& call) {
  Broker& broker = group_.broker;
  // A client that asks again has forgotten the id that it was given.
  std::erase_if(pending_, [&](const auto& entry) {
    return entry.second.connection == call.origin.connection;
  });
  const std::string id = id_for(group_, call);
  pending_[id] = {call.origin.connection,
                  broker.clock.after(Millis{call.request.session_timeout_ms}, [this, id] {
                    pending_.erase(id);
                    proceed();
                  })};
  broker.groups.watch_connection(call.origin.connection, group_.id);
  refuse_join(call, ErrorCode::member_id_required, id);
}

Member& ClassicProtocol::add_member(JoinCall& call, std::string member_id) {
  has_newcomer_ = true;
  if (group_.state() == GroupState::empty) {
    store_group();
    const Millis delay{group_.broker.config.number("group.initial.rebalance.delay.ms")};
    const auto& request = call.request;
    const Millis timeout{request.rebalance_timeout_ms < 0 ? request.session_timeout_ms
                                                          : request.rebalance_timeout_ms};
    if (delay > Millis{}) delay_first_generation(delay, timeout - delay);
  }
  if (member_data_.empty()) protocol_type_ = call.request.protocol_type;
  member_data_.try_emplace(member_id);
  Member& member = group_.add_member(
      {.id = std::move(member_id), .instance_id = call.request.group_instance_id}, &call);
  if (!member_data_.contains(leader_) || group_.find_member(leader_)->played) leader_ = member.id;
  return member;
}

void ClassicProtocol::delay_first_generation(Millis delay, Millis time_left) {
  has_newcomer_ = false;
  initial_delay_ = group_.broker.clock.after(delay, [this, delay, time_left] {
    if (!has_newcomer_ || time_left <= Millis{}) return proceed();
    delay_first_generation(std::min(delay, time_left), time_left - delay);
  });
}

void ClassicProtocol::rejoin(Member& member, JoinCall& call) {
  const bool unchanged =
      same_protocols(member_data_.at(member.id).protocols, call.request.protocols);
  const GroupState state = group_.state();
  if (unchanged &&
      (state == GroupState::completing || (state == GroupState::stable && member.id != leader_))) {
    group_.heard_from(member, call.origin.connection);
    return call.reply(join_result(member));
  }
  park_join(member, call, group_.name_of(member) + " rejoined");
}

void ClassicProtocol::replace_static(Member& old, JoinCall& call) {
  answer_parked(old, ErrorCode::fenced_instance_id);
  const std::string former_leader = leader_;
  const bool led = old.id == leader_;
  Partitions assigned = old.assigned;
  // Kafka goes on describing the instance by its first client.
  const auto first_client = std::pair(old.client_id, old.host);
  set_protocols(member_data_.at(old.id), {});
  protocol::Bytes assignment = member_data_.extract(old.id).mapped().assignment;
  group_.broker.instances.note_takeover(old.client, call.origin.client);
  group_.erase_member(old, Reason::replaced);

  Member& member = add_member(call, id_for(group_, call));
  std::tie(member.client_id, member.host) = first_client;
  if (led) leader_ = member.id;
  member_data_.at(member.id).assignment = std::move(assignment);
  group_.set_assigned(member, std::move(assigned));
  describe(member, call.request);
  if (group_.state() != GroupState::stable || elect_protocol() != chosen_) {
    return park_join(member, call, group_.name_of(member) + " came back");
  }
  group_.heard_from(member, call.origin.connection);
  group_.record_assignment();
  store_group();
  auto result = join_result(member);
  // A leader must not assign again. Old versions are kept from it by naming another leader.
  result.skip_assignment = led && call.version() >= 9;
  if (!result.skip_assignment) {
    result.leader = former_leader;
    result.members.clear();
  }
  call.reply(std::move(result));
}

void ClassicProtocol::describe(Member& member, const protocol::JoinGroupRequest& request) {
  set_protocols(member_data_.at(member.id), request.protocols);
  const bool debug = group_.broker.options.debug.value_or(false);
  member.session_timeout = debug_session_timeout.meant(Millis{request.session_timeout_ms}, debug);
  member.rebalance_timeout =
      request.rebalance_timeout_ms < 0
          ? member.session_timeout
          : debug_poll_interval.meant(Millis{request.rebalance_timeout_ms}, debug);
  read_topics(member, request.protocols.front().metadata);
}

void ClassicProtocol::park_join(Member& member, JoinCall& call, const std::string& cause) {
  describe(member, call.request);
  answer_parked(member, ErrorCode::rebalance_in_progress);
  group_.heard_from(member, call.origin.connection);
  member.session.cancel();  // A parked member does not expire.
  member_data_.at(member.id).join = call.share();
  prepare_rebalance(cause);
  if (!phase_timer_.remaining() && !join_timed_out_) start_phase_timer();
  proceed();
}

void ClassicProtocol::complete_join() {
  ++group_.generation;
  phase_timer_.cancel();
  initial_delay_.cancel();
  if (member_data_.empty()) {
    chosen_.clear();
    leader_.clear();
    test_awaits_rebalance_ = false;
    read_generation_topics();
    store_group();
    return group_.move_to(GroupState::empty);
  }
  const auto has_joined = [](const auto& entry) { return entry.second.join != nullptr; };
  const auto first_joined = std::ranges::find_if(member_data_, has_joined);
  if (const auto leader = member_data_.find(leader_);
      leader == member_data_.end() || !has_joined(*leader)) {
    leader_ =
        first_joined == member_data_.end() ? member_data_.begin()->first : first_joined->first;
  }
  chosen_ = elect_protocol();
  group_.move_to(GroupState::completing);
  read_generation_topics();
  for (auto& [id, data] : member_data_) {
    Member& member = *group_.find_member(id);
    member.informed = member.played;
    if (!data.join) continue;
    std::exchange(data.join, nullptr)->reply(join_result(member));
    group_.heard_from(member, member.connection);
  }
  start_phase_timer();
  if (first_joined == member_data_.end()) assign_among_played();
}

std::string ClassicProtocol::elect_protocol() const {
  std::map<std::string, int> votes;
  for (const auto& [id, data] : member_data_) {
    for (const JoinProtocol& offered : data.protocols) {
      if (!all_support(offered.name)) continue;
      ++votes[offered.name];
      break;
    }
  }
  const auto winner =
      std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; });
  return winner == votes.end() ? "range" : winner->first;
}

protocol::JoinGroupResponse ClassicProtocol::join_result(const Member& member) const {
  protocol::JoinGroupResponse result{.generation_id = group_.generation,
                                     .protocol_type = protocol_type_,
                                     .protocol_name = chosen_,
                                     .leader = leader_,
                                     .member_id = member.id};
  if (member.id != leader_) return result;
  for (const auto& [id, other] : group_.members()) {
    result.members.push_back({id, other.instance_id, metadata_of(other)});
  }
  return result;
}

}  // namespace mini_broker
