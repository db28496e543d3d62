#include <cstdint>
#include <stdexcept>
#include <string>
#include <variant>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/model/json/forms.hpp"
#include "mini_broker/model/vocabulary.hpp"

// Points, actions and conditions. The vocabulary has every word and type, so none is named here.
namespace mini_broker::json {
namespace {

// The key that holds the term's name.
std::string tag_of(TermKind kind) {
  if (kind == TermKind::point) return "point";
  return kind == TermKind::action ? "do" : "condition";
}

std::string names_of_words(TermKind kind) {
  std::vector<std::string_view> names;
  for (const Word& word : words_of(kind)) names.push_back(word.name);
  return fmt::to_string(fmt::join(names, ", "));
}

Value read_value(const Input& input, FieldType type) {
  switch (type) {
    case FieldType::flag:
      return input.flag();
    case FieldType::number:
      return input.number();
    case FieldType::text:
      return input.name();
    case FieldType::numbers:
      return read_numbers(input);
    case FieldType::texts:
      return read_names(input);
    case FieldType::assignment:
      return read_assignment(input);
    case FieldType::records:
      return input.list(read_message);
    case FieldType::settings:
      return read_settings(input);
  }
  throw std::logic_error("a field type has no JSON form");
}

struct WriteValue {
  Json operator()(bool flag) const { return flag; }
  Json operator()(std::int64_t number) const { return number; }
  Json operator()(const std::string& name) const { return encode_name(name); }
  Json operator()(const std::vector<int>& numbers) const { return numbers; }
  Json operator()(const std::vector<std::string>& names) const { return write_names(names); }
  Json operator()(const Assignment& assignment) const { return write_assignment(assignment); }
  Json operator()(const Settings& settings) const { return write_settings(settings); }
  Json operator()(const std::vector<Message>& records) const { return write_messages(records); }
};

template <class TermType>
TermType read_term(const Input& input, TermKind kind) {
  const std::string tag = tag_of(kind);
  const auto name = input.find(tag);
  if (!name) {
    input.refuse(fmt::format("missing field \"{}\"; valid choices: {}", tag, names_of_words(kind)));
  }
  TermType term(name->text());
  at_place(name->path(), [&] { word_named(kind, term.name); });
  for (const auto& entry : input.entries()) {
    const std::string& field = entry.first;
    if (field == tag) continue;
    const auto type = at_place(
        input.path(), [&] { return type_of_field(kind, term.name, field); }, &entry.second.path());
    // Here null is refused, not skipped: a filter that is left out matches everything.
    term.fields.emplace(field, read_value(entry.second, type));
  }
  at_place(input.path(), [&] { check_fields(kind, term); });
  return term;
}

Json write_term(const Term& term, TermKind kind) {
  Json object;
  object[tag_of(kind)] = encode_name(term.name);
  for (const auto& [field, value] : term.fields) {
    object[encode_name(field)] = std::visit(WriteValue{}, value);
  }
  return object;
}

}  // namespace

Action read_action(const Input& input) { return read_term<Action>(input, TermKind::action); }

Condition read_condition(const Input& input) {
  if (input.find("condition")) return read_term<Condition>(input, TermKind::condition);
  if (input.find("point")) return read_term<Point>(input, TermKind::point);
  input.refuse(fmt::format(R"(missing field "condition" or "point"; conditions: {})",
                           names_of_words(TermKind::condition)));
}

RuleSpec read_rule(const Input& input) {
  input.allow_only({"when", "then"});
  return {.when = read_term<Point>(input.at("when"), TermKind::point),
          .then = input.at("then").list(read_action)};
}

Json write_action(const Action& action) { return write_term(action, TermKind::action); }

Json write_condition(const Condition& condition) {
  return write_term(condition, TermKind::condition);
}

Json write_rule(const RuleSpec& rule) {
  Json object;
  object["when"] = write_term(rule.when, TermKind::point);
  Json& then = object["then"] = Json::array();
  for (const Action& action : rule.then) then.push_back(write_action(action));
  return object;
}

}  // namespace mini_broker::json

namespace mini_broker {

std::string to_json(const RuleSpec& rule) { return json::compact(json::write_rule(rule)); }

RuleSpec rule_from_json(std::string_view text) {
  const json::Json document = json::parse(text);
  return json::read_rule(json::Input(document));
}

}  // namespace mini_broker
