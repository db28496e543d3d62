#pragma once

#include <cstdint>

#include "mini_broker/core/log/log.hpp"
#include "mini_broker/core/wire/call.hpp"

// What Fetch and ShareFetch have in common.
namespace mini_broker {

// Kafka's fetch.max.bytes.
constexpr std::int64_t most_fetched_bytes = 55LL * 1024 * 1024;

// `sent` is what goes out of the batch.
inline void corrupt_if_asked(Call& call, const TopicPartition& partition, const StoredBatch& batch,
                             protocol::Bytes& sent) {
  auto& records = call.interference.corrupt_records;
  const auto found = records.find(partition);
  if (found == records.end() || found->second > batch.last) return;
  sent = protocol::corrupt_batch(sent, found->second);
  records.erase(found);
}

}  // namespace mini_broker
