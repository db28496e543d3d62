#include "mini_broker/core/faults/rules.hpp"

#include <algorithm>

#include "mini_broker/base/text.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/actions/action_table.hpp"
#include "mini_broker/core/faults/registry_calls.hpp"
#include "mini_broker/model/arguments.hpp"
#include "mini_broker/model/vocabulary.hpp"

namespace mini_broker {
namespace {

// Rules that set each other off without a client in between would never give the thread back.
constexpr int max_firing_depth = 50;
constexpr int max_firings_in_input = 200'000;

void check_options(const Arguments& when) {
  const std::string& point = when.term().name;
  const auto exclusive = [&](std::string_view one, std::string_view other) {
    if (when.has(one) && when.flag(other))
      refuse("{}: give \"{}\" or \"{}\", not both", point, one, other);
  };
  exclusive("times", "always");
  exclusive("deliver_through", "no_ceiling");
  for (const std::string_view option : {"deliver_through", "fail_earlier_commits"}) {
    if (when.has(option) && !when.has("record"))
      refuse("{}: \"{}\" needs \"record\"", point, option);
  }
  if (when.has("deliver_through") && when.number("deliver_through") < when.number("record")) {
    refuse("{}: \"deliver_through\" is {}, so record {} would never be delivered", point,
           *when.number("deliver_through"), *when.number("record"));
  }
}

// A request that has failed or is lost is over, and leaves later rules to the next one.
bool is_decided(const Moment& moment, std::size_t partition_errors_before) {
  if (moment.registry_call) return moment.registry_call->is_decided();
  if (!moment.call) return false;
  const Interference& done = moment.call->interference;
  return done.error || done.cut || done.partition_errors.size() > partition_errors_before;
}

// Without the request and the pause, so that keeping it delays nothing.
std::shared_ptr<const Moment> inert_copy(const Moment& moment) {
  const auto copy = std::make_shared<Moment>(moment);
  copy->call.reset();
  copy->registry_call.reset();
  copy->pause.reset();
  return copy;
}

std::string count_of_times(int count) {
  return count == 1 ? "once" : fmt::format("{} times", count);
}

}  // namespace

Rule Rules::declare(RuleSpec spec) {
  check_fields(TermKind::point, spec.when);
  const Arguments when(spec.when);
  const PointKind point = point_named(spec.when.name);
  check_options(when);
  if (const auto node = when.small("node")) broker_.nodes.require(*node);
  if (const auto earlier = when.small("after")) static_cast<void>(require(*earlier));
  bool has_grown = false;
  for (const Action& action : spec.then) {
    check_action_at(action, point);
    if (!has_grown) check_nodes_of(broker_, action);
    has_grown = has_grown || action.name == "grow_cluster" || action.name == "add_node";
  }

  DeclaredRule rule{
      .id = static_cast<int>(rules_.size()) + 1,
      .point = point,
      .filter = Filter(spec.when),
      .times = when.flag("always") ? std::nullopt : std::optional(when.small("times").value_or(1)),
      .skip = when.small("skip").value_or(0),
      .after = when.small("after").value_or(0),
      .must_fire = !when.flag("optional"),
      .earlier_commit_error = when.text("fail_earlier_commits")};
  if (traits_of(point).has_ceiling && rule.filter.record && !when.flag("no_ceiling")) {
    rule.ceiling = when.number("deliver_through").value_or(*rule.filter.record);
    rule.stops_short = point == PointKind::about_to_deliver && !when.has("deliver_through");
  }
  const TopicPartition partition = when.partition();
  for (const Action& action : spec.then) {
    if (const auto* gate = Arguments(action).find<std::string>("gate");
        gate != nullptr && action.name != "release") {
      broker_.gates.declare(*gate);
    }
  }
  rule.spec = std::move(spec);
  DeclaredRule& kept = rules_.emplace_back(std::move(rule));
  by_point_[point].add(kept);
  if (kept.ceiling) ceilings_[partition].emplace(*kept.ceiling, &kept);
  return {kept.id};
}

const DeclaredRule& Rules::require(int id) const {
  if (id < 1 || id > std::ssize(rules_))
    refuse("there is no rule {}; {} have been declared", id, rules_.size());
  return rules_[static_cast<std::size_t>(id - 1)];
}

DeclaredRule& Rules::declared(Rule rule) {
  return rules_[static_cast<std::size_t>(require(rule.id).id - 1)];
}

void Rules::cancel(Rule rule) {
  DeclaredRule& found = declared(rule);
  found.must_fire = false;
  found.cancelled = true;
  end(found);
  lift_ceiling(found);
}

void Rules::abandon(Rule rule, const std::string& reason) { fail_rule(declared(rule), reason); }

void Rules::end(DeclaredRule& rule) {
  if (std::exchange(rule.ended, true)) return;
  const auto watchers = by_point_.find(rule.point);
  watchers->second.remove(rule);
  if (watchers->second.empty()) by_point_.erase(watchers);
}

bool Rules::is_armed(const DeclaredRule& rule) const {
  if (rule.after == 0) return true;
  const DeclaredRule& earlier = require(rule.after);
  return earlier.fired > earlier.under_way;
}

Moment Rules::record(PointKind point, Event fact) {
  broker_.journal.add(Event(fact));
  return {point, std::move(fact)};
}

void Rules::raise(Moment moment, Pause pause) {
  if (!watching(moment.point)) return;
  moment.pause = std::move(pause);
  broker_.steps.add([this, moment = std::move(moment)] { show(moment, matching_rules(moment)); });
}

void Rules::pass(Moment moment, Tasks::Task next) {
  const std::vector<DeclaredRule*> rules = matching_rules(moment);
  if (rules.empty()) return broker_.traffic.add(std::move(next));
  moment.pause = broker_.traffic.add_after_pause(std::move(next));
  show(moment, rules);
}

// Those that match now: a rule that one of them arms waits for the next moment.
std::vector<DeclaredRule*> Rules::matching_rules(const Moment& moment) {
  const auto watchers = by_point_.find(moment.point);
  if (watchers == by_point_.end()) return {};
  std::vector<DeclaredRule*> matching = watchers->second.candidates(moment);
  std::shared_ptr<const Moment> kept;
  std::erase_if(matching, [&](DeclaredRule* rule) {
    return !is_armed(*rule) || !matches(*rule, moment, kept);
  });
  return matching;
}

void Rules::show(const Moment& moment, const std::vector<DeclaredRule*>& matching) {
  const std::size_t errors_before =
      moment.call ? moment.call->interference.partition_errors.size() : 0;
  for (DeclaredRule* rule : matching) {
    if (rule->ended) continue;
    if (const auto doubt = rule->filter.ambiguity(moment)) {
      fail_rule(*rule, *doubt);
    } else if (rule->skip > 0) {
      --rule->skip;
    } else {
      fire(*rule, moment);
      if (is_decided(moment, errors_before)) break;
    }
  }
}

bool Rules::matches(DeclaredRule& rule, const Moment& moment, std::shared_ptr<const Moment>& kept) {
  ++rule.moments_seen;
  const Filter& filter = rule.filter;
  const int differences = filter.differences(moment);
  if (differences == 0) return true;
  if (!rule.earlier_commit_error.empty() && differences == 1 && filter.covers_group(moment) &&
      std::ranges::any_of(moment.targets, [&](const Target& target) {
        return filter.covers_partition(target) && !filter.covers(target);
      })) {
    moment.call->interference.error = protocol::error_named(rule.earlier_commit_error);
  }
  // Of equally near misses the latest is kept, because it shows how far the client got.
  if (differences <= rule.nearest_differences) {
    rule.nearest_differences = differences;
    if (!kept) kept = inert_copy(moment);
    rule.nearest = kept;
  }
  return false;
}

void Rules::fire(DeclaredRule& rule, const Moment& moment) {
  if (depth_ >= max_firing_depth || ++firings_in_input_ > max_firings_in_input) {
    return fail_rule(rule, "it keeps setting itself off");
  }
  if (++rule.fired == 1 && rule.ceiling) start_settling(rule, moment);
  if (rule.times == rule.fired) end(rule);
  Point shown = rule.spec.when;
  std::erase_if(shown.fields, [](const auto& field) { return is_rule_option(field.first); });
  broker_.journal.add(
      {.kind = EventKind::rule_fired,
       .group = moment.groups.size() == 1 ? moment.groups.front() : "",
       .member = moment.member,
       .client = moment.client,
       .extra = std::make_shared<EventExtra>(EventExtra{.rule = rule.id, .term = shown})});
  act(rule, moment, 0);
}

void Rules::act(DeclaredRule& rule, const Moment& moment, std::size_t first_action) {
  // An action that takes time keeps this, and the rest follow once it lets go.
  Pause later;
  std::size_t next = first_action;
  const auto later_actions = [&] {
    if (later) return later;
    ++rule.under_way;
    ++under_way_;
    return later = broker_.steps.add_after_pause([this, &rule, kept = inert_copy(moment), next] {
      --rule.under_way;
      --under_way_;
      act(rule, *kept, next);
    });
  };
  const Firing firing{moment, rule.filter, rule.id, later_actions};
  ++depth_;
  while (!later && !rule.cancelled && next < rule.spec.then.size()) {
    const Action& action = rule.spec.then[next++];
    try {
      perform_action(broker_, action, &firing);
    } catch (const UsageError& error) {
      fail_rule(rule, fmt::format("{} is impossible: {}", to_string(action), error.what()));
    } catch (const std::exception& error) {
      broker_.report_bug(error);
    }
  }
  --depth_;
  if (rule.under_way == 0) broker_.rations.end(rule.id);
}

void Rules::fail_rule(DeclaredRule& rule, const std::string& reason) {
  broker_.fail({fmt::format("Rule {} at {} could not do its work: {}.", rule.id,
                            to_string(rule.spec.when), printable(reason)),
                rule.spec.declared_at,
                FailureKind::rule_impossible,
                {},
                rule.id});
  cancel({rule.id});
}

std::vector<Failure> Rules::unfired() const {
  std::vector<Failure> failures;
  for (const DeclaredRule& rule : rules_) {
    if (!rule.must_fire || rule.fired >= rule.times.value_or(1)) continue;
    std::string nearest = fmt::format("none; nothing reached {}", rule.spec.when.name);
    if (!is_armed(rule)) {
      nearest = fmt::format("none; it waits for rule {} to fire", rule.after);
    } else if (rule.nearest) {
      std::string reasons;
      rule.filter.differences(*rule.nearest, &reasons);
      nearest = fmt::format("{}: {}", describe(*rule.nearest), reasons);
    } else if (rule.moments_seen > 0) {
      nearest = "none; too few moments matched, or an earlier rule took them";
    }
    const std::string shortfall = rule.fired == 0
                                      ? "never fired"
                                      : fmt::format("fired {}, not {}", count_of_times(rule.fired),
                                                    count_of_times(*rule.times));
    failures.push_back({fmt::format("Rule {} {}.\n        Rule: {}\nNearest miss: {}", rule.id,
                                    shortfall, to_string(rule.spec.when), printable(nearest)),
                        rule.spec.declared_at,
                        FailureKind::rule_unfired,
                        {},
                        rule.id});
  }
  return failures;
}

}  // namespace mini_broker
