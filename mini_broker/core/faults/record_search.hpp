#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mini_broker/model/arguments.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker {

class Broker;
struct Partition;

// Looks for what `has_records` or `has_record` asks for, among the records that a read_committed
// consumer gets. It reads each batch once however often it is asked, so it may go on counting
// records that have since been deleted.
class RecordSearch {
 public:
  // Why it has not found enough, or nothing if it has.
  std::optional<std::string> go_on(Broker& broker, const Arguments& given);

 private:
  struct Progress {
    int leader_epoch = 0;
    std::int64_t next = 0;
    std::int64_t seen = 0;
    std::int64_t matched = 0;
  };

  static void read_on(const Partition& partition, const Arguments& given, std::int64_t wanted,
                      Progress& progress);

  protocol::Uuid topic_id_{};
  std::vector<Progress> partitions_;
};

}  // namespace mini_broker
