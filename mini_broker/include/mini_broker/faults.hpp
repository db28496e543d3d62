// Generated from mini_broker/model/vocabulary.toml by ./dev generate. Do not edit.
// clang-format off
#pragma once

#include <cstdint>
#include <set>
#include <string_view>

// The faults that the explorer tries. See docs/explore.md.
namespace mini_broker {

enum class Fault : std::uint8_t {
  // The group rebalances.
  rebalance,
  // A member called `explorer` joins, takes every partition and leaves without reading.
  handover,
  // The member is removed, as at a session timeout.
  eviction,
  // The next replica leads.
  leader_move,
  // The group's or transaction's coordinator moves.
  coordinator_move,
  // The connection closes before the request is applied.
  lost_request,
  // The connection closes after the request is applied.
  lost_reply,
  // Nothing more that the client sends or processes counts. It is stopped, its session ends, and it
  // starts again. The explorer must be able to restart it.
  crash,
  // The coordinator aborts the open transaction.
  transaction_timeout,
  // The last commit is forgotten, and the member is evicted.
  lost_commit,
  // The member is evicted, and the group's offsets expire.
  expired_offsets,
  // An unclean election removes a batch that was acknowledged.
  lost_write,
};

using Faults = std::set<Fault>;

// Those that any client meets. They are rebalance, handover, eviction, leader_move,
// coordinator_move, lost_request, lost_reply.
Faults default_faults();
// For a service that promises no duplicates only on graceful rebalances. They are rebalance,
// handover.
Faults graceful_faults();
Faults operator+(Faults faults, Fault more);
std::string_view name_of(Fault fault);
// Reads names of faults and of sets, such as "default,crash". Throws UsageError.
Faults faults_named(std::string_view list);

}  // namespace mini_broker
