#pragma once

#include <cstdint>
#include <span>

#include "mini_broker/model/vocabulary.hpp"

namespace mini_broker {

// What there is at a point for an action to take hold of. Each includes those before it.
enum class Grip : std::uint8_t {
  nothing,
  next_step,   // hold, delay
  connection,  // disconnect
  reply,       // fail, throttle
};

struct PointEntry {
  // The optional fields are the filters and the options of a rule.
  Word word;
  Grip grip = Grip::nothing;
  // A record that it names holds back later ones.
  bool has_ceiling = false;
  // The history has events of this name, so it is also a condition.
  bool is_recorded = false;
};

std::span<const PointEntry> point_table();

// The fields of a point that are options of its rule.
bool is_rule_option(std::string_view field);

}  // namespace mini_broker
