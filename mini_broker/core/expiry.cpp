#include "mini_broker/core/expiry.hpp"

#include <cstdint>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/replication.hpp"

namespace mini_broker {
namespace {

void expire_group_offsets(Broker& broker) {
  std::map<std::string, std::size_t> had;
  for (const auto& [id, group] : broker.groups.all()) had[id] = group.offsets.all().size();
  broker.groups.expire_offsets();
  if (broker.storage == nullptr) return;
  for (const auto& [id, before] : had) {
    const Group* group = broker.groups.find(id);
    const std::size_t left = group == nullptr ? 0 : group->offsets.all().size();
    if (left < before) broker.storage->offsets_expired(id, before - left);
  }
}

void expire_records(Broker& broker, Partition& partition, Retention retention) {
  const std::int64_t start = partition.log.start();
  apply_retention(broker, partition,
                  /*by_age=*/retention == Retention::all || partition.policy->retention_ms_is_set);
  if (broker.storage != nullptr && partition.log.start() > start)
    broker.storage->records_expired(partition.id, start, partition.log.start() - 1);
}

}  // namespace

void expire_old_data(Broker& broker, Retention retention) {
  if (retention == Retention::all || broker.config.given().contains("offsets.retention.minutes"))
    expire_group_offsets(broker);
  broker.topics.each_partition(
      [&](Partition& partition) { expire_records(broker, partition, retention); });
}

}  // namespace mini_broker
