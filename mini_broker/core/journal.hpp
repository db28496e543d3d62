#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>

#include <optional>
#include <unordered_map>

#include <mini_broker/history.hpp>

#include "mini_broker/core/timers.hpp"

namespace mini_broker {

// The events of a cluster, as they happen.
class Journal {
 public:
  Journal(const Timers& real_time, Micros started_at, std::size_t limit, bool debug)
      : real_time_(real_time), started_at_(started_at), limit_(limit), debug_(debug) {}

  void stream_to(std::function<void(const Event&)> sink) { sink_ = std::move(sink); }

  // Numbers and stores the event, and returns its number. Fills in a `detail` that is left empty.
  std::int64_t add(Event&& event);
  // The same, but only counts it if it repeats one of a run of events of its kind. A client that
  // retries in a loop then does not grow the history.
  void add_or_count(Event event);
  // Puts the event before whatever `change` adds. If `change` throws first, it is left out.
  void add_before(Event event, const std::function<void()>& change);

  [[nodiscard]] std::int64_t last_sequence() const { return last_sequence_; }
  // How many of the oldest events are no longer kept.
  [[nodiscard]] std::int64_t dropped() const { return last_sequence_ - std::ssize(entries_); }
  // Both go through the kept events that follow a sequence number. An event lasts for one call.
  bool any_after(std::int64_t sequence, const std::function<bool(const Event&)>& test) const;
  void each_after(std::int64_t sequence, const std::function<void(const Event&)>& visit) const;
  [[nodiscard]] History history(std::int64_t after) const;

 private:
  struct FormHash {
    std::size_t operator()(const Event& form) const;
  };
  // Traffic repeats a few events with other numbers, so entries share the rest as their form. Each
  // form is kept with the count of its entries.
  using Forms = std::unordered_map<Event, std::size_t, FormHash>;

  struct Entry {
    Forms::value_type* form = nullptr;
    Micros time{};
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::int64_t offset = 0;
    int partition = 0;
    int repeats = 0;
  };

  Forms::value_type& share(Event&& form);
  void drop_oldest();
  [[nodiscard]] std::int64_t count_after(std::int64_t sequence) const;

  const Timers& real_time_;
  Micros started_at_;
  std::size_t limit_;
  bool debug_;
  std::int64_t last_sequence_ = 0;
  // What the kept events hold beyond their own size.
  std::size_t held_bytes_ = 0;
  std::deque<Entry> entries_;
  Forms forms_;
  std::optional<Event> preface_;
  std::function<void(const Event&)> sink_;
};

}  // namespace mini_broker
