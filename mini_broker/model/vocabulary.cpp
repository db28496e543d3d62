#include "mini_broker/model/vocabulary.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/model/arguments.hpp"
#include "mini_broker/model/point_kind.hpp"
#include "protocol/error_code.hpp"

namespace mini_broker {
namespace {

constexpr std::string_view kind_names[] = {"point", "action", "condition"};

FieldType stored_as(ParameterType type) {
  if (type >= ParameterType::error) return FieldType::text;
  return type >= ParameterType::duration ? FieldType::number : static_cast<FieldType>(type);
}

std::int64_t largest(const Field& field) {
  if (field.most != 0) return field.most;
  const ParameterType type = field.type;
  // Times are kept in microseconds, and offsets get 1 added.
  constexpr std::int64_t century_ms = 100LL * 366 * 24 * 3600 * 1000;
  if (type == ParameterType::duration) return century_ms;
  if (type == ParameterType::offset || type == ParameterType::record)
    return std::numeric_limits<std::int64_t>::max() - 1;
  return std::numeric_limits<int>::max();
}

const Field& field_of(const Word& word, std::string_view field) {
  if (std::ranges::count(word.required, field) + std::ranges::count(word.optional, field) == 0) {
    std::vector<std::string_view> fields = word.required;
    fields.insert(fields.end(), word.optional.begin(), word.optional.end());
    refuse("{} has no field \"{}\"; its fields are {}", word.name, field, list_of(fields));
  }
  return field_named(field);
}

void check_choice(const Term& term, std::string_view field, const std::string& value,
                  const std::vector<std::string_view>& choices) {
  if (std::ranges::count(choices, value) != 0) return;
  refuse("{}: \"{}\" is \"{}\"; the choices are {}", term.name, field, value, list_of(choices));
}

void check_text(const Term& term, const Field& field, const std::string& value) {
  if (value.empty()) refuse("{}: \"{}\" is empty", term.name, field.name);
  if (field.type == ParameterType::error) {
    auto names = protocol::error_names();
    std::erase(names, name_of(protocol::ErrorCode::none));
    check_choice(term, field.name, value, names);
  } else if (!field.choices.empty()) {
    check_choice(term, field.name, value, field.choices);
  }
}

void check_assignment(const Term& term, const Assignment& assignment) {
  std::map<std::string_view, std::map<int, std::string_view>> owners;
  for (const auto& [member, partitions] : assignment) {
    for (const auto& [topic, numbers] : partitions) {
      auto& of_topic = owners[topic];
      for (const int number : numbers) {
        if (number < 0)
          refuse("{}: \"members\" gives {} partition {} of {}", term.name, member, number, topic);
        const auto [owner, is_new] = of_topic.try_emplace(number, member);
        if (is_new) continue;
        refuse("{}: \"members\" gives {} twice, to {} and to {}", term.name,
               TopicPartition{topic, number}, owner->second, member);
      }
    }
  }
}

}  // namespace

const std::vector<Word>& words_of(TermKind kind) {
  if (kind == TermKind::point) return point_words();
  return kind == TermKind::action ? action_words() : condition_words();
}

std::size_t index_of_word(TermKind kind, std::string_view name) {
  const std::vector<Word>& words = words_of(kind);
  const auto found = std::ranges::find(words, name, &Word::name);
  if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  std::vector<std::string_view> names;
  names.reserve(words.size());
  for (const Word& word : words) names.push_back(word.name);
  refuse("unknown {} \"{}\"; the choices are {}", kind_names[static_cast<int>(kind)], name,
         list_of(names));
}

const Word& word_named(TermKind kind, std::string_view name) {
  return words_of(kind)[index_of_word(kind, name)];
}

PointKind point_named(std::string_view name) {
  return static_cast<PointKind>(index_of_word(TermKind::point, name));
}

const Field& field_named(std::string_view field) {
  const auto found = std::ranges::find(field_table(), field, &Field::name);
  invariant(found != field_table().end(), "no word has the field {}", field);
  return *found;
}

FieldType type_of_field(TermKind kind, std::string_view name, std::string_view field) {
  return stored_as(field_of(word_named(kind, name), field).type);
}

void check_fields(TermKind kind, const Term& term) {
  const Word& word = word_named(kind, term.name);
  for (const auto& [name, value] : term.fields) {
    const Field& field = field_of(word, name);
    if (value.index() != static_cast<std::size_t>(stored_as(field.type))) {
      refuse("{}: \"{}\" has the wrong type", term.name, name);
    }
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      if (*number >= field.least && *number <= largest(field)) continue;
      refuse("{}: \"{}\" is {}, but must be from {} to {}", term.name, name, *number, field.least,
             largest(field));
    }
    if (const auto* text = std::get_if<std::string>(&value)) check_text(term, field, *text);
    if (const auto* assignment = std::get_if<Assignment>(&value))
      check_assignment(term, *assignment);
  }
  if (kind == TermKind::action) return;
  const Arguments given(term);
  if (given.has("record") && !(given.has("topic") && given.has("partition"))) {
    refuse("{}: \"record\" needs \"topic\" and \"partition\"", term.name);
  }
  if (given.has("partition") && !given.has("topic"))
    refuse("{}: \"partition\" needs \"topic\"", term.name);
}

void check_complete(TermKind kind, const Term& term) {
  for (const std::string_view field : word_named(kind, term.name).required) {
    if (!term.fields.contains(field)) refuse("{} needs \"{}\"", term.name, field);
  }
}

std::string to_string(Stage stage) {
  return std::string(stage_names()[static_cast<std::size_t>(stage)]);
}

std::optional<Stage> Arguments::stage(std::string_view field) const {
  if (!has(field)) return std::nullopt;
  return static_cast<Stage>(std::ranges::find(stage_names(), text(field)) - stage_names().begin());
}

}  // namespace mini_broker
