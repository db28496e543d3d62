// Generated from mini_broker/model/vocabulary.toml by ./dev generate. Do not edit.
// clang-format off
#pragma once

#include <cstdint>
#include <string_view>

#include "mini_broker/model/point_traits.hpp"

namespace mini_broker {

enum class PointKind : std::uint8_t {
  about_to_append,
  appended,
  about_to_deliver,
  delivered,
  about_to_commit,
  committed,
  processing,
  processed,
  about_to_commit_transaction,
  transaction_committed,
  about_to_abort_transaction,
  transaction_aborted,
  member_joining,
  rebalance_started,
  about_to_assign,
  group_stable,
  member_left,
  coordinator_moved,
  about_to_acknowledge,
  acknowledged,
  released,
  delivery_limit_reached,
  reassignment,
  leader_changed,
  node_stopped,
  node_started,
  request,
  reply,
  registry_call,
};

// In the order of PointKind.
inline constexpr PointTraits point_traits[] = {
    {"about_to_append", Available::reply, false, false},
    {"appended", Available::reply, false, true},
    {"about_to_deliver", Available::reply, true, false},
    {"delivered", Available::connection, true, true},
    {"about_to_commit", Available::reply, true, false},
    {"committed", Available::reply, true, true},
    {"processing", Available::next_step, true, true},
    {"processed", Available::next_step, true, true},
    {"about_to_commit_transaction", Available::reply, false, false},
    {"transaction_committed", Available::reply, false, true},
    {"about_to_abort_transaction", Available::reply, false, false},
    {"transaction_aborted", Available::reply, false, true},
    {"member_joining", Available::reply, false, false},
    {"rebalance_started", Available::next_step, false, true},
    {"about_to_assign", Available::reply, false, false},
    {"group_stable", Available::next_step, false, true},
    {"member_left", Available::next_step, false, true},
    {"coordinator_moved", Available::next_step, false, true},
    {"about_to_acknowledge", Available::reply, true, false},
    {"acknowledged", Available::reply, true, true},
    {"released", Available::nothing, false, true},
    {"delivery_limit_reached", Available::nothing, false, true},
    {"reassignment", Available::next_step, false, true},
    {"leader_changed", Available::nothing, false, true},
    {"node_stopped", Available::next_step, false, true},
    {"node_started", Available::next_step, false, true},
    {"request", Available::reply, false, false},
    {"reply", Available::reply, false, false},
    {"registry_call", Available::connection, false, true},
};

constexpr const PointTraits& traits_of(PointKind kind) {
  return point_traits[static_cast<std::uint8_t>(kind)];
}

constexpr std::string_view name_of(PointKind kind) { return traits_of(kind).name; }

// Throws UsageError with the valid choices.
PointKind point_named(std::string_view name);

}  // namespace mini_broker
