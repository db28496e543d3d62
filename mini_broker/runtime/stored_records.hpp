#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/cluster.hpp>

#include "protocol/bytes.hpp"
#include "protocol/record_batch.hpp"

namespace mini_broker {

// What a topic held at one moment. The batches share their bytes with the log, so they are decoded
// without the lock, and one at a time.
class StoredRecords {
 public:
  // Of one partition, or else of all. Throws UsageError.
  StoredRecords(const Cluster& cluster, const std::string& topic, std::optional<int> partition,
                const ReadOptions& options);

  [[nodiscard]] std::optional<Message> next();
  [[nodiscard]] std::vector<Message> rest();

 private:
  struct Batch {
    int partition = 0;
    // The offsets that were asked for.
    std::int64_t start = 0;
    std::int64_t end = 0;
    protocol::Bytes bytes;
  };

  std::deque<Batch> unread_;
  Batch current_;
  // What is left of the current batch, with the next record last.
  std::vector<protocol::Record> decoded_;
  std::size_t records_left_;
};

}  // namespace mini_broker
