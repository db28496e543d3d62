#pragma once

#include <set>
#include <string>
#include <vector>

#include <mini_broker/json.hpp>
#include <mini_broker/term.hpp>

// Each throws UsageError.
namespace mini_broker::json {

// The cluster may already have rules, so a scenario's own numbers are not the cluster's.
RuleSpec with_cluster_numbers(RuleSpec rule, const std::vector<Rule>& declared);

// As apply_scenario, but it leaves out these topics.
void apply_scenario_but(const std::set<std::string>& topics, const Scenario& scenario,
                        Cluster& cluster);

}  // namespace mini_broker::json
