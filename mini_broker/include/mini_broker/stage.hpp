// Generated from mini_broker/model/vocabulary.toml by ./dev generate. Do not edit.
// clang-format off
#pragma once

#include <string>

namespace mini_broker {

// The stages of a partition reassignment, in order.
enum class Stage { replicas_added, caught_up, in_sync, leader_moved, completed };
std::string to_string(Stage stage);

}  // namespace mini_broker
