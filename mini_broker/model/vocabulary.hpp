#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <mini_broker/faults.hpp>
#include <mini_broker/term.hpp>

// The words of points, actions and conditions, as vocabulary.toml has them.
namespace mini_broker {

// In the order of the alternatives of Value.
enum class FieldType { flag, number, text, numbers, texts, assignment, records, settings };

// What a builder takes. It is finer than the FieldType that stores it.
enum class ParameterType {
  flag,
  number,
  text,
  numbers,
  texts,
  assignment,
  records,
  settings,
  // Stored as numbers.
  duration,
  offset,
  record,
  rule,
  partition,  // With "topic" beside it.
  // Stored as text.
  error,
  stage,
};

enum class TermKind { point, action, condition };

struct Field {
  std::string_view name;
  ParameterType type;
  std::int64_t least;
  // If 0, its type decides.
  std::int64_t most;
  // An action that needs it may take it from its rule's point.
  bool from_point;
  bool is_rule_option;
  // If empty, any text will do.
  std::vector<std::string_view> choices;
};

struct Parameter {
  std::string_view field;
  ParameterType type;
  bool may_omit = false;
};

using Signature = std::vector<Parameter>;

struct Word {
  std::string_view name;
  std::vector<std::string_view> required;
  // For a point, its filters and the options of its rule.
  std::vector<std::string_view> optional;
  // Its builder in languages that can name arguments, and its builders in those that cannot.
  Signature parameters;
  std::vector<Signature> overloads;
};

struct FaultSet {
  std::string_view name;
  Faults faults;
};

// The generated tables. Those that belong to an enum are in its order.
const std::vector<Field>& field_table();
const std::vector<Word>& point_words();
const std::vector<Word>& action_words();
const std::vector<Word>& condition_words();
const std::vector<std::string_view>& stage_names();
const std::vector<std::string_view>& fault_names();
const std::vector<FaultSet>& fault_sets();

const std::vector<Word>& words_of(TermKind kind);

// These throw UsageError with the valid choices if the term or its field is unknown.
std::size_t index_of_word(TermKind kind, std::string_view name);
const Word& word_named(TermKind kind, std::string_view name);
FieldType type_of_field(TermKind kind, std::string_view name, std::string_view field);

// For a field that some word has.
const Field& field_named(std::string_view field);
inline bool is_rule_option(std::string_view field) { return field_named(field).is_rule_option; }

// Throws UsageError for an unknown field, a wrong type or an impossible value.
void check_fields(TermKind kind, const Term& term);

// Throws UsageError if a required field is missing.
void check_complete(TermKind kind, const Term& term);

}  // namespace mini_broker
