#include "mini_broker/runtime/net/held_traffic.hpp"

#include <algorithm>
#include <utility>

#include "mini_broker/base/mix.hpp"

namespace mini_broker {

void HeldTraffic::opened(ConnectionId id, PortPair ports) { lines_[id].ports = ports; }

void HeldTraffic::ended(ConnectionId id) {
  const auto found = lines_.find(id);
  if (found == lines_.end()) return;
  Line& line = found->second;
  line.has_ended = true;
  line.replies.clear();
  if (line.requests.empty()) lines_.erase(found);
}

void HeldTraffic::hold_request(ConnectionId id, Message message) {
  const Micros due = std::chrono::floor<Millis>(driver_->now()) + Millis{1};
  lines_[id].requests.push_back({due, std::move(message)});
}

void HeldTraffic::hold_reply(ConnectionId id, Message message) {
  lines_[id].replies.push_back(std::move(message));
}

std::size_t HeldTraffic::requests_held(ConnectionId id) const {
  const auto found = lines_.find(id);
  return found == lines_.end() ? 0 : found->second.requests.size();
}

bool HeldTraffic::holds_replies() const {
  return std::ranges::any_of(lines_, [](const auto& line) { return !line.second.replies.empty(); });
}

std::optional<Micros> HeldTraffic::next_due() const {
  if (holds_replies()) return Micros{};
  std::optional<Micros> next;
  for (const auto& [id, line] : lines_) {
    if (!line.requests.empty())
      next = std::min(line.requests.front().due, next.value_or(Micros::max()));
  }
  return next;
}

HeldTraffic::Message HeldTraffic::take_first(Micros now, bool only_ended) {
  auto first = lines_.end();
  std::pair<bool, std::uint64_t> first_place;
  for (auto entry = lines_.begin(); entry != lines_.end(); ++entry) {
    Line& line = entry->second;
    if (only_ended && !line.has_ended) continue;
    if (line.replies.empty() && (line.requests.empty() || line.requests.front().due > now))
      continue;
    const std::pair place{line.replies.empty(), rank_of(line)};
    if (first != lines_.end() && place >= first_place) continue;
    first = entry;
    first_place = place;
  }
  if (first == lines_.end()) return nullptr;
  Line& line = first->second;
  ++line.messages_passed;
  Message message;
  if (line.replies.empty()) {
    message = std::move(line.requests.front().message);
    line.requests.pop_front();
  } else {
    message = std::move(line.replies.front());
    line.replies.pop_front();
  }
  if (line.has_ended && line.requests.empty()) lines_.erase(first);
  return message;
}

std::optional<Micros> HeldTraffic::stranger_age() {
  for (auto& [id, line] : lines_) {
    if (!line.has_ended && !is_on_clock(line))
      return std::chrono::duration_cast<Micros>(std::chrono::steady_clock::now() - line.opened_at);
  }
  return std::nullopt;
}

void HeldTraffic::note_request(ConnectionId id) {
  if (driver_ != nullptr)
    (is_on_clock(lines_[id]) ? has_heard_members_ : has_heard_strangers_) = true;
}

// A connection can be accepted before its client has told the clock of it.
bool HeldTraffic::is_on_clock(Line& line) {
  line.is_on_clock = line.is_on_clock || driver_->is_on_clock(line.ports);
  return line.is_on_clock;
}

std::uint64_t HeldTraffic::rank_of(Line& line) {
  if (!line.caller) line.caller = driver_->caller_of(line.ports);
  return mix(mix(seed_ + (order_ << 32U), *line.caller), line.messages_passed);
}

}  // namespace mini_broker
