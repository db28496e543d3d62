#pragma once

#include "mini_broker/base/json/document.hpp"
#include "mini_broker/contracts/matching/plan.hpp"

namespace mini_broker::pact {

// Standard rules that accept what the plan accepts, but no added field. Each object gets a `max` of
// its own size: since its keys must all exist, that leaves room for no other. Any rule is inherited
// by what lies below it, so every other place then has its rules spelled out.
json::Json strict_rules(const Node& root);

}  // namespace mini_broker::pact
