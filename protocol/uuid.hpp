#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>

namespace mini_broker::protocol {

struct Uuid {
  std::array<uint8_t, 16> bytes{};

  auto operator<=>(const Uuid&) const = default;
  bool is_zero() const { return *this == Uuid{}; }
};

// As Kafka prints it: 22 characters of URL-safe base64.
std::string to_string(Uuid id);

}  // namespace mini_broker::protocol
