// The members of a Group: their names, arrivals, departures and sessions.
#include <algorithm>
#include <charconv>

#include <mini_broker/actions.hpp>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/group.hpp"

namespace mini_broker {
namespace {

// The clients of a lone instance keep their own names.
const Member* sole_member_of_instance(const Group& group, const std::string& instance) {
  const std::vector<ServiceTraits> services = group.broker.instances.services();
  const Member* found = nullptr;
  for (const auto& entry : group.members()) {
    const Member& member = entry.second;
    const auto is_its = [&](const ServiceTraits& service) {
      const bool has_own_address = group.broker.nodes.has_ports(member.client);
      return !instance.empty() && service.instance_of(member.client, has_own_address) == instance;
    };
    if (member.played || std::ranges::none_of(services, is_its)) continue;
    if (found != nullptr) return nullptr;
    found = &member;
  }
  return found;
}

}  // namespace

Member* Group::find_member(const std::string& member_id) {
  const auto found = members_.find(member_id);
  return found == members_.end() ? nullptr : &found->second;
}

const Member* Group::find_member(const std::string& member_id) const {
  const auto found = members_.find(member_id);
  return found == members_.end() ? nullptr : &found->second;
}

Member* Group::find_instance(const std::string& instance_id) const {
  const auto found = by_instance_.find(instance_id);
  return found == by_instance_.end() ? nullptr : found->second;
}

const Member* Group::sole_member_of(const std::string& client) const {
  const auto found = by_client_.find(client);
  return found == by_client_.end() || found->second.size() > 1 ? nullptr
                                                               : found->second.begin()->second;
}

const Member* Group::member_on(const std::string& client, ConnectionId connection) const {
  const auto sharing = by_client_.find(client);
  if (sharing == by_client_.end()) return nullptr;
  for (const auto& [ordinal, member] : sharing->second) {
    if (!member->played && !member->superseded && member->connection == connection) return member;
  }
  return nullptr;
}

std::string Group::name_of(const Member& member) const {
  if (sole_member_of(member.client) != nullptr) return member.client;
  return fmt::format("{}#{}", member.client, member.ordinal);
}

const Member* Group::member_named(const std::string& name) const {
  if (has_client(name)) return sole_member_of(name);
  const std::size_t mark = name.rfind('#');
  if (mark == std::string::npos) return sole_member_of_instance(*this, name);
  const auto sharing = by_client_.find(name.substr(0, mark));
  int ordinal = 0;
  const char* end = name.data() + name.size();
  if (sharing == by_client_.end() ||
      std::from_chars(name.data() + mark + 1, end, ordinal).ptr != end) {
    return nullptr;
  }
  const auto found = sharing->second.find(ordinal);
  return found == sharing->second.end() ? nullptr : found->second;
}

Member& Group::require_member(const std::string& name) {
  if (const Member* member = member_named(name)) return members_.at(member->id);
  refuse(
      "{} \"{}\" in group {}; its members are {}",
      has_client(name) ? "the name is ambiguous: several members are called" : "there is no member",
      name, id, keys_of(assignment()));
}

void Group::name_in(Event& event, const Member& member) const {
  event.member = name_of(member);
  event.member_ordinal = member.ordinal;
}

void Group::name_former_member(Event& event) const {
  const auto former = former_ordinals_.find(event.connection);
  if (former == former_ordinals_.end() || (former->second == 1 && !has_client(event.client)))
    return;
  const auto sharing = by_client_.find(event.client);
  // It has joined again.
  if (sharing != by_client_.end() && sharing->second.size() == 1 &&
      sharing->second.contains(former->second))
    return;
  event.member = fmt::format("{}#{}", event.client, former->second);
  event.member_ordinal = former->second;
}

Event Group::member_event(EventKind kind, const Member& member, Reason reason) const {
  Event event{.kind = kind,
              .group = id,
              .client = member.client,
              .reason = reason,
              .connection = member.connection,
              .extra = std::make_shared<EventExtra>(EventExtra{.member_id = member.id})};
  name_in(event, member);
  return event;
}

void Group::describe_member(const std::string& member_id, Moment& moment) const {
  moment.generation = generation;
  if (const Member* member = find_member(member_id)) {
    name_in(moment, *member);
  } else if (moment.point == PointKind::member_joining) {
    moment.member_ordinal = ordinal_for(moment.client, 0);
    moment.member = has_client(moment.client)
                        ? fmt::format("{}#{}", moment.client, moment.member_ordinal)
                        : moment.client;
  }
}

int Group::ordinal_for(const std::string& client, ConnectionId connection) const {
  const auto sharing = by_client_.find(client);
  const auto former = former_ordinals_.find(connection);
  const bool alone = sharing == by_client_.end();
  if (former != former_ordinals_.end() && (alone || !sharing->second.contains(former->second))) {
    return former->second;
  }
  return alone ? 1 : sharing->second.rbegin()->first + 1;
}

std::string Group::new_member_id(const std::string& client) {
  return broker.ids.member_id(client, broker.groups.count_join(client));
}

Member& Group::add_member(Member member, const Call* call) {
  exists = true;
  if (members_.empty()) recent_topics_.clear();
  if (call != nullptr) {
    has_had_client = true;
    member.client = call->origin.client;
    member.client_id = call->header.client_id;
    member.host = call->origin.host;
    member.connection = call->origin.connection;
  }
  member.ordinal = ordinal_for(member.client, member.connection);
  auto& sharing = by_client_[member.client];
  for (const auto& [ordinal, other] : sharing) {
    if (!other->played && other->connection == member.connection) other->superseded = true;
  }
  Member& added = members_.emplace(member.id, std::move(member)).first->second;
  sharing[added.ordinal] = &added;
  if (added.instance_id) by_instance_[*added.instance_id] = &added;
  if (added.played) played_[added.id] = &added;
  set_topics(added, std::exchange(added.topics, {}));
  broker.journal.add(
      member_event(EventKind::member_joined, added, added.played ? Reason::played : Reason::none));
  return added;
}

void Group::erase_member(Member& member, Reason reason) {
  ++disturbances_;
  Moment moment = broker.rules.record(PointKind::member_left,
                                      member_event(EventKind::member_left, member, reason));
  if (former_ordinals_.size() > 2 * ordinals_after_sweep_) {
    std::erase_if(former_ordinals_,
                  [&](const auto& entry) { return !broker.connections.is_open(entry.first); });
    ordinals_after_sweep_ = former_ordinals_.size();
  }
  if (!member.played) former_ordinals_[member.connection] = member.ordinal;

  set_assigned(member, {});
  set_topics(member, {});
  played_.erase(member.id);
  if (member.instance_id) by_instance_.erase(*member.instance_id);
  const auto sharing = by_client_.find(member.client);
  sharing->second.erase(member.ordinal);
  if (sharing->second.empty()) by_client_.erase(sharing);
  members_.erase(members_.find(member.id));

  broker.rules.raise(std::move(moment), hold_rebalance());
  changed.notify(broker.steps, Wake::hurry);
}

std::vector<std::string> Group::end_sessions(const std::function<bool(const Member&)>& is_gone) {
  std::vector<std::string> gone;
  for (const auto& [member_id, member] : members_) {
    if (!member.played && is_gone(member)) gone.push_back(member_id);
  }
  for (std::string& name : gone) {
    Member& member = *find_member(name);
    name = name_of(member);
    protocol->remove(member, Reason::session_timeout);
  }
  return gone;
}

void Group::heard_from(Member& member, ConnectionId connection) {
  if (member.played) return;
  member.connection = connection;
  member.superseded = false;
  start_session(member);
}

void Group::start_session(Member& member) {
  if (member.played || suspended_) return;
  // A live member would go on sending heartbeats for as long as an `advance` lasts.
  const Micros now = broker.clock.now();
  const Micros from = is_live(member) ? std::max(now, broker.advancing_to) : now;
  member.session = broker.clock.at(from + member.session_timeout, [this, &member] {
    protocol->remove(member, Reason::session_timeout);
  });
}

bool Group::is_live(const Member& member) const {
  return member.played || (!member.superseded && broker.connections.is_open(member.connection) &&
                           !broker.clients.is_unheard(member.client));
}

Blocker Group::waiting_for(const Member& member, std::string_view step,
                           std::optional<Millis> rebalance_timeout) const {
  Blocker blocker{fmt::format("group {} waits for {} to {}", id, name_of(member), step)};
  const auto session = member.session.remaining();
  if (session && !is_live(member) && (!rebalance_timeout || *session <= *rebalance_timeout)) {
    blocker.message += fmt::format(
        "; it is gone, and only its session timeout ends that: advance({}ms)", session->count());
    blocker.remedy = mini_broker::advance(*session);
  } else if (rebalance_timeout) {
    blocker.message +=
        fmt::format("; the rebalance timeout ends that: advance({}ms)", rebalance_timeout->count());
    blocker.remedy = mini_broker::advance(*rebalance_timeout);
  }
  return blocker;
}

void Group::extend_live_sessions() {
  for (auto& [member_id, member] : members_) {
    if (member.session.remaining() && is_live(member)) start_session(member);
  }
}

void Group::remove_played_members(const std::string& why) {
  broker.fail({fmt::format("add_member cannot play {} in group {}: {}",
                           played_.begin()->second->client, id, why)});
  expected_members = 0;
  while (!played_.empty()) protocol->remove(*played_.begin()->second, Reason::left);
}

}  // namespace mini_broker
