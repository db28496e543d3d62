// Clients prefetch, so a rule that names a record keeps later ones back until it has settled.
#include <algorithm>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/rules.hpp"

namespace mini_broker {
namespace {

// Whether the fault disturbed the group, and the group has a new assignment since.
bool has_recovered(const Group* group, const DeclaredRule::Settling& settling) {
  return group != nullptr && group->disturbances() != settling.disturbances &&
         group->state() == GroupState::stable &&
         group->assignments_made() != settling.assignments_made;
}

}  // namespace

std::int64_t Rules::ceiling(Partition& partition, const std::string& client, std::int64_t offset,
                            std::int64_t last, bool read_committed,
                            const std::string* share_group) {
  last = broker_.rations.limit(partition, client, last);
  const auto found = ceilings_.find(partition.id);
  if (found == ceilings_.end()) return last;

  const std::vector<std::string> groups = share_group != nullptr
                                              ? std::vector{*share_group}
                                              : reading_groups(broker_, partition, client);
  for (const auto& [height, rule] : found->second) {
    if (height - 1 >= last) break;
    const bool short_of_it = rule->stops_short && (rule->settling || offset < *rule->ceiling);
    // An application never sees a marker or an aborted record, so only a later one gets it to
    // commit.
    const PointKind point = rule->point;
    const std::int64_t limit = point == PointKind::about_to_commit || point == PointKind::committed
                                   ? partition.first_shown_from(*rule->ceiling, read_committed)
                                   : *rule->ceiling - (short_of_it ? 1 : 0);
    const Filter& filter = rule->filter;
    if (limit >= last || !is_armed(*rule) || (!filter.client.empty() && filter.client != client) ||
        (!filter.group.empty() && std::ranges::count(groups, filter.group) == 0)) {
      continue;
    }
    if (rule->settling && client != rule->settling->owner &&
        has_recovered(broker_.groups.find(rule->settling->group), *rule->settling)) {
      continue;
    }
    last = limit;
    if (offset > limit) rule->held_back = client;
  }
  return last;
}

void Rules::start_settling(DeclaredRule& rule, const Moment& moment) {
  DeclaredRule::Settling settling{.client = moment.client, .pause = moment.pause};
  settling.group = rule.filter.group.empty() && !moment.groups.empty() ? moment.groups.front()
                                                                       : rule.filter.group;
  if (const Group* group = broker_.groups.find(settling.group)) {
    const Member* owner = group->owner_of({rule.filter.topic, rule.filter.partition.value_or(-1)});
    if (owner != nullptr && !owner->played) settling.owner = owner->client;
    settling.assignments_made = group->assignments_made();
    settling.disturbances = group->disturbances();
  }
  rule.settling = std::move(settling);
  settling_.push_back(&rule);
}

bool Rules::has_settled(const DeclaredRule::Settling& settling) const {
  const Group* group = broker_.groups.find(settling.group);
  if (group != nullptr && group->disturbances() != settling.disturbances) {
    // Any sooner, and a parked fetch would race the error that tells the owner to stop. The others
    // can recover before an evicted owner has heard that error, so it stays bound until it rejoins.
    return has_recovered(group, settling) &&
           (settling.owner.empty() || group->has_client(settling.owner));
  }
  return settling.pause.expired() && !broker_.clients.is_unheard(settling.client);
}

void Rules::drop_ceiling(Rule rule) { lift_ceiling(declared(rule)); }

bool Rules::lift_settled_ceilings() {
  const auto settled = std::ranges::find_if(settling_, [&](const DeclaredRule* rule) {
    return rule->under_way == 0 && has_settled(*rule->settling);
  });
  if (settled == settling_.end()) return false;
  lift_ceiling(**settled);
  return true;
}

void Rules::lift_ceiling(DeclaredRule& rule) {
  const auto height = std::exchange(rule.ceiling, std::nullopt);
  if (!height) return;
  std::erase(settling_, &rule);
  const TopicPartition id{rule.filter.topic, *rule.filter.partition};
  const auto others = ceilings_.find(id);
  auto own = others->second.lower_bound(*height);
  while (own->second != &rule) ++own;
  others->second.erase(own);
  if (others->second.empty()) ceilings_.erase(others);
  if (Partition* partition = broker_.topics.find(id))
    partition->changed.notify(broker_.steps, Wake::changed);
}

Blockers Rules::blockers() const {
  Blockers found;
  for (const auto& [partition, rules] : ceilings_) {
    for (const auto& [height, rule] : rules) {
      if (!rule->held_back) continue;
      found.push_back({fmt::format(
          "the ceiling of rule {} keeps {} from reading {} past record {}, until {}", rule->id,
          *rule->held_back, partition, *rule->ceiling,
          rule->settling
              ? "its fault has settled"
              : fmt::format("{} happens. If the client needs later records to get there, give the "
                            "rule deliver_through or no_ceiling",
                            rule->spec.when.name))});
    }
  }
  return found;
}

}  // namespace mini_broker
