#pragma once

#include <cstdint>
#include <string_view>

namespace mini_broker {

// What an action can act on at a point. Each includes those before it.
enum class Available : std::uint8_t {
  nothing,
  next_step,   // hold, delay
  connection,  // disconnect
  reply,       // fail, throttle
};

struct PointTraits {
  std::string_view name;
  Available available;
  // A record that it names holds back later ones.
  bool has_ceiling;
  // The history has events of this name, so it is also a condition.
  bool is_recorded;
};

}  // namespace mini_broker
