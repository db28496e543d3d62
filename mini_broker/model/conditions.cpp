#include <mini_broker/conditions.hpp>

#include "mini_broker/model/term_builder.hpp"

namespace mini_broker {

Condition fetching(std::string group) { return Make("fetching").group(std::move(group)); }

Condition drained(std::string group) { return Make("drained").group(std::move(group)); }

Condition has_members(std::string group, int count) {
  return Make("has_members").group(std::move(group)).with("count", count);
}

Condition assigned(std::string group, Assignment members) {
  return Make("assigned").group(std::move(group)).with("members", std::move(members));
}

Condition not_rebalancing(std::string group) {
  return Make("not_rebalancing").group(std::move(group));
}

Condition stable_assignment(std::string topic) {
  return Make("stable_assignment").with("topic", std::move(topic));
}

Condition held(std::string gate) { return Make("held").with("gate", std::move(gate)); }

Condition fired(Rule rule, int count) {
  return Make("fired").with("rule", rule.id).with("count", count);
}

}  // namespace mini_broker
