#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>

#include <mini_broker/history.hpp>

#include "mini_broker/core/base/timers.hpp"

namespace mini_broker {

// The events of a cluster, as they happen.
class Journal {
 public:
  Journal(const Timers& real_time, Micros started_at, std::size_t limit)
      : real_time_(real_time), started_at_(started_at), limit_(limit) {}

  void stream_to(std::function<void(const Event&)> sink) { sink_ = std::move(sink); }

  // Numbers and stores the event, and returns its number.
  std::int64_t add(Event event);
  // The same, but only counts it if it repeats one of a run of events of its kind. A client that
  // retries in a loop then does not grow the history.
  void add_or_count(Event event);
  // Puts the event before whatever `change` adds. If `change` throws first, it is left out.
  void add_before(Event event, const std::function<void()>& change);

  [[nodiscard]] std::int64_t last_sequence() const { return last_sequence_; }
  [[nodiscard]] const std::deque<Event>& events() const { return events_; }
  // The first kept event that follows that sequence number.
  [[nodiscard]] std::deque<Event>::const_iterator following(std::int64_t sequence) const;
  [[nodiscard]] History history(std::int64_t after) const;

 private:
  const Timers& real_time_;
  Micros started_at_;
  std::size_t limit_;
  std::int64_t last_sequence_ = 0;
  // What the kept events hold beyond their own size.
  std::size_t held_bytes_ = 0;
  std::deque<Event> events_;
  std::optional<Event> preface_;
  std::function<void(const Event&)> sink_;
};

}  // namespace mini_broker
