#include "indexer.hpp"

#include <algorithm>

void Indexer::operator()(const std::stop_token& stop) const {
  const auto log_change = [&](std::string line, support::PartitionList partitions) {
    if (partitions.empty()) return;
    std::ranges::sort(partitions);
    for (const auto& partition : partitions) line += " " + std::to_string(partition.partition);
    log(line);
  };
  support::Positions done;
  const auto forget = [&](const support::PartitionList& partitions) {
    for (const auto& partition : partitions) done.erase(partition);
  };

  support::Consumer consumer(
      support::with(settings, {{"enable.auto.commit", "false"}}),
      {.assigned = [&](const auto& partitions) { log_change("assigned", partitions); },
       .revoked =
           [&](const support::PartitionList& partitions) {
             // The last moment at which the broker takes this member's word for them.
             if (commit_on_revoke && !done.empty()) consumer.commit(done);
             forget(partitions);
             log_change("revoked", partitions);
           },
       .lost =
           [&](const support::PartitionList& partitions) {
             forget(partitions);
             log_change("lost", partitions);
           }});
  consumer.subscribe({"events"});

  while (const auto record = consumer.poll(stop)) {
    index(*record);
    done[record->partition] = support::Offset{record->offset + 1};
    if ((record->offset + 1) % commit_every != 0) continue;
    if (consumer.commit(*record) == RD_KAFKA_RESP_ERR_NO_ERROR) done.erase(record->partition);
  }
}
