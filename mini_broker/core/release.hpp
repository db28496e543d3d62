#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

#include "protocol/api_key.hpp"

namespace mini_broker {

// A release of Apache Kafka, whose APIs a cluster keeps to.
struct Release {
  int major_number = 4;
  int minor_number = 3;

  // Such as "3.9" or "3.9.1". Empty for the newest. Throws UsageError.
  static Release named(std::string_view name);

  [[nodiscard]] bool is_newest() const { return *this == Release{}; }
  // The highest version of this API that it had, or -1.
  [[nodiscard]] int max_version(protocol::ApiKey key) const;
  // The level of the feature metadata.version, or 0 if it had none.
  [[nodiscard]] std::int16_t metadata_level() const;

  friend auto operator<=>(const Release&, const Release&) = default;
};

}  // namespace mini_broker
