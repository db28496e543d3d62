#include "mini_broker/core/base/journal.hpp"

#include <algorithm>
#include <tuple>

namespace mini_broker {
namespace {

// Long names and the assignments of large groups would escape a limit on the count alone.
constexpr std::size_t held_bytes_per_event = 512;
constexpr std::size_t least_held_bytes = std::size_t{16} << 20;

std::size_t bytes_held_by(const Event& event) {
  constexpr std::size_t map_node = 128;
  std::size_t bytes = event.group.size() + event.member.size() + event.client.size() +
                      event.topic.size() + event.owner.size() + event.error.size() +
                      event.detail.size();
  if (event.note) {
    for (const auto& [key, value] : event.note->attributes)
      bytes += map_node + key.size() + value.size();
  }
  if (!event.assignment) return bytes;
  for (const auto& [member, topics] : *event.assignment) {
    bytes += map_node + member.size();
    for (const auto& [topic, numbers] : topics)
      bytes += map_node + topic.size() + numbers.size() * sizeof(int);
  }
  return bytes;
}

}  // namespace

std::int64_t Journal::add(Event event) {
  if (preface_) add(*std::exchange(preface_, std::nullopt));
  event.sequence = ++last_sequence_;
  event.time = real_time_.now();
  if (sink_) sink_(event);
  held_bytes_ += bytes_held_by(event);
  events_.push_back(std::move(event));
  while (events_.size() > limit_ || (events_.size() > 1 && held_bytes_ > least_held_bytes &&
                                     held_bytes_ / held_bytes_per_event > limit_)) {
    held_bytes_ -= bytes_held_by(events_.front());
    events_.pop_front();
  }
  return last_sequence_;
}

void Journal::add_or_count(Event event) {
  constexpr int look_back = 16;
  const auto identity = [](const Event& of) {
    return std::tie(of.client, of.node, of.error, of.detail);
  };
  auto earlier = events_.rbegin();
  for (int i = 0; i < look_back && earlier != events_.rend() && earlier->kind == event.kind;
       ++i, ++earlier) {
    if (identity(*earlier) == identity(event)) {
      ++earlier->repeats;
      return;
    }
  }
  add(std::move(event));
}

void Journal::add_before(Event event, const std::function<void()>& change) {
  if (preface_) add(*std::exchange(preface_, std::nullopt));
  preface_ = std::move(event);
  try {
    change();
  } catch (...) {
    preface_.reset();
    throw;
  }
  if (preface_) add(*std::exchange(preface_, std::nullopt));
}

std::deque<Event>::const_iterator Journal::following(std::int64_t sequence) const {
  const auto kept = static_cast<std::int64_t>(events_.size());
  return events_.end() -
         (last_sequence_ - std::clamp(sequence, last_sequence_ - kept, last_sequence_));
}

History Journal::history(std::int64_t after) const {
  return {.events = {following(after), events_.end()},
          .dropped = last_sequence_ - static_cast<std::int64_t>(events_.size()),
          .taken_at = real_time_.now(),
          .started_at = started_at_};
}

}  // namespace mini_broker
