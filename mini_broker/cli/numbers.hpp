#pragma once

#include <charconv>
#include <limits>
#include <string>
#include <string_view>
#include <system_error>

#include <fmt/format.h>
#include <CLI/App.hpp>

#include <mini_broker/values.hpp>

#include "mini_broker/json/input.hpp"

namespace mini_broker::cli {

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

// `target` is a Number or an optional one.
template <class Number, class Target>
void add_number_option(CLI::App& app, const std::string& name, Target& target,
                       const std::string& description, Number min,
                       Number max = std::numeric_limits<Number>::max()) {
  const auto store = [name, &target, min, max](const std::string& text) {
    target = parse_number(name, text, min, max);
  };
  app.add_option_function<std::string>(name, store, description)->type_name("N");
}

}  // namespace mini_broker::cli
