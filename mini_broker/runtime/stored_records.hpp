#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/cluster.hpp>

#include "mini_broker/core/log/log.hpp"

namespace mini_broker {

// What a topic held at one moment. The batches share their bytes with the log, so they are decoded
// without the lock, and one at a time.
class StoredRecords {
 public:
  // Of one partition, or else of all. Throws UsageError.
  StoredRecords(const Cluster& cluster, const std::string& topic, std::optional<int> partition,
                const ReadOptions& options);

  void each(const std::function<void(Message&&)>& visit) const;
  [[nodiscard]] std::vector<Message> all() const;

  struct Size {
    std::size_t records = 0;
    // As stored, and so perhaps compressed.
    std::size_t bytes = 0;
  };
  // By the batches' headers alone.
  [[nodiscard]] Size rough_size() const;

 private:
  struct Part {
    int partition = 0;
    std::int64_t start = 0;
    std::int64_t end = 0;
    std::vector<StoredBatch> batches;
  };

  std::vector<Part> parts_;
  std::size_t limit_;
};

}  // namespace mini_broker
