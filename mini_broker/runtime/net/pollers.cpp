#include "mini_broker/runtime/net/pollers.hpp"

#include <algorithm>

namespace mini_broker {

Pollers::Handle Pollers::add(Role role) {
  const std::lock_guard lock(mutex_);
  return pollers_.insert(pollers_.end(), {role});
}

void Pollers::remove(Handle poller) {
  const std::lock_guard lock(mutex_);
  pollers_.erase(poller);
}

void Pollers::suspend(Handle poller, bool is_suspended) {
  const std::lock_guard lock(mutex_);
  poller->is_suspended = is_suspended;
}

Pollers::Summary Pollers::summary() {
  const std::lock_guard lock(mutex_);
  Summary summary;
  for (const Poller& poller : pollers_) {
    if (poller.is_suspended) continue;
    summary.all_rest = summary.all_rest && poller.is_resting;
    summary.any_waits = summary.any_waits || poller.role != Role::watches_news;
    if (poller.deadline)
      summary.next_deadline =
          std::min(*poller.deadline, summary.next_deadline.value_or(Micros::max()));
  }
  return summary;
}

bool Pollers::rouse(Micros now, Micros next, std::int64_t events) {
  const std::int64_t news = news_ + events;
  // A look costs as much as several jumps, so a service with short timers gets fewer.
  constexpr Millis least_gap{10};
  const std::lock_guard lock(mutex_);
  bool any = false;
  for (Poller& poller : pollers_) {
    const bool is_curious = poller.role == Role::awaits_anything && poller.has_missed_a_step &&
                            next >= poller.roused_at + least_gap;
    const bool is_late = poller.deadline && *poller.deadline <= now;
    if (poller.is_suspended || (!is_curious && !is_late && poller.news_seen == news)) continue;
    poller = {.role = poller.role, .news_seen = news, .roused_at = now, .has_missed_a_step = false};
    any = true;
  }
  if (any) {
    roused_.notify_all();
  } else {
    for (Poller& poller : pollers_) poller.has_missed_a_step = true;
  }
  return any;
}

}  // namespace mini_broker
