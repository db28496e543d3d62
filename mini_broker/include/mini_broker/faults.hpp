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
  // A member called `explorer` joins, takes some or all of the partitions, and leaves without
  // reading.
  handover,
  // The member is removed, as at a session timeout. It hears of that at once, or late.
  eviction,
  // The next replica leads.
  leader_move,
  // The group's or transaction's coordinator moves.
  coordinator_move,
  // The connection closes before the request is applied.
  lost_request,
  // The connection closes after the request is applied.
  lost_reply,
  // An instance is killed, and nothing more that it sends or processes counts. Its sessions end,
  // and it starts again.
  crash,
  // The coordinator aborts the open transaction. An instance may exit, and is then started again.
  transaction_timeout,
  // The last commit is forgotten, and the member is evicted.
  lost_commit,
  // The member is evicted, and the group's offsets expire.
  expired_offsets,
  // An unclean election removes a batch that was acknowledged.
  lost_write,
  // The partition moves off its leader, to a new node if no other is free. Each stage has traffic
  // and a lagging replica. It is tried alone and with a rebalance.
  reassignment,
  // The partition's leader or the group's coordinator is down for a while.
  node_restart,
  // Each node is down in turn.
  rolling_restart,
  // An instance gets SIGTERM in mid-stream and starts again, or each does in turn. With
  // `node_restart`, it also does so while a node is down.
  redeploy,
  // One more instance joins, takes some partitions, makes progress and leaves.
  scale_out,
  // An instance freezes in mid-work and loses its partitions. Another gets further, and the first
  // then goes on before it hears.
  zombie,
  // A topic's last partition, its records and any seeded offset are withheld, and the partition is
  // added at the point.
  added_partition,
  // Writes fail for longer than a producer keeps trying. The instance may exit, and is then started
  // again.
  outage,
  // The schema registry is down for as long as a node is. The instance may exit, and is then
  // started again.
  registry_outage,
  // A share group's locks run out, so its records are delivered again and late acknowledgements are
  // refused.
  lock_expiry,
  // Stands for your own faults in a summary. They need not be named.
  custom,
};

using Faults = std::set<Fault>;

// All that ordinary operations cause. They are rebalance, handover, eviction, leader_move,
// coordinator_move, lost_request, lost_reply, crash, transaction_timeout, reassignment,
// node_restart, rolling_restart, redeploy, scale_out, zombie, added_partition, outage,
// registry_outage, lock_expiry.
Faults default_faults();
// For a service that promises no duplicates only on graceful rebalances. They are rebalance,
// handover.
Faults graceful_faults();
Faults operator+(Faults faults, Fault more);
std::string_view name_of(Fault fault);
// Reads names of faults and of sets, such as "default,crash". Throws UsageError.
Faults faults_named(std::string_view list);

}  // namespace mini_broker
