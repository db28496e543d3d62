#include "mini_broker/base/json/source_text.hpp"

#include <algorithm>
#include <set>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/file.hpp"

namespace mini_broker::json {
namespace {

constexpr std::string_view between_values = " \t\r\n,:";

// Removes the first value from the text, and returns it. Empty at the end of an object or list.
std::string_view take_value(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(between_values), text.size()));
  std::size_t end = 0;
  int depth = 0;
  for (bool quoted = false; end < text.size(); ++end) {
    const char letter = text[end];
    if (quoted) {
      if (letter == '\\') ++end;
      quoted = letter != '"';
    } else if (letter == '"') {
      quoted = true;
    } else if (letter == '{' || letter == '[') {
      ++depth;
    } else if (letter == '}' || letter == ']') {
      if (depth-- == 0) break;
    } else if (depth == 0 && between_values.find(letter) != std::string_view::npos) {
      break;
    }
  }
  const std::string_view value = text.substr(0, end);
  text.remove_prefix(value.size());
  return value;
}

bool spells(std::string_view spelled, const std::string& key) {
  if (spelled.find('\\') == std::string_view::npos) return spelled == key;
  return Json::parse(fmt::format("\"{}\"", spelled)) == key;
}

// Where the path leads, or the last place on its way that the text has.
const char* place_of(std::string_view value, const Path& path) {
  const char* place = value.data();
  for (const Path::Step& step : path.steps()) {
    const std::vector<Member> members = members_of(value);
    const auto* key = std::get_if<std::string>(&step);
    const auto found = key == nullptr
                           ? members.begin() + std::min(std::get<std::size_t>(step), members.size())
                           : std::ranges::find_if(
                                 members, [&](const Member& one) { return spells(one.key, *key); });
    if (found == members.end()) break;
    value = found->value;
    place = found->key.empty() ? value.data() : found->key.data();
  }
  return place;
}

// The first repeated key or value past the limit of depth, which `parse` refuses without a path.
const char* first_flaw(std::string_view value, std::size_t depth) {
  const bool is_object = value.starts_with('{');
  if (!is_object && !value.starts_with('[')) return nullptr;
  if (depth == max_document_depth) return value.data();
  std::set<std::string_view> keys;
  for (const Member& member : members_of(value)) {
    if (is_object && !keys.insert(member.key).second) return member.key.data();
    if (const char* flaw = first_flaw(member.value, depth + 1)) return flaw;
  }
  return nullptr;
}

}  // namespace

std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string read_file(const std::string& path, std::size_t max_bytes) {
  std::string text;
  try {
    text = read_bytes(path, max_bytes + 1);
  } catch (const std::system_error& error) {
    throw UsageError("cannot read the file: " + explain(error.code().value()));
  }
  if (text.size() > max_bytes)
    throw UsageError(fmt::format("the file is larger than {} MiB", max_bytes >> 20));
  text.erase(0, text.size() - without_bom(text).size());
  return text;
}

std::vector<Member> members_of(std::string_view text) {
  // The parser passes over it too.
  text = without_bom(text);
  text = take_value(text);
  std::vector<Member> members;
  const bool is_object = text.starts_with('{');
  if (!is_object && !text.starts_with('[')) return members;
  text.remove_prefix(1);
  for (std::string_view first = take_value(text); !first.empty(); first = take_value(text)) {
    members.push_back(is_object ? Member{first.substr(1, first.size() - 2), take_value(text)}
                                : Member{{}, first});
  }
  return members;
}

std::string_view field_of(std::string_view text, const std::string& key) {
  for (const Member& member : members_of(text)) {
    if (spells(member.key, key)) return member.value;
  }
  return {};
}

std::string with_line(std::string_view text, const UsageError& error) {
  std::string message = error.what();
  // The parser's own message has the line.
  if (!Json::accept(text)) return message;
  std::string_view rest = text;
  const std::string_view whole = take_value(rest);
  const auto* known = dynamic_cast<const InputError*>(&error);
  const char* const place = known != nullptr ? place_of(whole, known->path) : first_flaw(whole, 0);
  if (place == nullptr || place == whole.data()) return message;
  return fmt::format("line {}: {}", 1 + std::count(text.data(), place, '\n'), message);
}

}  // namespace mini_broker::json
