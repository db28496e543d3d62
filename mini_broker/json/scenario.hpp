#pragma once

#include <string>
#include <vector>

#include <mini_broker/term.hpp>

// Both throw UsageError.
namespace mini_broker::json {

std::string read_scenario_text(const std::string& path);

// The cluster may already have rules, so a scenario's own numbers are not the cluster's.
RuleSpec with_cluster_numbers(RuleSpec rule, const std::vector<Rule>& declared);

}  // namespace mini_broker::json
