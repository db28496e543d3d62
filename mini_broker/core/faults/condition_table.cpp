#include "mini_broker/core/faults/condition_table.hpp"

#include <algorithm>
#include <set>

#include "mini_broker/base/text.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/condition_functions.hpp"
#include "protocol/big_endian.hpp"

namespace mini_broker {
namespace {

std::string no_group(const Arguments& given) {
  return fmt::format("group {} does not exist", given.text("group"));
}

// Stable, and known to be so by every member that can hear.
Unmet is_stable(Broker& broker, const Arguments& given) {
  if (Unmet unmet = is_not_rebalancing(broker, given)) return unmet;
  const Group& group = broker.groups.require(given.text("group"));
  if (group.members().empty()) return fmt::format("group {} has no members", group.id);
  for (const auto& [id, member] : group.members()) {
    if (!member.informed && group.is_live(member)) {
      return fmt::format("{} has not asked for its assignment", group.name_of(member));
    }
  }
  return std::nullopt;
}

Unmet is_committed(Broker& broker, const Arguments& given) {
  const Group* group = broker.groups.find(given.text("group"));
  if (group == nullptr) return no_group(given);
  return why_uncommitted(*group, given.partition(), *given.number("record"));
}

}  // namespace

Unmet is_not_rebalancing(Broker& broker, const Arguments& given) {
  const Group* group = broker.groups.find(given.text("group"));
  if (group == nullptr) return no_group(given);
  if (!group->is_rebalancing()) return std::nullopt;
  return fmt::format("group {} is in {}", group->id, name_of(group->state()));
}

Unmet has_member_count(Broker& broker, const Arguments& given) {
  const int wanted = *given.small("count");
  if (Unmet unmet = wanted == 0 ? is_not_rebalancing(broker, given) : is_stable(broker, given))
    return unmet;
  const Group& group = broker.groups.require(given.text("group"));
  if (std::ssize(group.members()) == wanted) return std::nullopt;
  return fmt::format("the members of group {} are {}", group.id, keys_of(group.assignment()));
}

Unmet is_assigned(Broker& broker, const Arguments& given) {
  if (Unmet unmet = is_stable(broker, given)) return unmet;
  const Group& group = broker.groups.require(given.text("group"));
  const auto& wanted = given.get<Assignment>("members");
  if (group.names_present_members(wanted) && std::ranges::all_of(wanted, [&](const auto& entry) {
        return group.member_named(entry.first)->assigned == normalised(entry.second);
      })) {
    return std::nullopt;
  }
  return fmt::format("group {} has {}", group.id, describe(group.assignment()));
}

Unmet is_fetching(Broker& broker, const Arguments& given) {
  if (Unmet unmet = is_stable(broker, given)) return unmet;
  const Group& group = broker.groups.require(given.text("group"));
  bool any = false;
  for (const auto& [id, member] : group.members()) {
    if (member.played) continue;
    for (const auto& [topic, numbers] : member.assigned) {
      for (const int number : numbers) {
        Partition* partition = broker.topics.find(TopicPartition{topic, number});
        const Reader* reader =
            partition == nullptr ? nullptr : find_reader(*partition, member.client);
        if (reader == nullptr || !reader->fetching) {
          return fmt::format("{} has not fetched {}/{} since it was assigned",
                             group.name_of(member), topic, number);
        }
        any = true;
      }
    }
  }
  if (any) return std::nullopt;
  return fmt::format("no client in group {} is assigned anything", group.id);
}

Unmet is_drained(Broker& broker, const Arguments& given) {
  return DrainSearch().go_on(broker, given);
}

Unmet has_stable_assignment(Broker& broker, const Arguments& given) {
  const TopicState* topic = broker.topics.find(given.text("topic"));
  if (topic == nullptr) return fmt::format("topic {} does not exist", given.text("topic"));
  for (const auto& partition : topic->partitions) {
    if (const auto& moving = partition->reassignment) {
      return fmt::format("{} is being reassigned to {}, at stage {}", partition->id, moving->target,
                         to_string(moving->stage));
    }
    if (partition->leader == no_leader) return fmt::format("{} has no leader", partition->id);
    if (!std::ranges::all_of(partition->replicas, &Replica::in_sync)) {
      return fmt::format("{} has replicas {}, but only {} in sync", partition->id,
                         partition->replica_nodes(), partition->in_sync_nodes());
    }
  }
  return std::nullopt;
}

Unmet has_enough_records(Broker& broker, const Arguments& given) {
  return RecordSearch().go_on(broker, given);
}

Unmet is_held(Broker& broker, const Arguments& given) {
  const std::size_t held = broker.gates.held_by(given.text("gate"));
  if (std::cmp_greater_equal(held, given.small("count").value_or(1))) return std::nullopt;
  return fmt::format("gate \"{}\" holds {}", given.text("gate"),
                     held == 0 ? "nothing" : std::to_string(held));
}

Unmet is_queued(Broker& broker, const Arguments& given) {
  const std::string gate = given.text("gate");
  const std::string api = given.text("api");
  const auto held = broker.gates.connections_held_by(gate);
  if (held.empty()) return fmt::format("gate \"{}\" holds nothing", gate);
  std::vector<std::string_view> behind;
  for (const ConnectionId id : std::set(held.begin(), held.end())) {
    const Connection* connection = broker.connections.find(id);
    if (connection == nullptr) continue;
    for (const protocol::Bytes& frame : connection->waiting) {
      if (frame.size() < sizeof(std::int16_t)) continue;
      const auto key = protocol::load_big_endian<std::int16_t>(frame.data());
      behind.push_back(name_of(static_cast<protocol::ApiKey>(key)));
    }
  }
  const auto found = api.empty() ? std::ssize(behind) : std::ranges::count(behind, api);
  if (found >= given.small("count").value_or(1)) return std::nullopt;
  return fmt::format("the requests behind gate \"{}\" are {}", gate, list_of(behind, 20));
}

Unmet has_fired(Broker& broker, const Arguments& given) {
  const DeclaredRule& rule = broker.rules.require(*given.small("rule"));
  if (rule.fired >= given.small("count").value_or(1)) return std::nullopt;
  return fmt::format("rule {} at {} has fired {} times", rule.id, to_string(rule.spec.when),
                     rule.fired);
}

namespace {

bool has_exactly(const Term& term, std::initializer_list<std::string_view> fields) {
  return term.fields.size() == fields.size() &&
         std::ranges::all_of(fields,
                             [&](std::string_view field) { return term.fields.contains(field); });
}

}  // namespace

Watch::Watch(Condition condition) : condition_(std::move(condition)) {
  check_fields(TermKind::condition, condition_);
  check_complete(TermKind::condition, condition_);
  const std::size_t index = index_of_word(TermKind::condition, condition_.name);
  if (index < std::size(condition_functions)) function_ = condition_functions[index];
}

Unmet Watch::check(Broker& broker) {
  const Arguments given(condition_);
  // A wait is checked after every input, so it reads the whole topic only to confirm a find.
  if (function_ == has_enough_records) {
    if (Unmet unmet = records_.go_on(broker, given)) return unmet;
    records_ = {};
  }
  if (function_ == is_drained) return drain_.go_on(broker, given);
  if (function_ != nullptr) return function_(broker, given);
  // These two can stop being true, and a test that waits for them means now.
  if (condition_.name == "committed" &&
      has_exactly(condition_, {"group", "topic", "partition", "record"})) {
    return is_committed(broker, given);
  }
  if (condition_.name == "group_stable" && has_exactly(condition_, {"group"}))
    return is_stable(broker, given);
  return search_history(broker);
}

Unmet Watch::search_history(Broker& broker) {
  const Filter filter(condition_);
  const PointKind point = point_named(condition_.name);
  // A record is one of the present topic, and not of a deleted one that had its name.
  const TopicState* topic = filter.record ? broker.topics.find(filter.topic) : nullptr;
  const Journal& journal = broker.journal;
  missed_events_ = missed_events_ || journal.dropped() > searched_through_;
  const bool happened = journal.any_after(searched_through_, [&](const Event& event) {
    if (name_of(event.kind) != condition_.name) return false;
    if (topic != nullptr && event.topic_id != TopicId{} && event.topic_id != topic->id.bytes)
      return false;
    saw_ambiguous_ = saw_ambiguous_ || (event.ambiguous && event.group.empty());
    return filter.differences({point, event}) == 0;
  });
  if (happened) return std::nullopt;
  searched_through_ = journal.last_sequence();
  if (missed_events_)
    return "cannot tell, because the history has dropped events; raise max_events";
  return saw_ambiguous_
             ? "it has not happened, as far as can be told: several clients share a client.id"
             : "it has not happened";
}

}  // namespace mini_broker
