#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "mini_broker/contracts/matching/rules.hpp"
#include "mini_broker/contracts/matching/value.hpp"

namespace mini_broker::pact {

struct Node;

// What each item of an array or object is checked against.
struct Children {
  // In the order of the example's items.
  std::vector<const Node*> own;
  // Keys and indexes that the example lacks but a rule names.
  std::map<std::string, const Node*, std::less<>> named;
  const Node* other = nullptr;
};

// What one rule of a node needs besides: for eachValue, and for arrayContains.
struct RuleNodes {
  Children each;
  std::vector<const Node*> variants;
};

// A place in an example, with the rules that win there.
struct Node {
  const Value* example = nullptr;
  const RuleList* list = nullptr;
  bool inherited = false;
  // For an object: the example's keys need not exist.
  bool any_keys = false;
  // For an object: no other keys may exist.
  bool closed = false;
  Children children;
  // By rule, for an array or object whose rules are its own.
  std::vector<RuleNodes> by_rule;
};

// An example with the choice of rules made ahead for every place, so that a check looks up no path.
// The example and the rules must outlive it.
class Plan {
 public:
  // Throws UsageError.
  Plan(const Value& example, const RuleTree& rules, bool strict);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  [[nodiscard]] const Node& root() const { return nodes_.front(); }

 private:
  class Scope;
  const Node* add(const Value& example, const Scope& scope);
  Children add_children(const Value& example, const Scope& scope, bool with_others);
  RuleNodes add_for_rule(const Value& example, const Rule& rule);

  bool strict_;
  std::deque<Node> nodes_;
};

}  // namespace mini_broker::pact
