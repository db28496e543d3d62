#include "mini_broker/contracts/matching/strict_rules.hpp"

#include <nlohmann/json.hpp>

#include "mini_broker/core/base/errors.hpp"

namespace mini_broker::pact {
namespace {

using json::Json;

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

// Bounds and the rules for collections mean no more than `type` where they are inherited.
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

void spell_out(const Node& node, const std::string& path, Json& rules) {
  if (!rules.emplace(path, spelled_out(node)).second) {
    refuse("{} cannot be made strict: a path cannot name a key that is empty or has a '", path);
  }
  const bool is_array = node.example->kind == Kind::array;
  const auto step = [&](std::string_view name) {
    if (is_array) return fmt::format("[{}]", name);
    return fits_in_path(name) ? key_step(name) : ".*";
  };
  const Children& children = node.children;
  if (children.other != nullptr)
    spell_out(*children.other, path + (is_array ? "[*]" : ".*"), rules);
  for (const Node* child : children.own) {
    if (child == children.other) continue;
    const Value& item = *child->example;
    spell_out(*child, path + step(is_array ? std::to_string(item.position) : item.key), rules);
  }
  for (const auto& [name, child] : children.named) spell_out(*child, path + step(name), rules);
}

}  // namespace

Json strict_rules(const Node& root) {
  Json rules = Json::object();
  spell_out(root, "$", rules);
  return rules;
}

}  // namespace mini_broker::pact
