#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mini_broker/base/json/input.hpp"
#include "mini_broker/contracts/matching/date_format.hpp"
#include "mini_broker/contracts/matching/path.hpp"
#include "mini_broker/contracts/matching/pattern.hpp"

namespace mini_broker::pact {

enum class Match {
  equality,
  type,
  regex,
  include,
  integer,
  decimal,
  number,
  boolean,
  null,
  date,
  content_type,
  not_empty,
  semver,
  ignore_order,
  values,
  each_key,
  each_value,
  array_contains,
};

struct RuleTree;

// An item of the example that an array must contain, with the rules for it.
struct Variant {
  std::size_t index = 0;
  std::shared_ptr<const RuleTree> rules;
};

struct Rule {
  Match match = Match::equality;
  // Where it stands in the pact, which must outlive it.
  const json::Json* source = nullptr;
  // The regex, the included text, the date format or the media type.
  std::string argument;
  std::size_t min = 0;
  std::size_t max = std::numeric_limits<std::size_t>::max();
  // Whether it names either of those.
  bool bounded = false;
  std::optional<Pattern> pattern;
  std::optional<DateFormat> format;
  // For eachKey and eachValue: their rules, at the path `$.*`.
  std::shared_ptr<const RuleTree> inner;
  std::vector<Variant> variants;
};

struct RuleList {
  std::vector<Rule> rules;
  // "combine": "OR"
  bool any = false;
};

// The rules of a category, as a tree of their paths.
struct RuleTree {
  RuleList here;
  std::map<std::string, std::unique_ptr<RuleTree>, std::less<>> exact;
  std::unique_ptr<RuleTree> any_index;
  std::unique_ptr<RuleTree> any;

  RuleTree& at(const std::vector<PathStep>& path);
  [[nodiscard]] bool has_branches() const { return !exact.empty() || any_index || any; }
};

// Reads {path: {matchers, combine}}. A path that is a key of `names` means that key, whatever
// characters it has. Throws UsageError, which names the place.
RuleTree read_rules(const json::Input& category, Dialect dialect,
                    const json::Json* names = nullptr);

}  // namespace mini_broker::pact
