#pragma once

#include <charconv>
#include <string_view>
#include <system_error>

namespace mini_broker {

// False unless all of the text is a number that fits.
template <class Number>
bool read_number(std::string_view text, Number& number, int base) {
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number, base);
  return result.ec == std::errc{} && result.ptr == end;
}

}  // namespace mini_broker
