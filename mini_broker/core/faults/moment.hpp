#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/values.hpp>

#include "mini_broker/core/tasks.hpp"

namespace mini_broker {

class Call;

// A partition that a moment concerns, and which of its records. Partition -1 is a whole topic.
struct Target {
  TopicPartition partition;
  std::int64_t first = 0;
  std::int64_t last = -1;
};

inline Target covered_by_commit(const TopicPartition& partition, std::int64_t offset) {
  return {partition, 0, offset > 0 ? offset - 1 : -1};
}

// One occurrence of a point, as rules see it.
struct Moment {
  std::string_view point;
  std::vector<std::string> groups;
  std::string member;
  int member_ordinal = 0;
  std::string client;
  std::vector<Target> targets;
  int node = -1;
  std::string_view api;
  std::string stage;
  int generation = -1;
  std::string transactional_id;
  // The client's name does not tell which of `groups` it acts for.
  bool ambiguous = false;
  // The request that is on its way in or out.
  std::shared_ptr<Call> call;
  // What follows the moment waits for this.
  Pause pause;
};

}  // namespace mini_broker
