#include "mini_broker/core/faults/moment.hpp"

#include <utility>

namespace mini_broker {

Moment::Moment(PointKind point, Event fact) : Event(std::move(fact)), point(point) {
  if (!group.empty()) groups = {group};
  if (!topic.empty()) cover(*this);
}

void Moment::cover(const Event& event) {
  const TopicPartition place{event.topic, event.partition};
  targets.push_back(event.kind == EventKind::committed ? covered_by_commit(place, event.offset)
                                                       : Target{place, event.first, event.last});
}

}  // namespace mini_broker
