#include "mini_broker/contracts/matching/checker.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "mini_broker/base/text.hpp"
#include "mini_broker/contracts/matching/pairing.hpp"
#include "mini_broker/contracts/matching/rule_check.hpp"

namespace mini_broker::pact {
namespace {

constexpr std::size_t max_mismatches = 100;

std::string path_of(const Place& place) {
  if (place.parent == nullptr) return std::string(place.key);
  return path_of(*place.parent) +
         (place.is_index ? fmt::format("[{}]", place.index) : key_step(place.key.substr(0, 200)));
}

Place place_of(const Value& item, const Value& container, const Place& parent) {
  return {&parent, item.key, container.kind == Kind::array, item.position};
}

std::string sized(const Value& actual) { return fmt::format("{}: {}", actual.size, shown(actual)); }

// Whether the container's items get the usual check too. eachValue, arrayContains and
// ignore-order check the items themselves.
bool visits_contents(const Node& node, const Rule& rule) {
  const bool is_array = node.example->kind == Kind::array;
  if (rule.match == Match::ignore_order) return !is_array;
  if (rule.match == Match::each_value) return node.inherited && !is_array;
  return rule.match != Match::array_contains || !is_array || node.inherited;
}

}  // namespace

bool Checker::wants_more() const {
  return mismatches_ != nullptr && mismatches_->size() < max_mismatches;
}

void Checker::note(const Place& place, Sides expected_and_actual) {
  auto& [expected, actual] = expected_and_actual;
  if (patterns_.exhausted()) actual += " (a regular expression or ignore-order ran out of steps)";
  mismatches_->push_back({printable(path_of(place)), std::move(expected), std::move(actual)});
}

template <class Check>
bool Checker::quietly(const Check& check) {
  auto* const mismatches = std::exchange(mismatches_, nullptr);
  const bool fits = check();
  mismatches_ = mismatches;
  return fits;
}

bool Checker::value(const Node& node, const Value& actual, const Place& place) {
  const Value& example = *node.example;
  if (!example.is_container()) return scalar(node.list, scalar_fits, example, actual, place);
  if (example.kind == actual.kind) return container(node, actual, place);
  return fail(place, [&] { return Sides{kind_like(example), shown(actual)}; });
}

bool Checker::text(const Node& node, std::string_view actual, const Place& place) {
  return scalar(node.list, text_fits, *node.example, string_value(actual), place);
}

bool Checker::scalar(const RuleList* list, RuleFits fits, const Value& example, const Value& actual,
                     const Place& place) {
  if (list == nullptr) {
    return equal(example, actual) || fail(place, [&] {
             return Sides{shown(example), shown(actual)};
           });
  }
  const auto holds = [&](const Rule& rule) { return fits(rule, example, actual, patterns_); };
  if (!list->any) {
    return all(list->rules, [&](const Rule& rule) {
      return holds(rule) || fail(place, [&] {
               return Sides{demand_of(rule, example), shown(actual)};
             });
    });
  }
  return std::ranges::any_of(list->rules, holds) || fail(place, [&] {
           std::string demands;
           for (const Rule& rule : list->rules) {
             demands += (demands.empty() ? "" : " or ") + demand_of(rule, example);
           }
           return Sides{demands, shown(actual)};
         });
}

bool Checker::container(const Node& node, const Value& actual, const Place& place) {
  if (node.list == nullptr) return contents(node, actual, place);
  // The official engine ignores OR on objects.
  if (node.list->any && actual.kind == Kind::array) {
    if (quietly([&] { return any_rule(node, actual, place); })) return true;
    if (!wants_more()) return false;
  }
  const auto& rules = node.list->rules;
  const bool fits =
      all(rules, [&](const Rule& rule) { return own_check(node, rule, actual, place); });
  if (!fits && !wants_more()) return false;
  const bool visit =
      std::ranges::any_of(rules, [&](const Rule& rule) { return visits_contents(node, rule); });
  return (!visit || contents(node, actual, place)) && fits;
}

bool Checker::any_rule(const Node& node, const Value& actual, const Place& place) {
  std::optional<bool> contents_fit;
  return std::ranges::any_of(node.list->rules, [&](const Rule& rule) {
    if (!own_check(node, rule, actual, place)) return false;
    if (!visits_contents(node, rule)) return true;
    if (!contents_fit) contents_fit = contents(node, actual, place);
    return *contents_fit;
  });
}

bool Checker::own_check(const Node& node, const Rule& rule, const Value& actual,
                        const Place& place) {
  const Value& example = *node.example;
  if (!container_fits(rule, node.inherited, example, actual)) {
    const bool of_size = rule.match == Match::type || rule.match == Match::ignore_order;
    // For a closed object, the extra or missing fields are reported by name instead of the size.
    if (of_size && node.closed && actual.size != example.size) return true;
    return fail(place, [&] {
      return Sides{demand_of(rule, example), of_size ? sized(actual) : shown(actual)};
    });
  }
  if (rule.match == Match::ignore_order && actual.kind == Kind::array)
    return in_any_order(node, actual, place);
  if (node.inherited) return true;

  const RuleNodes& nodes = node.by_rule[&rule - node.list->rules.data()];
  if (rule.match == Match::each_value) return items(nodes.each, example, actual, place);
  if (rule.match == Match::each_key && actual.kind == Kind::object) {
    return all(actual.items(), [&](const Value& item) {
      return scalar(&rule.inner->any->here, text_fits, string_value(""), string_value(item.key),
                    place_of(item, actual, place));
    });
  }
  return all(nodes.variants, [&](const Node* node) { return contains(*node, actual, place); });
}

bool Checker::contents(const Node& node, const Value& actual, const Place& place) {
  const Value& example = *node.example;
  if (example.kind == Kind::object && node.children.other == nullptr) {
    return fields(node, actual, place);
  }
  const bool size_fits = node.list != nullptr || example.size == actual.size || fail(place, [&] {
                           return Sides{fmt::format("{} items", example.size), sized(actual)};
                         });
  return items(node.children, example, actual, place) && size_fits;
}

bool Checker::fields(const Node& node, const Value& actual, const Place& place) {
  std::size_t found = 0;
  const bool fits = all(node.children.own, [&](const Node* child) {
    const Value& example = *child->example;
    const Place inside{&place, example.key};
    if (const Value* item = actual.find(example.key)) {
      ++found;
      return value(*child, *item, inside);
    }
    return node.any_keys || fail(inside, [&] {
             return Sides{kind_like(example), "no such field"};
           });
  });
  if (!node.closed || found == actual.size) return fits;
  return all(actual.items(),
             [&](const Value& item) {
               return node.example->find(item.key) != nullptr ||
                      fail(place_of(item, actual, place), [&] {
                        return Sides{"no such field, as the consumer is strict", shown(item)};
                      });
             }) &&
         fits;
}

bool Checker::items(const Children& children, const Value& example, const Value& actual,
                    const Place& place) {
  const bool is_array = actual.kind == Kind::array;
  const auto node_for = [&](const Value& item) {
    if (is_array && item.position < example.size) return children.own[item.position];
    if (const Value* own = is_array ? nullptr : example.find(item.key)) {
      return children.own[own - example.first];
    }
    if (children.named.empty()) return children.other;
    const auto named = children.named.find(is_array ? std::to_string(item.position) : item.key);
    return named == children.named.end() ? children.other : named->second;
  };
  return all(actual.items(), [&](const Value& item) {
    const Node* node = node_for(item);
    return node == nullptr || value(*node, item, place_of(item, actual, place));
  });
}

bool Checker::in_any_order(const Node& node, const Value& actual, const Place& place) {
  const auto& wanted = node.children.own;
  const auto fits = [&](const Node* expected, const Value& item) {
    return quietly([&] { return value(*expected, item, place); });
  };
  const auto missing = first_unpaired(
      wanted.size(), actual.size,
      [&](std::size_t one, std::size_t item) { return fits(wanted[one], actual.items()[item]); },
      patterns_);
  if (missing) {
    return fail(place, [&] {
      return Sides{
          fmt::format("an item of its own for {}, in any order", shown(*wanted[*missing]->example)),
          shown(actual)};
    });
  }
  const Node* further = node.children.other;
  if (further == nullptr || further->inherited || actual.size == wanted.size()) return true;

  // Items that break the rule for further ones must be among the paired. If they can all be
  // paired, and so can the example's, then one pairing does both (Mendelsohn and Dulmage).
  std::vector<const Value*> odd;
  for (const Value& item : actual.items()) {
    if (!fits(further, item)) odd.push_back(&item);
  }
  const auto surplus = first_unpaired(
      odd.size(), wanted.size(),
      [&](std::size_t item, std::size_t one) { return fits(wanted[one], *odd[item]); }, patterns_);
  return !surplus || value(*further, *odd[*surplus], place_of(*odd[*surplus], actual, place));
}

bool Checker::contains(const Node& variant, const Value& actual, const Place& place) {
  const auto is_variant = [&](const Value& item) { return value(variant, item, place); };
  return quietly([&] { return std::ranges::any_of(actual.items(), is_variant); }) ||
         fail(place, [&] {
           return Sides{"an item like " + shown(*variant.example), shown(actual)};
         });
}

}  // namespace mini_broker::pact
