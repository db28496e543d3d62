#pragma once

#include <string>

#include "mini_broker/contracts/matching/rules.hpp"
#include "mini_broker/contracts/matching/value.hpp"

// What one rule says of one value, leaving aside the items inside it.
namespace mini_broker::pact {

bool scalar_fits(const Rule& rule, const Value& example, const Value& actual, PatternRun& run);
// For a payload that is not JSON, or a key: digits count as a number here.
bool text_fits(const Rule& rule, const Value& example, const Value& actual, PatternRun& run);
// The example and the actual value must be of the same JSON kind.
bool container_fits(const Rule& rule, bool inherited, const Value& example, const Value& actual);

// "a decimal number"
std::string demand_of(const Rule& rule, const Value& example);
// "a string like "EUR""
std::string kind_like(const Value& example);

}  // namespace mini_broker::pact
