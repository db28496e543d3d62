#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include <mini_broker/report.hpp>

namespace mini_broker {

// Builds the history of group g on orders/0. Each call returns its event, valid until the next.
struct Story {
  Event& add(EventKind kind, std::int64_t first = -1, std::int64_t last = -1,
             const std::string& client = "c1") {
    const auto sequence = static_cast<std::int64_t>(history.events.size()) + 1;
    return history.events.emplace_back(Event{.sequence = sequence,
                                             .kind = kind,
                                             .partition = 0,
                                             .group = "g",
                                             .client = client,
                                             .topic = "orders",
                                             .first = first,
                                             .last = last});
  }
  Event& in_log(EventKind kind, std::int64_t first = -1, std::int64_t last = -1) {
    Event& event = add(kind, first, last, "p1");
    event.group.clear();
    return event;
  }
  Event& in_group(EventKind kind, int generation) {
    Event& event = add(kind);
    event.topic.clear();
    event.generation = generation;
    return event;
  }
  Event& append(std::int64_t first, std::int64_t last) {
    return in_log(EventKind::appended, first, last);
  }
  Event& deliver(std::int64_t first, std::int64_t last) {
    return add(EventKind::delivered, first, last);
  }
  Event& commit(std::int64_t offset, const std::string& client = "c1") {
    Event& event = add(EventKind::committed, -1, -1, client);
    event.offset = offset;
    event.generation = client.empty() ? -1 : 1;
    return event;
  }
  Event& reset(std::int64_t from, std::int64_t to, Reason policy) {
    Event& event = add(EventKind::offset_reset, from);
    event.offset = to;
    event.reason = policy;
    return event;
  }
  Event& process(std::int64_t record, const std::string& client = "c1") {
    return add(EventKind::processed, record, record, client);
  }
  void finish_after_crash(std::int64_t record) {
    add(EventKind::processing_abandoned, record, record).reason = Reason::after_crash;
  }
  void process_all(std::int64_t first, std::int64_t last) {
    for (auto record = first; record <= last; ++record) process(record);
  }

  History history;
};

}  // namespace mini_broker
