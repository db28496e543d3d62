#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <vector>

#include <mini_broker/event.hpp>

#include "mini_broker/core/tasks.hpp"
#include "mini_broker/model/point_kind.hpp"

namespace mini_broker {

class Call;
struct RegistryCall;

// A partition that a moment concerns, and which of its records. Partition -1 is a whole topic.
struct Target {
  TopicPartition partition;
  std::int64_t first = 0;
  std::int64_t last = -1;
};

inline Target covered_by_commit(const TopicPartition& partition, std::int64_t offset) {
  return {partition, 0, offset > 0 ? offset - 1 : -1};
}

// One occurrence of a point: the record of its fact, and what a rule can act on there. At a point
// that comes before its fact, `kind` means nothing.
struct Moment : Event {
  Moment(PointKind point, Event fact);

  // One request may cause an event for each of several partitions, and is still one moment.
  void cover(const Event& event);

  PointKind point;
  // A request may name several groups, and an ambiguous one may be for any of several.
  std::vector<std::string> groups;
  std::vector<Target> targets;
  // The request that is on its way in or out.
  std::shared_ptr<Call> call;
  std::shared_ptr<RegistryCall> registry_call;
  // What follows the moment waits for this.
  Pause pause;
};

}  // namespace mini_broker
