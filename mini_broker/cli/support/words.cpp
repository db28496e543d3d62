#include "mini_broker/cli/support/words.hpp"

#include <algorithm>
#include <cstdint>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/model/json/forms.hpp"
#include "mini_broker/model/vocabulary.hpp"

namespace mini_broker::cli {
namespace {

Value short_value(const std::string& field, const std::string& text, FieldType type) {
  if (type == FieldType::text) return text;
  if (type == FieldType::texts) return split(text, '+');
  if (type == FieldType::number) return parse_number<std::int64_t>(field, text, 0);
  refuse("\"{}\" needs the JSON form", field);
}

template <class TermType>
TermType short_term(std::string_view text, TermKind kind) {
  const std::size_t colon = text.find(':');
  TermType term{std::string(text.substr(0, colon))};
  const Word& word = word_named(kind, term.name);
  if (colon == std::string_view::npos) return term;
  auto next_required = word.required.begin();
  for (const std::string& part : split(text.substr(colon + 1), ',')) {
    const std::size_t equals = part.find('=');
    const bool is_bare = equals == std::string::npos;
    if (is_bare && next_required == word.required.end())
      refuse("{}: expected FIELD=VALUE, found {}", term.name, json::quote(part));
    const std::string field = is_bare ? std::string(*next_required++) : part.substr(0, equals);
    const Value value = short_value(field, is_bare ? part : part.substr(equals + 1),
                                    type_of_field(kind, term.name, field));
    if (!term.fields.emplace(field, value).second) refuse("\"{}\" is given twice", field);
  }
  return term;
}

template <class TermType>
TermType parse_term(std::string_view text, TermKind kind, TermType (*read)(const json::Input&)) {
  const auto from_json = [&] {
    const json::Json document = json::parse(text);
    return read(json::Input(document));
  };
  const bool is_json = text.find('{') < text.find(':');
  TermType term = is_json ? from_json() : short_term<TermType>(text, kind);
  check_fields(kind, term);
  check_complete(kind, term);
  return term;
}

}  // namespace

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

std::string printable_lines(std::string_view text) {
  std::vector<std::string> lines = split(text, '\n');
  std::ranges::transform(lines, lines.begin(), printable);
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::chrono::milliseconds parse_duration(std::string_view what, std::string_view text) {
  const std::map<std::string_view, double> units{
      {"ms", 1}, {"", 1e3}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}};
  constexpr double year = 366 * 24 * 3600e3;
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string number(text.substr(0, digits));
  const auto unit = units.find(text.substr(digits));
  char* end = nullptr;
  const double ms = std::strtod(number.c_str(), &end) * (unit == units.end() ? 0 : unit->second);
  if (*end != '\0' || ms < 1 || ms > year) {
    refuse("{}: expected a time such as 500ms, 30s or 2m, from 1ms to a year, found {}", what,
           json::quote(text));
  }
  return std::chrono::milliseconds{static_cast<std::int64_t>(ms)};
}

TopicPartition parse_partition(std::string_view text) {
  const std::vector<std::string> parts = split(text, '/');
  if (parts.size() != 2)
    refuse("expected TOPIC/PARTITION, such as orders/0, found {}", json::quote(text));
  return {parts[0], parse_number("PARTITION", parts[1], 0)};
}

Condition parse_condition(std::string_view text) {
  return parse_term(text, TermKind::condition, json::read_condition);
}

Action parse_action(std::string_view text) {
  return parse_term(text, TermKind::action, json::read_action);
}

}  // namespace mini_broker::cli
