#include "mini_broker/contracts/matching/rules.hpp"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/contracts/matching/ascii.hpp"
#include "mini_broker/contracts/matching/media_type.hpp"

namespace mini_broker::pact {
namespace {

using json::Input;

struct MatcherName {
  std::string_view name;
  Match match;
  // Another spelling that the official library reads.
  std::string_view alias;
};

constexpr auto matcher_names = std::to_array<MatcherName>({
    {"equality", Match::equality},
    {"type", Match::type},
    {"min", Match::type, "min-type"},
    {"max", Match::type, "max-type"},
    {"regex", Match::regex},
    {"include", Match::include},
    {"integer", Match::integer},
    {"decimal", Match::decimal, "real"},
    {"number", Match::number},
    {"boolean", Match::boolean},
    {"null", Match::null},
    {"date", Match::date},
    {"time", Match::date},
    {"datetime", Match::date, "timestamp"},
    {"contentType", Match::content_type, "content-type"},
    {"notEmpty", Match::not_empty, "not-empty"},
    {"semver", Match::semver},
    {"ignore-order", Match::ignore_order},
    {"values", Match::values},
    {"eachKey", Match::each_key, "each-key"},
    {"eachValue", Match::each_value, "each-value"},
    {"arrayContains", Match::array_contains, "array-contains"},
});

constexpr std::string_view semver_pattern =
    R"((?<n>0|[1-9][0-9]*)\.(?&n)\.(?&n))"
    R"((?:-(?<id>[0-9]*+[A-Za-z-][0-9A-Za-z-]*+|(?&n))(?:\.(?&id))*)?)"
    R"((?:\+[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?)";

std::string matcher_name(const Input& matcher) {
  if (const auto name = matcher.find("match")) return name->text();
  for (const char* name : {"regex", "min", "max", "timestamp", "time", "date"}) {
    if (matcher.find(name)) return name;
  }
  return matcher.at("match").text();
}

Match match_named(const std::string& name, const Input& matcher) {
  std::vector<std::string_view> known;
  for (const MatcherName& entry : matcher_names) {
    if (name == entry.name || (name == entry.alias && !name.empty())) return entry.match;
    known.push_back(entry.name);
  }
  matcher.refuse(
      fmt::format("the matcher {} is unknown; choose from: {}", json::quote(name), list_of(known)));
}

std::string date_format_of(const Input& matcher, const std::string& name, Dialect dialect) {
  for (const auto& field : {matcher.find("format"), matcher.find(name)}) {
    if (field && !field->text().empty()) return field->text();
  }
  if (name == "date") return "yyyy-MM-dd";
  if (name == "time") return "HH:mm:ss";
  return dialect == Dialect::jvm ? "yyyy-MM-dd HH:mm:ssZZZZZ" : "yyyy-MM-dd'T'HH:mm:ssXXX";
}

Variant read_variant(const Input& variant, Dialect dialect) {
  const auto index = variant.find("index");
  const auto rules = variant.find("rules");
  return {index ? static_cast<std::size_t>(index->number(0)) : 0,
          std::make_shared<RuleTree>(rules ? read_rules(*rules, dialect) : RuleTree{})};
}

void compile_argument(Rule& rule, const std::string& name, Dialect dialect) {
  if (rule.match == Match::regex) rule.pattern.emplace(rule.argument, dialect);
  if (rule.match == Match::semver) rule.pattern.emplace(semver_pattern, dialect);
  if (rule.match == Match::date)
    rule.format.emplace(rule.argument, name != "date" && name != "time");
  if (rule.match == Match::content_type) require_sniffable(rule.argument);
  if (rule.min > rule.max) refuse("min is above max");
}

std::vector<Rule> read_matchers(const Input& list, Dialect dialect);

Rule read_rule(const Input& matcher, Dialect dialect) {
  const std::string name = matcher_name(matcher);
  Rule rule{.match = match_named(name, matcher), .source = &matcher.value()};
  switch (rule.match) {
    case Match::type:
    case Match::ignore_order:
      rule.bounded = matcher.find("min") || matcher.find("max");
      if (const auto min = matcher.find("min")) rule.min = min->number(0);
      if (const auto max = matcher.find("max")) rule.max = max->number(0);
      break;
    case Match::regex:
      rule.argument = matcher.at("regex").text();
      break;
    case Match::include:
      rule.argument = matcher.at("value").text();
      break;
    case Match::content_type:
      rule.argument = base_media_type(matcher.at("value").text());
      break;
    case Match::date:
      rule.argument = date_format_of(matcher, name, dialect);
      break;
    case Match::array_contains:
      rule.variants =
          matcher.at("variants").list([&](const Input& one) { return read_variant(one, dialect); });
      break;
    case Match::each_key:
    case Match::each_value: {
      auto inner = std::make_shared<RuleTree>();
      inner->at({{PathStep::any}}).here.rules = read_matchers(matcher.at("rules"), dialect);
      rule.inner = std::move(inner);
      break;
    }
    default:
      break;
  }
  json::at_place(matcher.path(), [&] { compile_argument(rule, name, dialect); });
  return rule;
}

std::vector<Rule> read_matchers(const Input& list, Dialect dialect) {
  return list.list([&](const Input& matcher) { return read_rule(matcher, dialect); });
}

void read_list(const Input& list, Dialect dialect, RuleList& into) {
  for (Rule& rule : read_matchers(list.at("matchers"), dialect))
    into.rules.push_back(std::move(rule));
  if (const auto combine = list.find("combine")) {
    into.any = ascii::same_in_any_case(combine->text(), "OR");
    if (!into.any && !ascii::same_in_any_case(combine->text(), "AND")) {
      combine->refuse_all_but("AND or OR");
    }
  }
}

}  // namespace

RuleTree& RuleTree::at(const std::vector<PathStep>& path) {
  RuleTree* tree = this;
  for (const PathStep& step : path) {
    auto& branch = step.type == PathStep::exact ? tree->exact[step.name]
                   : step.type == PathStep::any ? tree->any
                                                : tree->any_index;
    if (!branch) branch = std::make_unique<RuleTree>();
    tree = branch.get();
  }
  return *tree;
}

RuleTree read_rules(const Input& category, Dialect dialect, const json::Json* names) {
  RuleTree tree;
  if (const auto matchers = category.find("matchers"); matchers && matchers->value().is_array()) {
    read_list(category, dialect, tree.here);
    return tree;
  }
  for (const auto& entry : category.value().items()) {
    const std::string& path = entry.key();
    const Input list(entry.value(), category.path().then_quoted(path));
    const auto steps = names != nullptr && names->contains(path)
                           ? std::vector<PathStep>{{PathStep::exact, path}}
                           : json::at_place(list.path(), [&] { return parse_path(path); });
    read_list(list, dialect, tree.at(steps).here);
  }
  return tree;
}

}  // namespace mini_broker::pact
