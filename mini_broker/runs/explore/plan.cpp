#include "mini_broker/runs/explore/plan.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "mini_broker/analysis/share_checks.hpp"
#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/faults/actions/action_table.hpp"

namespace mini_broker::exploring {
namespace {

bool moves_partitions(Fault fault) {
  using enum Fault;
  static const Faults moving{rebalance,   handover,        eviction, crash,
                             lost_commit, expired_offsets, redeploy};
  return moving.contains(fault);
}

// The client is not waiting for the broker there, so how far it gets before it hears of the fault
// differs from run to run.
bool races_the_client(const Injection& injection) {
  return moves_partitions(injection.fault) &&
         (injection.step == Step::delivery || injection.step == Step::assignment);
}

// The feature that the fault is about, if the service plainly does not use it. Otherwise empty.
std::string unused_feature(Fault fault, const Observation& run) {
  const auto is_write = [](const Event& event) {
    return event.kind == EventKind::appended && !event.client.empty();
  };
  const auto is_call = [](const Event& event) { return event.kind == EventKind::registry_call; };
  switch (fault) {
    case Fault::outage:
    case Fault::lost_write:
      return std::ranges::any_of(run.history.events, is_write) ? "" : "a producer";
    case Fault::registry_outage:
      return std::ranges::any_of(run.history.events, is_call) ? "" : "the registry";
    case Fault::transaction_timeout:
      return run.has_transactions ? "" : "transactions";
    case Fault::lock_expiry:
      return std::ranges::any_of(run.history.events, is_of_share_group) ? "" : "a share group";
    default:
      return {};
  }
}

std::string needs_of(Fault fault, const Observation& run) {
  const bool can_restart =
      std::ranges::count(run.services, false, &ServiceTraits::only_crashes) > 0;
  const std::string how = " (spawn it as instances, or give a command --until)";
  switch (fault) {
    case Fault::crash:
      return "a service that can be restarted" + how;
    case Fault::redeploy:
      return "a consumer that can be restarted" + how;
    case Fault::scale_out:
    case Fault::zombie:
      return "a consumer that can run twice" + how;
    case Fault::outage:
      if (!can_restart) return "a consumer that can be restarted" + how;
      return run.only_instances_write ? "a producer that also consumes in a group"
                                      : "a test in which only the service writes";
    case Fault::registry_outage:
      if (!can_restart) return "a consumer that can be restarted" + how;
      return "a registry call during a wait, while every consumer is an instance";
    case Fault::transaction_timeout:
      return "a consumer that makes transactions";
    case Fault::added_partition:
      return "a topic of several partitions that a group reads from its start with a stock "
             "assignor, and no client writes to";
    case Fault::reassignment:
      return "a free node, or a cluster that can grow";
    case Fault::node_restart:
    case Fault::rolling_restart:
      return "partitions that can spare a replica";
    case Fault::leader_move:
      return "a partition with a follower";
    case Fault::lost_write:
      return "a write to a partition with a follower";
    case Fault::coordinator_move:
      return "a group or transaction, and a second node";
    case Fault::lock_expiry:
      return "a share group that is sent a record";
    case Fault::handover:
      return "a consumer group with a stock assignor";
    case Fault::rebalance:
    case Fault::eviction:
      return "a consumer group";
    default:
      return "a point that the run does not have";
  }
}

// Faults with the same need share a line of the summary, as those of unused features do.
std::map<Fault, std::string> needs_of_unfit(const Faults& faults,
                                            const std::vector<Injection>& injections,
                                            const Observation& run) {
  std::map<Fault, std::string> needs;
  std::vector<Fault> idle;
  std::set<std::string> unused;
  for (const Fault fault : faults) {
    // Most tests have no share group, and need not hear so unless they have picked their faults.
    if (fault == Fault::lock_expiry && std::ranges::includes(faults, default_faults())) continue;
    if (fault == Fault::custom || std::ranges::count(injections, fault, &Injection::fault) > 0)
      continue;
    if (std::string feature = unused_feature(fault, run); feature.empty()) {
      needs[fault] = needs_of(fault, run);
    } else {
      idle.push_back(fault);
      unused.insert(std::move(feature));
    }
  }
  for (const Fault fault : idle) needs[fault] = "what the service does not use: " + list_of(unused);
  return needs;
}

// Empty if all its actions can be done at the point.
std::string why_impossible(const OwnFault& fault, const Point& point) {
  try {
    for (const Action& action : fault.actions) check_action_at(action, point_named(point.name));
    return {};
  } catch (const UsageError& error) {
    return error.what();
  }
}

void fit_own(const OwnFault& fault, const std::vector<Site>& sites, std::vector<Injection>& found) {
  const std::size_t before = found.size();
  std::string why;
  for (std::size_t place = 0; place < sites.size(); ++place) {
    const Site& site = sites[place];
    const auto fit = [&](const Point& point) {
      if (std::string reason = why_impossible(fault, point); !reason.empty()) {
        why = std::move(reason);
      } else {
        found.push_back({Fault::custom, fault.name, site.step, place, {{point, fault.actions}}});
      }
    };
    fit(site.before);
    if (site.after && !(*site.after == site.before)) fit(*site.after);
  }
  if (found.size() == before && !why.empty())
    refuse("the fault \"{}\" fits no point of this test: {}", fault.name, why);
}

}  // namespace

bool is_smaller(const Choice& left, const Choice& right) {
  return std::tuple(left.faults.size(), left.order != 0, left.faults) <
         std::tuple(right.faults.size(), right.order != 0, right.faults);
}

Plan::Plan(const Observation& run, const Faults& faults, const std::vector<OwnFault>& own)
    : durations(durations_for(run)), has_message_orders(run.is_virtual) {
  const Sites sites = find_sites(run);
  points = sites.found;
  points_left_out = sites.found - sites.kept.size();
  has_records = std::ranges::any_of(sites.kept, [](const Site& site) { return site.record >= 0; });
  Fitted fitted = fit_faults(run, faults, sites.kept);
  injections = std::move(fitted.injections);
  equivalent = sites.repeated + fitted.equivalent;
  for (const OwnFault& fault : own) fit_own(fault, sites.kept, injections);
  unfit = needs_of_unfit(faults, injections, run);
  // Not stable_partition: clang warns of a deprecated call inside libstdc++ 12's.
  std::vector<Injection> racing;
  std::ranges::copy_if(injections, std::back_inserter(racing), races_the_client);
  std::erase_if(injections, races_the_client);
  std::ranges::move(racing, std::back_inserter(injections));
}

bool Plan::can_follow(std::size_t first, std::size_t second) const {
  const Injection& one = injections[first];
  const Injection& two = injections[second];
  // The second was planned for the layout that the first has changed.
  if (!two.set_up.empty() || (one.is_long && two.is_long)) return false;
  const auto& fields = two.rules.front().when.fields;
  const bool rereads = moves_partitions(one.fault);
  if (!fields.contains("record")) {
    // It strikes at the next such moment, and only a recovery brings one.
    const bool recurs = two.step == Step::transaction_end || one.site == two.site || rereads;
    return recurs && !fields.contains("skip");
  }
  if (two.site < one.site || (two.site == one.site && one.fault != Fault::lost_request))
    return false;
  // The later record is in the client already, unless it is kept back behind the first one.
  const auto& earlier = one.rules.front().when.fields;
  const bool holds_back = !one.is_long && !earlier.contains("no_ceiling") &&
                          Arguments(one.rules.front().when).partition() ==
                              Arguments(two.rules.front().when).partition();
  return two.step != Step::delivery || holds_back || (rereads && !earlier.contains("no_ceiling"));
}

Schedule Plan::schedule(const Choice& choice) const {
  Schedule made;
  std::vector<Action> set_up = injections[choice.faults.front()].set_up;
  if (choice.order != 0) set_up.push_back(reorder_messages(choice.order));
  if (!set_up.empty()) made.rules.push_back(set_up_rule(std::move(set_up)));
  const std::size_t first_rule = made.rules.size();
  for (const std::size_t place : choice.faults) {
    const Injection& injection = injections[place];
    made.name += fmt::format("{}{} at {}", made.name.empty() ? "" : ", then ", injection.name,
                             to_string(injection.rules.front().when));
    for (RuleSpec rule : injection.rules) {
      if (made.rules.size() > first_rule) rule.when.fields["after"] = std::ssize(made.rules);
      made.rules.push_back(std::move(rule));
    }
  }
  if (choice.order != 0) made.name += fmt::format(", in message order {}", choice.order);
  return made;
}

}  // namespace mini_broker::exploring
