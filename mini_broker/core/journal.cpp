#include "mini_broker/core/journal.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "mini_broker/model/event_names.hpp"

namespace mini_broker {
namespace {

// Long names and the assignments of large groups would escape a limit on the count alone.
constexpr std::size_t held_bytes_per_event = 512;
constexpr std::size_t least_held_bytes = std::size_t{16} << 20;

// Entries share these, but each History that is taken has a copy for every event.
std::size_t bytes_of_text(const Event& event) {
  return event.group.size() + event.member.size() + event.client.size() + event.topic.size() +
         event.owner.size() + event.error.size() + event.detail.size() +
         event.transactional_id.size();
}

std::size_t bytes_behind_pointers(const Event& event) {
  constexpr std::size_t map_node = 128;
  std::size_t bytes = 0;
  if (event.extra) {
    // The detail spells out the term and the replicas, so it stands for their size too.
    bytes += sizeof(EventExtra) + event.extra->member_id.size() + event.detail.size();
    bytes += event.extra->principal.size() + event.extra->resource.size();
    for (const std::string& topic : event.extra->topics)
      bytes += sizeof(std::string) + topic.size();
  }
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
  if (event.detail.empty()) event.detail = detail_of(event);
  if (sink_) sink_(event);
  held_bytes_ += bytes_of_text(event);
  event.sequence = 0;
  Entry entry{.time = std::exchange(event.time, {}),
              .first = std::exchange(event.first, 0),
              .last = std::exchange(event.last, 0),
              .offset = std::exchange(event.offset, 0),
              .partition = std::exchange(event.partition, 0),
              .repeats = std::exchange(event.repeats, 0)};
  entry.form = &share(std::move(event));
  ++entry.form->second;
  entries_.push_back(entry);
  while (entries_.size() > limit_ || (entries_.size() > 1 && held_bytes_ > least_held_bytes &&
                                      held_bytes_ / held_bytes_per_event > limit_)) {
    drop_oldest();
  }
  return last_sequence_;
}

std::size_t Journal::FormHash::operator()(const Event& form) const {
  std::size_t hash = 0;
  const auto mix = [&hash]<class... Part>(const Part&... part) {
    ((hash = hash * 1'000'003 + std::hash<Part>{}(part)), ...);
  };
  mix(form.kind, form.node, form.generation, form.cause, form.connection, form.producer_id,
      form.assignment, form.note, form.extra);
  for (const std::string* text : {&form.group, &form.member, &form.client, &form.topic, &form.owner,
                                  &form.error, &form.detail}) {
    if (!text->empty()) mix(*text);
  }
  for (const std::uint8_t byte : form.topic_id) hash = hash * 31 + byte;
  return hash;
}

Journal::Forms::value_type& Journal::share(Event&& form) {
  if (!entries_.empty() && entries_.back().form->first == form) return *entries_.back().form;
  const auto [shared, is_new] = forms_.try_emplace(std::move(form));
  if (is_new) held_bytes_ += bytes_behind_pointers(shared->first);
  return *shared;
}

void Journal::drop_oldest() {
  auto& [form, entries] = *entries_.front().form;
  entries_.pop_front();
  held_bytes_ -= bytes_of_text(form);
  if (--entries > 0) return;
  held_bytes_ -= bytes_behind_pointers(form);
  forms_.erase(forms_.find(form));
}

void Journal::add_or_count(Event event) {
  constexpr int look_back = 16;
  if (event.detail.empty()) event.detail = detail_of(event);
  const auto identity = [](const Event& of) {
    return std::tie(of.client, of.member, of.node, of.error, of.detail);
  };
  auto earlier = entries_.rbegin();
  for (int i = 0;
       i < look_back && earlier != entries_.rend() && earlier->form->first.kind == event.kind;
       ++i, ++earlier) {
    if (identity(earlier->form->first) == identity(event)) {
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
  return last_sequence_ - std::clamp(sequence, dropped(), last_sequence_);
}

bool Journal::any_after(std::int64_t sequence,
                        const std::function<bool(const Event&)>& test) const {
  Event event;
  const Event* form = nullptr;
  for (auto entry = entries_.end() - count_after(sequence); entry != entries_.end(); ++entry) {
    if (std::exchange(form, &entry->form->first) != &entry->form->first) event = *form;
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
  History history{.dropped = dropped(),
                  .taken_at = real_time_.now(),
                  .started_at = started_at_,
                  .debug = debug_};
  history.events.reserve(static_cast<std::size_t>(count_after(after)));
  each_after(after, [&](const Event& event) { history.events.push_back(event); });
  return history;
}

}  // namespace mini_broker
