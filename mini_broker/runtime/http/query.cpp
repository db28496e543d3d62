#include "mini_broker/runtime/http/query.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/input.hpp"
#include "mini_broker/base/read_number.hpp"

namespace mini_broker::http {
namespace {

// The number that is the whole of the text.
std::string url_decoded(std::string_view text, char plus = ' ') {
  std::string bytes;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text[index] != '%') {
      bytes += text[index] == '+' ? plus : text[index];
      continue;
    }
    const std::string_view digits = text.substr(index + 1, 2);
    unsigned char byte = 0;
    if (digits.size() != 2 || !read_number(digits, byte, 16)) {
      throw UsageError(fmt::format("{} has a % without two hex digits", json::quote(text)));
    }
    bytes += static_cast<char>(byte);
    index += 2;
  }
  return bytes;
}

// Removes and returns the text up to the separator.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

}  // namespace

std::vector<std::string> path_segments(std::string_view path) {
  std::vector<std::string> segments;
  take_until(path, '/');
  while (!path.empty()) segments.push_back(url_decoded(take_until(path, '/'), '+'));
  return segments;
}

Query::Query(std::string_view text) {
  while (!text.empty()) {
    std::string_view pair = take_until(text, '&');
    if (pair.empty()) continue;
    const std::string parameter = url_decoded(take_until(pair, '='));
    add(parameter, url_decoded(pair));
  }
}

Query::Query(std::string_view text, const std::vector<std::string_view>& valid) : Query(text) {
  for (const auto& [parameter, value] : values_) {
    if (std::ranges::count(valid, parameter) == 0) {
      throw UsageError(fmt::format(
          "unknown parameter {}; {}{}", json::quote(parameter),
          valid.empty() ? "this call takes none" : "valid parameters: ", fmt::join(valid, ", ")));
    }
  }
}

void Query::add(const std::string& parameter, std::string value) {
  if (!values_.emplace(parameter, std::move(value)).second) {
    throw UsageError(fmt::format("the parameter {} appears twice", json::quote(parameter)));
  }
}

bool Query::has(const std::string& parameter) const { return values_.contains(parameter); }

std::string Query::name(const std::string& parameter) const {
  const std::string& given = text(parameter);
  if (!json::is_utf8(given)) return given;
  const json::Json value = given;
  return json::Input(value, json::Path(parameter)).name();
}

std::int64_t Query::number(const std::string& parameter, std::int64_t max) const {
  const std::string& given = text(parameter);
  std::int64_t number = 0;
  if (!read_number(given, number, 10) || number < 0 || number > max) {
    throw UsageError(fmt::format("{}: expected a whole number from 0 to {}, found {}", parameter,
                                 max, json::quote(given)));
  }
  return number;
}

int Query::small_number(const std::string& parameter) const {
  return static_cast<int>(number(parameter, std::numeric_limits<int>::max()));
}

TopicPartition Query::partition() const {
  return {.topic = name("topic"), .partition = small_number("partition")};
}

const std::string& Query::text(const std::string& parameter) const {
  const auto found = values_.find(parameter);
  if (found == values_.end()) throw UsageError(fmt::format("missing parameter \"{}\"", parameter));
  return found->second;
}

}  // namespace mini_broker::http
