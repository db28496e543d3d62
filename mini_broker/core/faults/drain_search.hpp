#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "mini_broker/model/arguments.hpp"

namespace mini_broker {

class Broker;
class Group;

// Why the group's offset does not cover the record, or nothing if it does.
std::optional<std::string> why_uncommitted(const Group& group, const TopicPartition& partition,
                                           std::int64_t record);

// Looks for a partition that a group has not drained. A wait does so after every input, so each
// look starts where the last one stopped.
class DrainSearch {
 public:
  // Why the condition `drained` does not hold, or nothing if it does.
  std::optional<std::string> go_on(Broker& broker, const Arguments& given);

 private:
  // The first topic that counts, in the order of names, from this name on.
  [[nodiscard]] std::optional<std::string> topic_from(Broker& broker, const Group& group,
                                                      const std::string& name) const;
  std::optional<std::string> search_rest(Broker& broker, const Group& group);

  std::set<std::string> named_;
  std::string topic_;
  std::size_t partition_ = 0;
};

}  // namespace mini_broker
