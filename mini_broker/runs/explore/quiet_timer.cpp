#include "mini_broker/runs/explore/quiet_timer.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace mini_broker::exploring {

std::chrono::microseconds QuietTimer::real_time_passed() {
  const auto now = std::chrono::steady_clock::now();
  const auto passed = std::chrono::duration_cast<std::chrono::microseconds>(now - last_tick_);
  last_tick_ = now;
  // While this thread waited for a processor, so did the clients, so a late tick counts for less.
  const auto late = std::max<std::chrono::microseconds>(passed - tick, {});
  return std::max<std::chrono::microseconds>(tick - late, tick / 4);
}

void QuietTimer::pass_time() {
  really_quiet_ = quiet_ += real_time_passed();
  longest_pause_ = std::max(longest_pause_, quiet_);
}

void QuietTimer::pass_time(const virtual_time::Progress& progress) {
  const virtual_time::Progress before = std::exchange(progress_, progress);
  quiet_ += progress.now - before.now;
  really_quiet_ += std::min(real_time_passed(), progress.at_real_pace - before.at_real_pace);
  if (progress.jumped > before.jumped) last_jump_ = last_tick_;
  quiet_steps_ += progress.steps - before.steps;
  longest_pause_ = std::max(longest_pause_, quiet_);
}

bool QuietTimer::has_outlasted(std::chrono::microseconds patience,
                               std::chrono::microseconds horizon) const {
  constexpr std::chrono::milliseconds usual_step{20};
  return has_sat_out(patience, horizon) ||
         (quiet_ >= patience && quiet_steps_ >= horizon / usual_step);
}

void QuietTimer::end_quiet() {
  quiet_ = really_quiet_ = {};
  quiet_steps_ = 0;
}

bool QuietTimer::note(const Event& event) {
  // A recovery does some things again. A loop does them for ever, and is no progress.
  constexpr int most_repeats = 5;
  // A client that starts anew in each round may have a new name each time.
  const std::size_t identity =
      std::hash<std::string>{}(fmt::format("{} {} {} {} {} {}", name_of(event.kind), event.group,
                                           event.topic, event.partition, event.last, event.offset));
  const bool is_member_event =
      event.kind == EventKind::member_joined || event.kind == EventKind::member_left;
  const bool is_repeated = ++times_seen_[identity] > (is_member_event ? 4 : 1) * most_repeats;
  // Work that is done again and again for a commit that is always refused may write new records.
  if (event.kind == EventKind::commit_refused && is_repeated) is_in_refusal_loop_ = true;
  if (event.kind == EventKind::committed && !is_repeated) is_in_refusal_loop_ = false;
  if (is_repeated || is_in_refusal_loop_) return false;
  end_quiet();
  return true;
}

void QuietTimer::restart() {
  end_quiet();
  restarted_at_ = progress_.now;
  times_seen_.clear();
  is_in_refusal_loop_ = false;
}

}  // namespace mini_broker::exploring
