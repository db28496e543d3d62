#include "mini_broker/model/rule_code.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/model/dialect.hpp"

namespace mini_broker {
namespace {

// Takes the parameter's fields out of the term, and returns them as an argument.
std::optional<std::string> take_argument(Term& term, const Parameter& parameter,
                                         const Dialect& dialect) {
  const Arguments given(term);
  const bool is_pair = parameter.type == ParameterType::partition;
  if (!given.has(parameter.field) || (is_pair && !given.has("topic"))) return std::nullopt;
  std::string text;
  if (parameter.type == ParameterType::rule) {
    text = fmt::format("rule{}", *given.number(parameter.field));
  } else if (parameter.type != ParameterType::flag) {
    text = dialect.argument(given, parameter);
  }
  term.fields.erase(std::string(parameter.field));
  if (is_pair) term.fields.erase("topic");
  return text;
}

struct BuilderCall {
  std::string text;
  // The fields that the builder has no place for.
  Term rest;
};

std::optional<BuilderCall> call_with(TermKind kind, Term term, const Signature& signature,
                                     const Dialect& dialect) {
  const bool can_name = dialect.gap.empty() && !dialect.chains_optional;
  std::vector<std::string> arguments;
  std::size_t gaps = 0;
  bool has_named = false;
  for (const Parameter& parameter : signature) {
    if (dialect.chains_optional && parameter.may_omit) continue;
    const auto argument = take_argument(term, parameter, dialect);
    if (!argument) {
      if (!parameter.may_omit) return std::nullopt;
      ++gaps;
    } else if (can_name && (gaps > 0 || has_named || parameter.type == ParameterType::duration)) {
      has_named = true;
      arguments.push_back(fmt::format("{}={}", parameter.field, *argument));
    } else {
      for (; gaps > 0; --gaps) arguments.emplace_back(dialect.gap);
      arguments.push_back(*argument);
    }
  }
  const auto prefix = kind == TermKind::point ? dialect.point_prefix : dialect.action_prefix;
  return BuilderCall{
      fmt::format("{}{}({})", prefix, dialect.spelling(term.name), fmt::join(arguments, ", ")),
      term};
}

// The call that takes the most of the term's fields.
std::optional<BuilderCall> best_call(TermKind kind, const Term& term, const Dialect& dialect) {
  check_fields(kind, term);
  const Word& word = word_named(kind, term.name);
  std::optional<BuilderCall> best;
  for (const Signature& signature :
       dialect.gap.empty() ? std::span(&word.parameters, 1) : std::span(word.overloads)) {
    auto call = call_with(kind, term, signature, dialect);
    if (call && (!best || call->rest.fields.size() < best->rest.fields.size())) best = call;
  }
  return best;
}

std::string action_code(const Action& action, const Dialect& dialect) {
  auto call = best_call(TermKind::action, action, dialect);
  if (call && dialect.chains_optional) {
    for (const Parameter& parameter : word_named(TermKind::action, action.name).parameters) {
      // Go's method for a partition takes a topic too.
      if (parameter.field == "partition" && parameter.type != ParameterType::partition) continue;
      if (const auto argument = take_argument(call->rest, parameter, dialect))
        call->text += fmt::format(".{}({})", dialect.spelling(parameter.field), *argument);
    }
  }
  return call && call->rest.fields.empty() ? call->text : dialect.plain_action(action);
}

std::string when_code(Term point, const Dialect& dialect) {
  std::erase_if(point.fields, [](const auto& field) { return field.second == Value(false); });
  auto [filtered, rest] =
      best_call(TermKind::point, point, dialect)
          .value_or(BuilderCall{fmt::format("{}(\"{}\")", dialect.plain_point, point.name), point});
  if (const auto pair = take_argument(rest, {"partition", ParameterType::partition}, dialect))
    filtered += fmt::format(".{}({})", dialect.spelling("partition"), *pair);
  std::string options;
  for (const std::string_view name : word_named(TermKind::point, point.name).optional) {
    const Field& field = field_named(name);
    if (const auto argument = take_argument(rest, {name, field.type}, dialect))
      (field.is_rule_option ? options : filtered) +=
          fmt::format(".{}({})", dialect.spelling(name), *argument);
  }
  return fmt::format("kafka.{}({}){}", dialect.spelling("when"), filtered, options);
}

const Dialect& dialect_of(Language language) {
  switch (language) {
    case Language::python:
      return python_dialect;
    case Language::java:
      return java_dialect;
    case Language::go:
      return go_dialect;
    case Language::cpp:
      break;
  }
  return cpp_dialect;
}

}  // namespace

std::string rules_as_code(const std::vector<RuleSpec>& rules, Language language) {
  const Dialect& dialect = dialect_of(language);
  std::set<std::int64_t> awaited;
  std::vector<std::string> statements;
  for (const RuleSpec& rule : rules) {
    std::vector<std::string> actions;
    for (const Action& action : rule.then) actions.push_back(action_code(action, dialect));
    std::string& statement = statements.emplace_back(when_code(rule.when, dialect));
    // A long fault reads best with one step on each line.
    const char* gap = actions.size() > 4 ? "\n    " : "";
    statement +=
        fmt::format(".{}({}{}){}", dialect.spelling("then"), gap,
                    fmt::join(actions, *gap == 0 ? ", " : ",\n    "), dialect.statement_end);
    if (const auto after = Arguments(rule.when).number("after")) awaited.insert(*after);
  }
  std::string code(rules.empty() ? "" : dialect.imports);
  for (std::int64_t number = 0; const std::string& statement : statements) {
    if (awaited.contains(++number))
      code += fmt::format("{}rule{} {} ", dialect.variable_prefix, number, dialect.assignment);
    code += statement + '\n';
  }
  return code;
}

}  // namespace mini_broker
