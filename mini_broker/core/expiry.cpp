#include "mini_broker/core/expiry.hpp"

#include <cstdint>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/replication.hpp"

namespace mini_broker {
namespace {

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
    broker.groups.expire_offsets();
  broker.groups.erase_unused();
  const std::int64_t idle_since_ms =
      broker.clock.now_ms() - broker.config.number("producer.id.expiration.ms");
  broker.topics.each_partition([&](Partition& partition) {
    expire_records(broker, partition, retention);
    if (partition.producers.forget_idle_since(idle_since_ms))
      broker.topics.partition_changed(partition);
  });
}

}  // namespace mini_broker
