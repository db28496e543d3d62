#include "mini_broker/contracts/matching/plan.hpp"

#include <algorithm>
#include <optional>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/contracts/matching/ascii.hpp"

namespace mini_broker::pact {
namespace {

constexpr std::size_t max_plan_nodes = 1'000'000;

bool has_rule(const Node& node, Match match) {
  return node.list != nullptr && !node.inherited &&
         std::ranges::count(node.list->rules, match, &Rule::match) > 0;
}

}  // namespace

// The paths that lead to a place, and the best rule on the way there.
class Plan::Scope {
 public:
  explicit Scope(const RuleTree& root) { reach(&root, 2); }

  // With no name, the scope of an item that no path names.
  [[nodiscard]] Scope child(std::optional<std::string_view> name, bool is_index) const {
    Scope next;
    next.depth_ = depth_ + 1;
    next.best_ = best_;
    next.best_score_ = best_score_;
    for (const auto& [tree, weight] : paths_) {
      next.reach(tree->any.get(), weight);
      if (is_index) next.reach(tree->any_index.get(), weight);
      const auto exact = name ? tree->exact.find(*name) : tree->exact.end();
      if (exact != tree->exact.end()) next.reach(exact->second.get(), weight * 2);
    }
    return next;
  }

  [[nodiscard]] bool names(std::string_view name) const {
    return std::ranges::any_of(paths_,
                               [&](const auto& path) { return path.first->exact.contains(name); });
  }

  [[nodiscard]] std::vector<std::string_view> names() const {
    std::vector<std::string_view> all;
    for (const auto& path : paths_) {
      for (const auto& branch : path.first->exact) all.emplace_back(branch.first);
    }
    return all;
  }

  [[nodiscard]] const RuleList* best() const { return best_; }
  [[nodiscard]] bool inherited() const { return inherited_; }

 private:
  Scope() = default;

  // As in the official engine, a path scores its weight times its length.
  void reach(const RuleTree* tree, double weight) {
    if (tree == nullptr) return;
    paths_.emplace_back(tree, weight);
    if (tree->here.rules.empty() || weight * depth_ < best_score_) return;
    best_ = &tree->here;
    best_score_ = weight * depth_;
    inherited_ = false;
  }

  std::vector<std::pair<const RuleTree*, double>> paths_;
  int depth_ = 1;
  const RuleList* best_ = nullptr;
  double best_score_ = 0;
  bool inherited_ = true;
};

Plan::Plan(const Value& example, const RuleTree& rules, bool strict) : strict_(strict) {
  add(example, Scope(rules));
}

const Node* Plan::add(const Value& example, const Scope& scope) {
  if (nodes_.size() == max_plan_nodes) {
    refuse("the example and its rules make more than {} places to check", max_plan_nodes);
  }
  Node& node = nodes_.emplace_back(Node{&example, scope.best(), scope.inherited()});
  if (!example.is_container()) return &node;

  const bool values = has_rule(node, Match::values);
  node.any_keys = values || has_rule(node, Match::each_key) || has_rule(node, Match::each_value);
  node.closed = strict_;
  if (node.list != nullptr && !node.inherited) {
    for (const Rule& rule : node.list->rules) {
      node.by_rule.push_back(add_for_rule(example, rule));
      node.closed = node.closed || (rule.match == Match::type && rule.max == example.size);
    }
  }
  node.closed = node.closed && !node.any_keys && example.kind == Kind::object;
  const bool with_others = example.kind == Kind::array ? node.list != nullptr : values;
  node.children = add_children(example, scope, with_others);
  // In any order, only a rule on the items themselves says what further ones must be like.
  const auto is_unordered = [](const Rule& rule) { return rule.match == Match::ignore_order; };
  if (node.children.other != nullptr && node.children.other->inherited &&
      std::ranges::all_of(node.list->rules, is_unordered)) {
    node.children.other = nullptr;
  }
  return &node;
}

Children Plan::add_children(const Value& example, const Scope& scope, bool with_others) {
  Children children;
  if (example.size == 0) return children;
  const bool is_array = example.kind == Kind::array;
  const Value& first = example.items().front();
  if (with_others) children.other = add(first, scope.child({}, is_array));

  for (const Value& item : example.items()) {
    const std::string name = is_array ? std::to_string(item.position) : std::string(item.key);
    // Sharing the first item's node keeps nested arrays from doubling the plan at each level.
    const bool shares = with_others && &item == &first && !scope.names(name);
    children.own.push_back(shares ? children.other
                                  : add(item, scope.child(name, ascii::is_digits(name))));
  }
  if (!with_others) return children;
  for (const std::string_view name : scope.names()) {
    const bool is_index = ascii::is_digits(name) && name.size() < 10;
    const bool beyond_example = is_array ? is_index && std::stoul(std::string(name)) >= example.size
                                         : example.find(name) == nullptr;
    if (beyond_example) children.named.emplace(name, add(first, scope.child(name, is_index)));
  }
  return children;
}

RuleNodes Plan::add_for_rule(const Value& example, const Rule& rule) {
  RuleNodes nodes;
  if (rule.match == Match::each_value) nodes.each = add_children(example, Scope(*rule.inner), true);
  if (rule.match != Match::array_contains || example.kind != Kind::array) return nodes;
  for (const auto& [index, rules] : rule.variants) {
    if (index >= example.size) {
      refuse("arrayContains names item {} of an example that has {}", index, example.size);
    }
    nodes.variants.push_back(add(example.items()[index], Scope(*rules)));
  }
  if (rule.variants.empty()) {
    const RuleTree none;
    for (const Value& item : example.items()) nodes.variants.push_back(add(item, Scope(none)));
  }
  return nodes;
}

}  // namespace mini_broker::pact
