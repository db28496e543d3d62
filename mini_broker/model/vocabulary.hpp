#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/term.hpp>

// The words of points, actions and conditions, shared by C++ and JSON.
namespace mini_broker {

// In the order of the alternatives of Value.
enum class FieldType { flag, number, text, numbers, texts, assignment, records, settings };

enum class TermKind { point, action, condition };

struct Word {
  std::string_view name;
  std::vector<std::string_view> required;
  std::vector<std::string_view> optional;
};

std::vector<Word> words_of(TermKind kind);

// Throws UsageError with the valid choices if the term or its field is unknown.
const Word& word_named(TermKind kind, std::string_view name);
FieldType type_of_field(TermKind kind, std::string_view name, std::string_view field);

// Throws UsageError for an unknown field, a wrong type or an impossible value.
void check_fields(TermKind kind, const Term& term);

// Throws UsageError if a required field is missing.
void check_complete(TermKind kind, const Term& term);

}  // namespace mini_broker
