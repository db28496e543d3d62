#include "mini_broker/contracts/matching/strict_rules.hpp"

#include <map>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/contracts/matching/ascii.hpp"

namespace mini_broker::pact {
namespace {

using json::Json;

constexpr std::size_t max_strict_steps = 2'000'000;

Json own_matcher(const Rule& rule, const RuleNodes& nodes) {
  Json matcher = *rule.source;
  if (nodes.variants.empty()) return matcher;
  for (std::size_t index = 0; index < nodes.variants.size(); ++index) {
    Json& variant = matcher["variants"][index];
    variant["index"] = nodes.variants[index]->example->position;
    variant["rules"] = strict_rules(*nodes.variants[index]);
  }
  return matcher;
}

// When a child inherits a size bound or a rule for collections, it acts as a plain `type` rule.
Json inherited_matcher(const Rule& rule) {
  const bool as_type = rule.match == Match::type || rule.match >= Match::values;
  return as_type ? Json{{"match", "type"}} : *rule.source;
}

Json spelled_out(const Node& node) {
  const Value& example = *node.example;
  Json matchers = Json::array();
  if (node.list != nullptr) {
    for (const Rule& rule : node.list->rules) {
      matchers.push_back(!example.is_container() ? *rule.source
                         : node.inherited        ? inherited_matcher(rule)
                                          : own_matcher(rule, node.by_rule[matchers.size()]));
    }
  } else if (example.kind == Kind::array) {
    matchers.push_back({{"match", "type"}, {"min", example.size}, {"max", example.size}});
  } else if (example.kind != Kind::object) {
    matchers.push_back({{"match", "equality"}});
  }
  if (example.kind == Kind::object && !node.any_keys) {
    if (matchers == Json::array({{{"match", "type"}}})) matchers.clear();
    matchers.push_back({{"match", "type"}, {"max", example.size}});
  }
  const bool any = node.list != nullptr && node.list->any && example.kind != Kind::object;
  return {{"combine", any ? "OR" : "AND"}, {"matchers", matchers}};
}

// The children of a place, by the step that names them.
struct Branches {
  std::map<std::string, const Node*> named;
  std::vector<const Node*> wild;
};

// Places whose paths, by a wildcard, also lead to the one that is being given its rules.
using Overlaps = std::vector<const Node*>;

// Gives every place a path that outweighs the wildcard paths that overlap it. A path weighs by the
// steps that it names, so `$[0].*` would tie with `$[*].a`; naming `$[0].a` as well settles that.
class ExplicitRules {
 public:
  Json rules_of(const Node& root) && {
    add_rules(root, "$", {});
    return std::move(rules_);
  }

 private:
  void add_rules(const Node& node, const std::string& path, const Overlaps& overlaps) {
    if (!rules_.emplace(path, spelled_out(node)).second) {
      refuse("{} cannot be made strict: a path cannot name a key that is empty or has a '", path);
    }
    if (!node.example->is_container()) return;
    const bool is_array = node.example->kind == Kind::array;
    Branches own = branches_of(node);
    Overlaps by_wildcard;
    std::map<std::string, Overlaps> by_name;
    for (const Node* overlap : overlaps) {
      const Branches theirs = branches_of(*overlap);
      by_wildcard.insert(by_wildcard.end(), theirs.wild.begin(), theirs.wild.end());
      for (const auto& [name, child] : theirs.named) {
        by_name[name].push_back(child);
        if (node.children.other != nullptr && (!is_array || ascii::is_digits(name)))
          own.named.emplace(name, node.children.other);
      }
    }
    for (const Node* child : own.wild)
      add_rules(*child, path + (is_array ? "[*]" : ".*"), by_wildcard);
    by_wildcard.insert(by_wildcard.end(), own.wild.begin(), own.wild.end());
    for (const auto& [name, child] : own.named) {
      Overlaps& its_overlaps = by_name[name];
      its_overlaps.insert(its_overlaps.end(), by_wildcard.begin(), by_wildcard.end());
      add_rules(*child, path + (is_array ? '[' + name + ']' : key_step(name)), its_overlaps);
    }
  }

  Branches branches_of(const Node& node) {
    const Children& children = node.children;
    steps_ += 1 + children.own.size() + children.named.size();
    if (steps_ > max_strict_steps) refuse("the example and its rules are too large to make strict");
    Branches branches;
    const auto add = [&](const std::string& name, const Node* child) {
      if (fits_in_path(name)) {
        branches.named.emplace(name, child);
      } else {
        branches.wild.push_back(child);
      }
    };
    if (children.other != nullptr) branches.wild.push_back(children.other);
    for (const Node* child : children.own) {
      if (child == children.other) continue;
      const Value& item = *child->example;
      const bool is_index = node.example->kind == Kind::array;
      add(is_index ? std::to_string(item.position) : std::string(item.key), child);
    }
    for (const auto& [name, child] : children.named) add(name, child);
    return branches;
  }

  Json rules_ = Json::object();
  std::size_t steps_ = 0;
};

}  // namespace

Json strict_rules(const Node& root) { return ExplicitRules().rules_of(root); }

}  // namespace mini_broker::pact
