#include "mini_broker/core/faults/actions/action_table.hpp"

#include <algorithm>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/actions/action_functions.hpp"
#include "mini_broker/model/vocabulary.hpp"

namespace mini_broker {
namespace {

const ActionEntry& checked_entry(const Action& action) {
  check_fields(TermKind::action, action);
  return action_table[index_of_word(TermKind::action, action.name)];
}

// The value that the point gives to a field that the action leaves out.
std::optional<Value> inherited(std::string_view field, const Action& action, const Firing& firing) {
  const Moment& moment = firing.moment;
  if (field == "group" && !firing.filter.group.empty()) return firing.filter.group;
  if (field == "group" && moment.groups.size() == 1) return moment.groups.front();
  if (field == "client" && !moment.client.empty()) return moment.client;
  if (field == "node" && moment.node > 0) return std::int64_t{moment.node};
  if (field == "transactional_id" && !moment.transactional_id.empty())
    return moment.transactional_id;
  const std::string own_topic = Arguments(action).text("topic");
  for (const Target& target : moment.targets) {
    if (!firing.filter.covers(target) ||
        (!own_topic.empty() && own_topic != target.partition.topic))
      continue;
    if (field == "topic") return target.partition.topic;
    if (field == "partition" && target.partition.partition >= 0)
      return std::int64_t{target.partition.partition};
  }
  return std::nullopt;
}

}  // namespace

void check_nodes_of(Broker& broker, const Action& action) {
  const Arguments given(action);
  for (const std::string_view field : {"node", "to"}) {
    if (const auto node = given.small(field)) broker.nodes.require(*node);
  }
  if (const auto* replicas = given.find<std::vector<int>>("replicas")) {
    refuse_if(broker.topics.check_replicas(*replicas));
  }
}

void check_action_at(const Action& action, PointKind point) {
  const ActionEntry& entry = checked_entry(action);
  if (action.name == "fail_registry_call" && point != PointKind::registry_call)
    refuse("fail_registry_call has nothing to act on at {}; it works at registry_call",
           name_of(point));
  if (action.name == "fail" && point == PointKind::registry_call)
    refuse("fail gives Kafka's errors; at registry_call, use fail_registry_call");
  if (action.name == "corrupt" && point != PointKind::about_to_deliver)
    refuse("corrupt has nothing to act on at {}; it works at about_to_deliver", name_of(point));
  const bool names_no_client = action.name == "disconnect" && !action.fields.contains("client");
  const Available needs = names_no_client ? Available::connection : entry.needs;
  if (traits_of(point).available < needs) {
    std::vector<std::string_view> fitting;
    for (const PointTraits& other : point_traits) {
      if (other.available >= needs) fitting.push_back(other.name);
    }
    refuse("{} has nothing to act on at {}; it works at {}", action.name, name_of(point),
           list_of(fitting));
  }
  const auto& filters = word_named(TermKind::point, name_of(point)).optional;
  for (const std::string_view field : word_named(TermKind::action, action.name).required) {
    const bool inheritable =
        field_named(field).from_point && std::ranges::count(filters, field) != 0;
    if (!inheritable && !action.fields.contains(field))
      refuse("{} at {} needs \"{}\"", action.name, name_of(point), field);
  }
}

void perform_action(Broker& broker, const Action& action, const Firing* firing) {
  const ActionEntry& entry = checked_entry(action);
  check_nodes_of(broker, action);
  if (firing == nullptr && entry.needs != Available::nothing) {
    refuse("{} works only in a rule, on what is at the rule's point", action.name);
  }
  // Copied only if something is missing, since it may hold a great many records.
  std::optional<Action> completed;
  for (const std::string_view field : word_named(TermKind::action, action.name).required) {
    if (firing == nullptr || action.fields.contains(field)) continue;
    if (auto value = inherited(field, action, *firing)) {
      if (!completed) completed = action;
      completed->fields.emplace(field, std::move(*value));
    }
  }
  const Action& whole = completed ? *completed : action;
  check_complete(TermKind::action, whole);
  const auto apply = [&] { entry.apply(broker, {Arguments(whole), firing}); };
  if (entry.has_own_events) {
    apply();
  } else {
    broker.journal.add_before({.kind = EventKind::action,
                               .extra = std::make_shared<EventExtra>(EventExtra{.term = whole})},
                              apply);
  }
  broker.steps.run_all();
}

}  // namespace mini_broker
