#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mini_broker/pact/interaction.hpp>

#include "mini_broker/contracts/matching/pattern.hpp"
#include "mini_broker/contracts/matching/plan.hpp"

namespace mini_broker::pact {

// The way to a value, as a chain on the stack that becomes text only for a mismatch.
struct Place {
  const Place* parent = nullptr;
  // With no parent, the start of the path, such as "$".
  std::string_view key;
  bool is_index = false;
  std::size_t index = 0;
};

// What was expected, and what is there.
using Sides = std::pair<std::string, std::string>;

// Compares the parts of one message with their plans. Each call returns whether its part fits.
class Checker {
 public:
  // With nowhere to put mismatches, it stops at the first.
  Checker(std::vector<Mismatch>* mismatches, std::size_t message_bytes)
      : mismatches_(mismatches), patterns_(message_bytes) {}

  bool value(const Node& node, const Value& actual, const Place& place);
  bool text(const Node& node, std::string_view actual, const Place& place);

  // Notes a mismatch, and returns false. `describe` gives its Sides.
  template <class Describe>
  bool fail(const Place& place, const Describe& describe) {
    if (wants_more()) note(place, describe());
    return false;
  }

  // Whether `fits` holds for each item.
  template <class Items, class Fits>
  bool all(const Items& items, const Fits& fits) {
    bool result = true;
    for (const auto& item : items) {
      result = fits(item) && result;
      if (!result && !wants_more()) break;
    }
    return result;
  }

 private:
  using RuleFits = bool (*)(const Rule&, const Value&, const Value&, PatternRun&);

  [[nodiscard]] bool wants_more() const;
  void note(const Place& place, Sides expected_and_actual);
  template <class Check>
  bool quietly(const Check& check);

  bool scalar(const RuleList* list, RuleFits fits, const Value& example, const Value& actual,
              const Place& place);
  bool container(const Node& node, const Value& actual, const Place& place);
  bool any_rule(const Node& node, const Value& actual, const Place& place);
  bool own_check(const Node& node, const Rule& rule, const Value& actual, const Place& place);
  bool contents(const Node& node, const Value& actual, const Place& place);
  bool fields(const Node& node, const Value& actual, const Place& place);
  bool items(const Children& children, const Value& example, const Value& actual,
             const Place& place);
  bool in_any_order(const Node& node, const Value& actual, const Place& place);
  bool contains(const Node& variant, const Value& actual, const Place& place);

  std::vector<Mismatch>* mismatches_;
  PatternRun patterns_;
};

}  // namespace mini_broker::pact
