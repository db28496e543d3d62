#include <algorithm>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/actions/action_functions.hpp"

namespace mini_broker {
namespace {

Group& group_of(Broker& broker, const Arguments& given) {
  return broker.groups.require(given.text("group"));
}

// The member that is named, else the one at the point, else the only one there can be.
Member& member_meant(Group& group, const ActionArguments& given) {
  if (given.has("member")) return group.require_member(given.text("member"));
  if (given.firing != nullptr) {
    const Moment& moment = given.firing->moment;
    if (!moment.member.empty() && std::ranges::count(moment.groups, group.id) != 0) {
      // In a transaction, the client is a producer that commits on the member's behalf.
      const bool own_request = moment.transactional_id.empty();
      return group.require_member(
          own_request ? fmt::format("{}#{}", moment.client, moment.member_ordinal) : moment.member);
    }
    for (const Target& target : moment.targets) {
      const Member* owner =
          given.firing->filter.covers(target) ? group.owner_of(target.partition) : nullptr;
      if (owner != nullptr) return *group.find_member(owner->id);
    }
  }
  // A member that also writes has one name for both, if it has an address of its own.
  if (given.firing != nullptr && group.sole_member_of(given.firing->moment.client) != nullptr)
    return group.require_member(given.firing->moment.client);
  if (group.members().size() != 1) {
    refuse("\"member\" is needed; the members of group {} are {}", group.id,
           keys_of(group.assignment()));
  }
  return *group.find_member(group.members().begin()->first);
}

}  // namespace

void do_rebalance(Broker& broker, const ActionArguments& given) {
  Group& group = group_of(broker, given);
  if (group.members().empty()) refuse("group {} has no members to rebalance", group.id);
  group.protocol->rebalance(given.firing == nullptr ? "the test asked for it"
                                                    : "a rule asked for it");
}

void do_evict_member(Broker& broker, const ActionArguments& given) {
  Group& group = group_of(broker, given);
  group.protocol->remove(member_meant(group, given), Reason::evicted);
}

void do_add_member(Broker& broker, const ActionArguments& given) {
  Group& group = broker.groups.prepare(given.text("group"));
  const std::string name = given.text("member");
  const auto* topics = given.find<std::vector<std::string>>("topics");
  if (group.has_client(name)) refuse("group {} has a member called \"{}\" already", group.id, name);
  if (const Refusal refusal = group.protocol->check_played_member()) {
    refuse("add_member cannot play {} in group {}: {}", name, group.id, refusal.reason);
  }
  Member member{.id = group.new_member_id(name),
                .client = name,
                .client_id = name,
                .host = broker.nodes.host({}),
                .played = true,
                .follows_subscriptions = topics == nullptr || topics->empty()};
  if (topics != nullptr) {
    const std::set<std::string> unique(topics->begin(), topics->end());
    for (const std::string& topic : unique)
      member.topics.push_back(broker.topics.require(topic).name);
  }
  group.protocol->played_member_added(group.add_member(std::move(member), nullptr));
}

void do_remove_member(Broker& broker, const ActionArguments& given) {
  Group& group = group_of(broker, given);
  Member& member = group.require_member(given.text("member"));
  if (!member.played) refuse("{} is a real client, so use evict_member", given.text("member"));
  group.protocol->remove(member, Reason::left);
}

void do_expect_members(Broker& broker, const ActionArguments& given) {
  Group& group = broker.groups.prepare(given.text("group"));
  group.expected_members = static_cast<std::size_t>(*given.small("count"));
  group.protocol->proceed();
}

void do_assign(Broker& broker, const ActionArguments& given) {
  const auto& members = given.get<Assignment>("members");
  if (members.empty()) refuse("assign: \"members\" is empty");
  for (const auto& [name, partitions] : members) {
    for (const auto& [topic, numbers] : partitions) {
      broker.topics.require(topic);
      for (const int number : numbers) broker.topics.require(TopicPartition{topic, number});
    }
  }
  Group& group = broker.groups.prepare(given.text("group"));
  for (const auto& [name, partitions] : members) {
    if (group.has_client(name)) static_cast<void>(group.require_member(name));
  }
  refuse_if(group.protocol->check_dictation());
  const bool present = group.names_present_members(members);
  if (present) refuse_if(group.check_subscribed(members));
  group.dictate(members);
  if (present) group.protocol->reassign("an assignment was dictated");
}

void do_move_coordinator(Broker& broker, const ActionArguments& given) {
  const std::string id = given.text("group");
  const int node = next_coordinator(broker, broker.groups.coordinator_of(id), given.small("to"));
  Pause loading = broker.groups.move_coordinator(broker.groups.prepare(id), node);
  if (given.has("gate")) {
    broker.gates.hold(given.text("gate"), std::move(loading),
                      fmt::format("the loading of group {}", id));
  }
}

void do_lose_commits(Broker& broker, const ActionArguments& given) {
  Group& group = group_of(broker, given);
  const auto record = given.number("record");
  if (record.has_value() != given.has("topic") || record.has_value() != given.has("partition") ||
      (record && given.has("count"))) {
    refuse(
        "lose_commits takes either \"count\", or all of \"topic\", \"partition\" and \"record\"");
  }
  const auto count = record ? group.offsets.requests_since_covering(given.partition(), *record)
                            : given.small("count").value_or(1);
  if (!count)
    refuse("no commit of group {} covers record {} of {}", group.id, *record, given.partition());
  group.offsets.lose_requests(*count);
}

void do_configure_group(Broker& broker, const ActionArguments& given) {
  const std::string id = given.text("group");
  Settings settings = given.get<Settings>("config");
  const Settings& former = broker.config.altered_group(id);
  settings.insert(former.begin(), former.end());
  refuse_if(broker.config.check_group_settings(settings));
  broker.config.alter_group(id, std::move(settings));
  if (broker.storage != nullptr) broker.storage->group_settings_changed(id);
}

void do_expire_offsets(Broker& broker, const ActionArguments& given) {
  group_of(broker, given)
      .offsets.remove_if([](const auto&, const auto&) { return true; },
                         {.reason = Reason::expired});
}

}  // namespace mini_broker
