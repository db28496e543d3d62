#pragma once

#include <charconv>
#include <chrono>
#include <limits>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <fmt/format.h>

#include <mini_broker/term.hpp>

#include "mini_broker/base/json/input.hpp"

// The forms that values take on a command line. The parsers throw UsageError.
namespace mini_broker::cli {

// Empty parts are kept.
std::vector<std::string> split(std::string_view text, char separator);

// As `printable`, but line breaks stay.
std::string printable_lines(std::string_view text);

// Decimal only. CLI11's own conversion reads 010 as 8, and wraps -1 round to a huge seed.
template <class Number>
Number parse_number(std::string_view what, std::string_view text, Number min,
                    Number max = std::numeric_limits<Number>::max()) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  if (result.ec != std::errc{} || result.ptr != end || number < min || number > max) {
    throw UsageError(fmt::format("{}: expected a whole number from {} to {}, found {}", what, min,
                                 max, json::quote(text)));
  }
  return number;
}

// "500ms", "30s", "2m" or "1h". A bare number means seconds.
std::chrono::milliseconds parse_duration(std::string_view what, std::string_view text);

// "orders/0"
TopicPartition parse_partition(std::string_view text);

// The JSON form, or NAME:VALUE,FIELD=VALUE, where bare values fill the required fields in order.
Condition parse_condition(std::string_view text);
Action parse_action(std::string_view text);

}  // namespace mini_broker::cli
