#include "mini_broker/runs/explore/quiet_timer.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace mini_broker::exploring {

void QuietTimer::pass_time() {
  const auto now = std::chrono::steady_clock::now();
  const auto passed = std::chrono::duration_cast<std::chrono::microseconds>(now - last_tick_);
  last_tick_ = now;
  // While this thread waited for a processor, so did the clients, so a late tick counts for less.
  const auto late = std::max<std::chrono::microseconds>(passed - tick, {});
  quiet_ += std::max<std::chrono::microseconds>(tick - late, tick / 4);
  longest_pause_ = std::max(longest_pause_, quiet_);
}

void QuietTimer::note(const Event& event) {
  // A recovery does some things again. A loop does them for ever, and is no progress.
  constexpr int most_repeats = 5;
  const std::size_t identity = std::hash<std::string>{}(
      fmt::format("{} {} {} {} {} {} {}", name_of(event.kind), event.group, event.client,
                  event.topic, event.partition, event.last, event.offset));
  if (++times_seen_[identity] <= most_repeats) quiet_ = {};
}

void QuietTimer::restart() {
  quiet_ = {};
  times_seen_.clear();
}

}  // namespace mini_broker::exploring
