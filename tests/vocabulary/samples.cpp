#include "tests/vocabulary/samples.hpp"

#include <algorithm>
#include <string>

#include "mini_broker/model/vocabulary.hpp"

using namespace mini_broker;

namespace {

using Names = std::vector<std::string_view>;

Value sample_of(const Field& field) {
  const std::string awkward("a\"\\\n\0\xff'", 7);
  if (!field.choices.empty()) return std::string(field.choices[1]);
  switch (field.type) {
    case ParameterType::flag:
      return true;
    case ParameterType::text:
      return field.name == "member" ? awkward : std::string(field.name) + " \"é\"";
    case ParameterType::error:
      return "NOT_COORDINATOR";
    case ParameterType::numbers:
      return std::vector{3};
    case ParameterType::texts:
      return std::vector<std::string>{"a", "b"};
    case ParameterType::assignment:
      return Assignment{{"idle", {}}, {"m", {{"t", {0}}, {"u", {0, 1}}}}};
    case ParameterType::records:
      return std::vector<Message>{{awkward, "v", {{"h", "1"}, {"empty", std::nullopt}}, 0, 5}, {}};
    case ParameterType::settings:
      return Settings{{"retention.ms", "5"}};
    case ParameterType::record:
    case ParameterType::offset:
    case ParameterType::duration:
      return std::int64_t{5'000'000'000};
    default:
      return field.name == "partition" ? 0
             : field.name == "to"      ? 3
                                       : std::max<std::int64_t>(field.least, 2);
  }
}

template <class Kind>
Kind with_fields(std::string_view name, const Names& fields) {
  Kind term{std::string(name)};
  for (const std::string_view field : fields)
    term.fields.emplace(field, sample_of(field_named(field)));
  return term;
}

Names without(Names names, const Names& unwanted) {
  std::erase_if(names, [&](auto name) { return std::ranges::count(unwanted, name) != 0; });
  return names;
}

void add_points(const Word& word, std::vector<RuleSpec>& rules) {
  Names filters = word.optional;
  std::erase_if(filters, is_rule_option);
  std::vector<Names> choices{{}, filters, without(filters, {"record", "partition"})};
  // This one takes every option. Some of them exclude each other.
  if (word.name == "about_to_commit") {
    choices.push_back(without(word.optional, {"always", "no_ceiling"}));
    choices.push_back(without(word.optional, {"times", "deliver_through", "group"}));
  }
  choices.erase(std::unique(choices.begin(), choices.end()), choices.end());
  for (const Names& fields : choices) rules.push_back({with_fields<Point>(word.name, fields)});
}

std::string point_for(std::string_view action) {
  if (action == "corrupt") return "about_to_deliver";
  return action == "fail_registry_call" ? "registry_call" : "about_to_commit";
}

// With all its fields, with each optional one alone, and with all that it can leave to its point.
void add_actions(const Word& word, std::vector<RuleSpec>& rules) {
  RuleSpec& rule = rules.emplace_back(RuleSpec{Point(point_for(word.name))});
  const auto add = [&](Names fields, const Names& more) {
    fields.insert(fields.end(), more.begin(), more.end());
    const auto action = with_fields<Action>(word.name, fields);
    if (std::ranges::count(rule.then, action) == 0) rule.then.push_back(action);
  };
  Names own = word.required;
  std::erase_if(own, [](auto field) { return field_named(field).from_point; });
  add(word.required, word.optional);
  for (const std::string_view field : word.optional) add(word.required, {field});
  add(own, word.optional);
  // C++ would fill in a count of 1 or a status of 503, which means the same.
  if (word.name != "lose_commits" && word.name != "fail_registry_call") add(own, {});
}

}  // namespace

std::vector<RuleSpec> sample_rules() {
  std::vector<RuleSpec> rules;
  for (const Word& word : point_words()) add_points(word, rules);
  for (const Word& word : action_words()) add_actions(word, rules);
  return rules;
}
