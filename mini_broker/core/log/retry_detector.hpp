#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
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

  // The append that was not acknowledged, and where it came from.
  struct Original {
    std::int64_t event = 0;
    std::uint64_t connection = 0;
  };
  // Whether a connection is known to be another producer's, though it has the same client name.
  using IsOther = std::function<bool(std::uint64_t connection)>;

  void suspect(const std::string& client, const protocol::Bytes& batch, Original original);
  // The records of a stored batch that repeat suspected ones. Those are then forgotten.
  std::optional<Repeat> find_repeat(const std::string& client, const protocol::Bytes& batch,
                                    const IsOther& is_other);
  void clear() { suspects_.clear(); }

 private:
  struct Suspects {
    std::unordered_multimap<std::size_t, Original> by_record;
    // A retry comes within a few batches. After these the client's batches go unread again.
    int batches_to_watch = 0;
    std::int64_t latest_event = 0;
  };

  std::map<std::string, Suspects> suspects_;
};

}  // namespace mini_broker
