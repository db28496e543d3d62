// What a classic group does outside JoinGroup and SyncGroup: checks, departures and timeouts.
#include "mini_broker/core/groups/classic_protocol.hpp"

#include <algorithm>

#include <mini_broker/actions.hpp>

#include "mini_broker/base/find_round.hpp"
#include "mini_broker/core/broker.hpp"

namespace mini_broker {

ClassicProtocol::ClassicProtocol(Group& group, const ProtocolsById& protocols,
                                 const Assignment& targets)
    : group_(group), protocol_type_("consumer") {
  for (const auto& [id, offered] : protocols) set_protocols(member_data_[id], offered);
  chosen_ = elect_protocol();
  for (auto& [id, data] : member_data_) {
    if (leader_.empty() && !data.protocols.empty()) leader_ = id;
    const auto subscription = protocol::read_subscription(offered_metadata(data, chosen_));
    data.assignment = protocol::write_assignment(
        {.version = subscription.value_or(protocol::Subscription{}).version,
         .partitions = targets.at(id)});
  }
  read_generation_topics();
  store_group();
}

ClassicProtocol::ProtocolsById ClassicProtocol::hand_over() {
  ProtocolsById protocols;
  for (const auto& [id, data] : member_data_) {
    answer_parked(*group_.find_member(id), ErrorCode::rebalance_in_progress);
    protocols[id] = data.protocols;
  }
  return protocols;
}

ClassicProtocol* ClassicProtocol::of(Group* group) {
  return group == nullptr ? nullptr : dynamic_cast<ClassicProtocol*>(group->protocol.get());
}

ErrorCode ClassicProtocol::check_member(const Identity& identity) const {
  if (identity.instance_id) {
    const Member* holder = group_.find_instance(*identity.instance_id);
    if (holder == nullptr) return ErrorCode::unknown_member_id;
    if (holder->id != identity.member_id) return ErrorCode::fenced_instance_id;
  }
  return member_data_.contains(identity.member_id) ? ErrorCode::none : ErrorCode::unknown_member_id;
}

ErrorCode ClassicProtocol::check_generation(const Identity& identity) const {
  if (const ErrorCode error = check_member(identity); error != ErrorCode::none) return error;
  return identity.generation == group_.generation ? ErrorCode::none : ErrorCode::illegal_generation;
}

ErrorCode ClassicProtocol::check_heartbeat(const Identity& identity) const {
  if (const ErrorCode error = check_generation(identity); error != ErrorCode::none) return error;
  return group_.state() == GroupState::preparing ? ErrorCode::rebalance_in_progress
                                                 : ErrorCode::none;
}

ErrorCode ClassicProtocol::check_commit(const Identity& identity, int /*version*/,
                                        bool transactional) const {
  if (identity.generation < 0 && group_.state() == GroupState::empty) return ErrorCode::none;
  if (identity.generation < 0 && identity.member_id.empty() && !identity.instance_id) {
    return transactional ? ErrorCode::none : ErrorCode::unknown_member_id;
  }
  if (const ErrorCode error = check_generation(identity); error != ErrorCode::none) return error;
  return !transactional && group_.state() == GroupState::completing
             ? ErrorCode::rebalance_in_progress
             : ErrorCode::none;
}

ErrorCode ClassicProtocol::leave(const Identity& identity) {
  if (identity.member_id.empty() && identity.instance_id) {
    Member* holder = group_.find_instance(*identity.instance_id);
    if (holder == nullptr) return ErrorCode::unknown_member_id;
    remove(*holder, Reason::removed_by_admin);
    return ErrorCode::none;
  }
  if (pending_.erase(identity.member_id) != 0) {
    if (group_.state() != GroupState::empty)
      prepare_rebalance("a member left before it had joined");
    proceed();
    return ErrorCode::none;
  }
  if (const ErrorCode error = check_member(identity); error != ErrorCode::none) return error;
  remove(*group_.find_member(identity.member_id), Reason::left);
  return ErrorCode::none;
}

void ClassicProtocol::rebalance(const std::string& cause) {
  test_awaits_rebalance_ = true;
  prepare_rebalance(cause);
}

void ClassicProtocol::prepare_rebalance(const std::string& cause) {
  if (group_.state() == GroupState::preparing) return;
  for (auto& [id, data] : member_data_) {
    if (group_.state() == GroupState::completing) data.assignment = {};
    if (data.sync) answer_parked(*group_.find_member(id), ErrorCode::rebalance_in_progress);
  }
  join_timed_out_ = false;
  group_.move_to(GroupState::preparing, cause);
  start_phase_timer();
}

void ClassicProtocol::reassign(const std::string& cause) {
  test_awaits_rebalance_ = true;
  // An assignment that is still to be made will take the change into account.
  if (group_.state() != GroupState::completing) prepare_rebalance(cause);
}

void ClassicProtocol::remove(Member& member, Reason reason) {
  const std::string name = group_.name_of(member);
  answer_parked(member, ErrorCode::unknown_member_id);
  set_protocols(member_data_.at(member.id), {});
  member_data_.erase(member.id);
  const bool led = member.id == leader_;
  if (member.played) test_awaits_rebalance_ = true;
  group_.erase_member(member, reason);
  if (led) {
    const auto successor = std::ranges::find_if(
        group_.members(), [](const auto& entry) { return !entry.second.played; });
    leader_ = successor == group_.members().end() ? "" : successor->first;
  }
  prepare_rebalance(departure(name, reason));
}

void ClassicProtocol::played_member_added(Member& member) {
  if (group_.state() == GroupState::empty) store_group();
  if (member_data_.empty()) protocol_type_ = "consumer";
  member_data_.try_emplace(member.id);
  rebalance(group_.name_of(member) + " joined");
  proceed();
}

void ClassicProtocol::answer_parked(Member& member, ErrorCode error) {
  MemberData& data = member_data_.at(member.id);
  if (!data.join && !data.sync) return;
  if (const auto call = std::exchange(data.join, nullptr)) {
    call->reply({.error_code = error,
                 .protocol_name = std::nullopt,
                 .member_id = error == ErrorCode::unknown_member_id ? "" : member.id});
  }
  if (const auto call = std::exchange(data.sync, nullptr)) call->reply(error);
  group_.heard_from(member, member.connection);
}

void ClassicProtocol::start_phase_timer() {
  Millis longest{};
  for (const auto& [id, member] : group_.members()) {
    longest = std::max(longest, member.rebalance_timeout);
  }
  phase_timer_.cancel();
  if (!group_.has_real_members() || group_.is_suspended()) return;
  phase_timer_ =
      group_.broker.clock.after(std::max(longest, Millis{1}), [this] { time_out_phase(); });
}

bool ClassicProtocol::is_awaited(const std::string& member_id, const MemberData& data) const {
  const bool joining = group_.state() == GroupState::preparing;
  if (joining ? data.join != nullptr : data.sync != nullptr) return false;
  const Member& member = *group_.find_member(member_id);
  return !member.played && (joining || !member.informed);
}

std::vector<Member*> ClassicProtocol::awaited_members() const {
  std::vector<Member*> awaited;
  for (const auto& [id, data] : member_data_) {
    if (is_awaited(id, data)) awaited.push_back(group_.find_member(id));
  }
  return awaited;
}

bool ClassicProtocol::awaits_pending_member() const {
  // Kafka completes the first generation of an empty group after its initial delay.
  if (chosen_.empty()) return false;
  // A client that has hung up is not about to use its id.
  return std::ranges::any_of(pending_, [&](const auto& entry) {
    return group_.broker.connections.is_open(entry.second.connection);
  });
}

void ClassicProtocol::time_out_phase() {
  const bool joining = group_.state() == GroupState::preparing;
  for (Member* member : awaited_members()) {
    // A static member outlives the rebalance timeout, though not its session.
    if (joining && member->instance_id) continue;
    remove(*member, joining ? Reason::rejoin_timeout : Reason::sync_timeout);
  }
  if (!joining) return;
  join_timed_out_ = true;
  group_.expected_members = 0;
  proceed();
}

void ClassicProtocol::proceed() {
  if (group_.state() != GroupState::preparing || group_.is_held() || group_.is_suspended()) return;
  if (initial_delay_.remaining() && !member_data_.empty()) return;
  const bool any_absent = find_round(member_data_, last_awaited_, [this](const auto& entry) {
    return is_awaited(entry.first, entry.second);
  });
  // A rebalance that began without members has no timeout, so it cannot wait for pending ones.
  const bool has_time = !member_data_.empty() || phase_timer_.remaining();
  if (!join_timed_out_ && (any_absent || (awaits_pending_member() && has_time))) return;
  // After the timeout, at least one member must have rejoined, to lead.
  const bool has_leader = std::ranges::any_of(
      member_data_, [](const auto& entry) { return entry.second.join != nullptr; });
  if (any_absent && !has_leader) return;
  // Only now is it certain which assignor will see the played members.
  const Refusal unplayable = check_played_member();
  if (unplayable) group_.has_had_custom_assignor = true;
  if (unplayable && !group_.played_members().empty()) {
    return group_.remove_played_members(unplayable.reason);
  }
  complete_join();
}

std::optional<std::int64_t> ClassicProtocol::retained_since(std::int64_t committed_at_ms) const {
  // A group without a type has only ever stored offsets.
  if (protocol_type_.empty()) return committed_at_ms;
  if (group_.state() == GroupState::empty) return group_.empty_since_ms;
  if (group_.state() == GroupState::stable && generation_topics_) return committed_at_ms;
  return std::nullopt;
}

Blockers ClassicProtocol::blockers() const {
  if (!group_.is_rebalancing()) return {};
  if (const auto delay = initial_delay_.remaining()) {
    return {{fmt::format("group {} waits for more members; group.initial.rebalance.delay.ms ends "
                         "that: advance({}ms)",
                         group_.id, delay->count()),
             mini_broker::advance(*delay)}};
  }
  Blockers found;
  const char* step = group_.state() == GroupState::preparing ? "rejoin" : "sync";
  for (const Member* member : awaited_members())
    found.push_back(group_.waiting_for(*member, step, phase_timer_.remaining()));
  if (group_.state() == GroupState::preparing && awaits_pending_member()) {
    found.push_back(
        {fmt::format("group {} waits for a new member to come back with its id", group_.id)});
  }
  return found;
}

}  // namespace mini_broker
