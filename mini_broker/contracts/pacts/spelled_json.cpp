#include "mini_broker/contracts/pacts/spelled_json.hpp"

#include <utility>

#include <nlohmann/json.hpp>

#include "mini_broker/base/json/source_text.hpp"

namespace mini_broker::pact {
namespace {

using json::Json;

// The contents stand at depth 3: in an interaction, in the list of those, in the pact.
void keep_spellings(Json& value, std::string_view text, int depth) {
  if (depth >= 3 && value.is_number_float() && json::compact(value) != text)
    value = Json::binary({text.begin(), text.end()});
  if (!value.is_structured()) return;
  std::size_t index = 0;
  for (const auto& [spelled_key, member] : json::members_of(text)) {
    if (value.is_array()) {
      keep_spellings(value.at(index++), member, depth + 1);
      continue;
    }
    const auto key = Json::parse('"' + std::string(spelled_key) + '"').get<std::string>();
    if (depth > 2 || key == "contents" || key == "messages" || key == "interactions")
      keep_spellings(value.at(key), member, depth + 1);
  }
}

// `margin` begins each line, and is empty for compact text.
void append_spelled(std::string& out, const Json& value, const std::string& margin) {
  if (value.is_binary()) {
    out.append(value.get_binary().begin(), value.get_binary().end());
  } else if (!value.is_structured() || value.empty()) {
    out += json::compact(value);
  } else {
    const std::string inner = margin.empty() ? "" : margin + "  ";
    char before = value.is_object() ? '{' : '[';
    for (const auto& item : value.items()) {
      out += std::exchange(before, ',') + inner;
      if (value.is_object()) out += json::compact(item.key()) + (margin.empty() ? ":" : ": ");
      append_spelled(out, item.value(), inner);
    }
    out += margin + (value.is_object() ? '}' : ']');
  }
}

}  // namespace

Json parse_pact_document(std::string_view text) {
  Json document = json::parse(text);
  keep_spellings(document, text, 0);
  return document;
}

std::string spelled_compact(const Json& value) {
  std::string text;
  append_spelled(text, value, "");
  return text;
}

std::string spelled_indented(const Json& value) {
  std::string text;
  append_spelled(text, value, "\n");
  return text;
}

Json without_spellings(Json value) {
  if (value.is_binary()) return Json::parse(spelled_compact(value));
  if (value.is_structured()) {
    for (Json& item : value) item = without_spellings(std::move(item));
  }
  return value;
}

}  // namespace mini_broker::pact
