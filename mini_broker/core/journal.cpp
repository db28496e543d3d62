#include "mini_broker/core/journal.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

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

std::int64_t Journal::add(Event&& event) {
  if (preface_) add(*std::exchange(preface_, std::nullopt));
  event.sequence = ++last_sequence_;
  event.time = real_time_.now();
  if (sink_) sink_(event);
  held_bytes_ += bytes_held_by(event);
  event.sequence = 0;
  Entry entry{.time = std::exchange(event.time, {}),
              .first = std::exchange(event.first, 0),
              .last = std::exchange(event.last, 0),
              .offset = std::exchange(event.offset, 0),
              .partition = std::exchange(event.partition, 0),
              .repeats = std::exchange(event.repeats, 0)};
  entry.form = share(std::move(event));
  entries_.push_back(std::move(entry));
  while (entries_.size() > limit_ || (entries_.size() > 1 && held_bytes_ > least_held_bytes &&
                                      held_bytes_ / held_bytes_per_event > limit_)) {
    held_bytes_ -= bytes_held_by(*entries_.front().form);
    entries_.pop_front();
  }
  return last_sequence_;
}

std::shared_ptr<const Event> Journal::share(Event&& form) {
  if (!entries_.empty() && *entries_.back().form == form) return entries_.back().form;
  std::size_t hash = static_cast<std::size_t>(form.kind) * 31 + static_cast<std::size_t>(form.node);
  for (const std::string* name : {&form.client, &form.member, &form.topic})
    hash = hash * 31 + std::hash<std::string>{}(*name);
  auto& recent = recent_forms_[hash % recent_forms_.size()];
  if (!recent || *recent != form) recent = std::make_shared<const Event>(std::move(form));
  return recent;
}

void Journal::add_or_count(Event event) {
  constexpr int look_back = 16;
  const auto identity = [](const Event& of) {
    return std::tie(of.client, of.node, of.error, of.detail);
  };
  auto earlier = entries_.rbegin();
  for (int i = 0; i < look_back && earlier != entries_.rend() && earlier->form->kind == event.kind;
       ++i, ++earlier) {
    if (identity(*earlier->form) == identity(event)) {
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

std::int64_t Journal::count_after(std::int64_t sequence) const {
  return last_sequence_ -
         std::clamp(sequence, last_sequence_ - std::ssize(entries_), last_sequence_);
}

bool Journal::any_after(std::int64_t sequence,
                        const std::function<bool(const Event&)>& test) const {
  Event event;
  const Event* form = nullptr;
  for (auto entry = entries_.end() - count_after(sequence); entry != entries_.end(); ++entry) {
    if (std::exchange(form, entry->form.get()) != entry->form.get()) event = *form;
    event.sequence = last_sequence_ + 1 - (entries_.end() - entry);
    event.time = entry->time;
    event.first = entry->first;
    event.last = entry->last;
    event.offset = entry->offset;
    event.partition = entry->partition;
    event.repeats = entry->repeats;
    if (test(event)) return true;
  }
  return false;
}

void Journal::each_after(std::int64_t sequence,
                         const std::function<void(const Event&)>& visit) const {
  any_after(sequence, [&](const Event& event) {
    visit(event);
    return false;
  });
}

History Journal::history(std::int64_t after) const {
  History history{.dropped = last_sequence_ - std::ssize(entries_),
                  .taken_at = real_time_.now(),
                  .started_at = started_at_};
  history.events.reserve(static_cast<std::size_t>(count_after(after)));
  each_after(after, [&](const Event& event) { history.events.push_back(event); });
  return history;
}

}  // namespace mini_broker
