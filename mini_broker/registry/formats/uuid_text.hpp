#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>

namespace mini_broker::registry {

// Sixteen bytes in hex, grouped 8-4-4-4-12.
inline std::string uuid_text(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    const std::size_t size = text.size();
    if (size == 8 || size == 13 || size == 18 || size == 23) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  }
  return text;
}

}  // namespace mini_broker::registry
