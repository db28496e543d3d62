#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/share/share_protocol.hpp"

namespace mini_broker {
namespace {

PartitionSnapshot snapshot_of(const Partition& partition) {
  PartitionSnapshot shown{.leader = partition.leader,
                          .leader_epoch = partition.leader_epoch,
                          .replicas = partition.replica_nodes(),
                          .in_sync = partition.in_sync_nodes(),
                          .log_start = partition.log.start(),
                          .high_watermark = partition.high_watermark,
                          .log_end = partition.log.end()};
  if (const auto& moving = partition.reassignment) {
    shown.reassignment = to_string(moving->stage);
    shown.adding = moving->adding;
    shown.removing = moving->removing;
  }
  return shown;
}

GroupSnapshot snapshot_of(const Group& group) {
  GroupSnapshot shown{.state = std::string(name_of(group.state())),
                      .generation = group.generation,
                      .coordinator = group.coordinator,
                      .assignor = group.protocol->assignor(),
                      .members = group.assignment()};
  for (const auto& [partition, committed] : group.offsets.all()) {
    shown.committed[partition] = committed.offset;
  }
  if (const ShareProtocol* share = ShareProtocol::of(&group)) shown.in_flight = share->snapshot();
  return shown;
}

}  // namespace

Snapshot Broker::snapshot() {
  Snapshot snapshot;
  for (const int node : nodes.all()) {
    snapshot.nodes.push_back({node, nodes.is_running(node)});
  }
  topics.each_partition([&](const Partition& partition) {
    snapshot.topics[partition.id.topic].push_back(snapshot_of(partition));
  });
  for (const auto& [id, group] : groups.all()) {
    if (group.exists) snapshot.groups[id] = snapshot_of(group);
  }
  return snapshot;
}

}  // namespace mini_broker
