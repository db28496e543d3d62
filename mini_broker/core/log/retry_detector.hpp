#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "protocol/bytes.hpp"

namespace mini_broker {

// Recognises records that a producer sends again because it never heard that they were stored.
// Equal records in acknowledged appends are the application's own business.
class RetryDetector {
 public:
  struct Repeat {
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::int64_t original_event = 0;
  };

  void suspect(const std::string& client, const protocol::Bytes& batch, std::int64_t event);
  // The records of a stored batch that repeat suspected ones. Those are then forgotten.
  std::optional<Repeat> find_repeat(const std::string& client, const protocol::Bytes& batch);
  void clear() { suspects_.clear(); }

 private:
  struct Suspects {
    std::unordered_multimap<std::size_t, std::int64_t> events_by_record;
    // A retry comes within a few batches. After these the client's batches go unread again.
    int batches_to_watch = 0;
  };

  std::map<std::string, Suspects> suspects_;
};

}  // namespace mini_broker
