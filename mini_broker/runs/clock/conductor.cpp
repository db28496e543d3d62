#include "mini_broker/runs/clock/conductor.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace mini_broker::virtual_time {
namespace {

// For how long time stands before it takes up its real pace. Replies from outside that come sooner,
// and a test's quick calls, then happen at the same moment in every run. A test gets longer on a
// crowded machine.
constexpr Nanos patience_for_outside = 25 * millisecond;
constexpr Nanos patience_for_test = 100 * millisecond;
constexpr Nanos least_patience_for_work = 10 * millisecond;
// So it takes hundreds of short jumps to fall behind, and no long piece of work is enough.
constexpr Nanos most_lag_per_jump = 5 * millisecond;

Nanos nanos_in(Micros time) { return time.count() * microsecond; }

Nanos age_of(std::optional<Nanos>& since, Nanos now) {
  if (!since) since = now;
  return now - *since;
}

}  // namespace

Conductor::Conductor(Micros now, Micros wall_start, std::uint64_t seed)
    : page_(nanos_in(now), nanos_in(wall_start), seed) {}

// Without the ticks that readings have added, which differ between runs.
Micros Conductor::now() {
  const Nanos time = page_.now();
  return Micros{page_.flows() ? time / microsecond : time / millisecond * 1000};
}

void Conductor::add_port(int port, int thread) {
  page_->served.at(static_cast<std::size_t>(port)) = true;
  const std::lock_guard lock(mutex_);
  if (thread != 0) new_servers_.push_back(thread);
}

void Conductor::add_process(int process) {
  const std::lock_guard lock(mutex_);
  new_processes_.push_back(process);
  supervised_.insert(process);
  has_had_processes_ = true;
  interrupt();
}

void Conductor::remove_process(int process) {
  const std::lock_guard lock(mutex_);
  supervised_.erase(process);
  interrupt();
}

ThreadSlot* Conductor::add_thread() {
  const std::lock_guard lock(mutex_);
  return page_->claim_thread({.process = page_->host}, ++threads_added_, 1);
}

std::map<Hindrance, Nanos> Conductor::time_hindered() {
  const std::lock_guard lock(mutex_);
  return time_hindered_;
}

bool Conductor::is_on_clock(PortPair connection) {
  return page_->find_caller(Caller::ports_of(connection.client, connection.server)) != nullptr;
}

std::uint64_t Conductor::caller_of(PortPair connection) {
  const Caller* caller = page_->find_caller(Caller::ports_of(connection.client, connection.server));
  return caller == nullptr ? 0 : mix(census_.number_of(caller->process), caller->lineage);
}

void Conductor::take_turn(DrivenCluster& cluster) {
  // The usual 50 microseconds are as long as a whole step.
  thread_local const int has_sharp_timers = prctl(PR_SET_TIMERSLACK, microsecond);
  std::ignore = has_sharp_timers;

  const std::uint32_t seen = page_->activity;
  cluster.serve({});
  take_in_newcomers();
  const DrivenCluster::Outlook outlook = cluster.outlook();
  Obstacle obstacle = find_obstacle(outlook);
  if (real_monotonic_time() < no_jumps_until_ &&
      (obstacle == Obstacle::none || obstacle == Obstacle::work)) {
    obstacle = Obstacle::lag;
  }
  if (obstacle == Obstacle::none) {
    // What a thread sent just before it slept has arrived by now.
    if (cluster.serve({}) || page_->activity != seen) {
      obstacle = Obstacle::work;
    } else if (step(cluster, outlook)) {
      ++steps_;
      stretch_ = {};
      if (std::exchange(has_woken_, false)) stretch_.was_told = page_.listen(seen, stretch_.pause);
      return;
    } else {
      obstacle = Obstacle::real_time;
    }
  }
  note_hindrance(obstacle);
  if (page_.flows() || has_run_out_of_patience(obstacle)) return follow_real_time(cluster, outlook);
  // A thread tells us just before it sleeps, so then the next look comes soon. Other looks are only
  // for what tells us nothing, such as a thread's end.
  const bool is_at_work = obstacle == Obstacle::work && census_.found_one_at_work();
  if (stretch_.was_told && !is_at_work) stretch_.pause = 30 * microsecond;
  stretch_.was_told = page_.listen(seen, stretch_.pause);
  stretch_.pause = std::min(3 * stretch_.pause, is_at_work ? 5 * millisecond : millisecond);
}

void Conductor::take_in_newcomers() {
  const std::lock_guard lock(mutex_);
  for (const int process : std::exchange(new_processes_, {})) census_.add_process(process);
  for (const int thread : std::exchange(new_servers_, {})) census_.add_server(thread);
  const Nanos now = real_monotonic_time();
  if (now - swept_at_ < 100 * millisecond) return;
  swept_at_ = now;
  census_.sweep();
}

Conductor::Obstacle Conductor::find_obstacle(const DrivenCluster::Outlook& outlook) {
  // A younger connection may be from a thread on the clock that has not yet said so.
  if (outlook.stranger_age && *outlook.stranger_age > Millis{50} * census_.crowding())
    return Obstacle::real_time;
  if (!outlook.is_waited_for && !outlook.stranger_age) return Obstacle::test;
  const Census::Finding finding = census_.look();
  if (finding == Census::Finding::busy) return Obstacle::work;
  if (outlook.stranger_age) return Obstacle::real_time;
  if (finding == Census::Finding::in_debugger) return Obstacle::debugger;
  if (finding == Census::Finding::outside || outlook.is_in_transit) return Obstacle::outside;
  const std::lock_guard lock(mutex_);
  if (!new_processes_.empty()) return Obstacle::work;
  if (!has_had_processes_ && threads_added_ == 0) return Obstacle::real_time;
  if (!std::ranges::all_of(supervised_, [this](int id) { return census_.is_running(id); }))
    return Obstacle::test;
  // A client that the test made itself is not on the clock, and may not have connected yet.
  const bool may_get_strangers = threads_added_ > 0 && page_->callers_added == 0 &&
                                 real_monotonic_time() - started_at_ < patience_for_test;
  return may_get_strangers && page_->now > second ? Obstacle::test : Obstacle::none;
}

bool Conductor::step(DrivenCluster& cluster, const DrivenCluster::Outlook& outlook) {
  Nanos next = outlook.next_event ? round_up(nanos_in(*outlook.next_event), millisecond) : never;
  for (const ThreadSlot* slot : census_.waiting()) next = std::min<Nanos>(next, slot->deadline);
  // That is how programs say "for ever".
  constexpr Nanos longest_jump = 365 * 86'400 * second;
  if (next > page_.now() + longest_jump) return false;
  if (page_.flows()) page_.stand_at(0);
  flow_counted_to_.reset();
  cluster.set_holding(true);
  census_.number_processes();
  if (release_one(cluster) || wake_one()) return true;
  if (cluster.rouse_pollers(Micros{next / microsecond})) return true;
  note_jump(std::max<Nanos>(next - page_.now(), 0));
  page_.stand_at(next);
  // A timer may have ended a wait, so what follows it needs another look.
  if (!cluster.catch_up() && !release_one(cluster)) wake_one();
  return true;
}

bool Conductor::release_one(DrivenCluster& cluster) {
  if (!cluster.release_one()) return false;
  // The jumps of a burst of messages are short too, but their order is worth the wait.
  lag_ = std::max<Nanos>(lag_ - 2 * most_lag_per_jump, 0);
  return true;
}

// A thread with a very short timer can make the clock slower than real time, and the run would then
// miss a limit that it meets in real time.
void Conductor::note_jump(Nanos length) {
  constexpr Nanos most_lag = 3 * second;
  time_jumped_ += length;
  const Nanos now = real_monotonic_time();
  const Nanos cost = std::min(now - std::exchange(jumped_at_, now), most_lag_per_jump);
  lag_ = std::max<Nanos>(lag_ + cost - length, 0);
  if (lag_ >= most_lag) no_jumps_until_ = now + 10 * std::exchange(lag_, 0);
}

bool Conductor::wake_one() {
  const auto rank = [this](const ThreadSlot* slot) {
    return std::pair(slot->deadline.load(),
                     mix(mix(page_->seed, slot->process_number), slot->lineage));
  };
  const auto first = std::ranges::min_element(census_.waiting(), {}, rank);
  if (first == census_.waiting().end() || (*first)->deadline > page_->now) return false;
  page_.wake(**first);
  has_woken_ = true;
  return true;
}

bool Conductor::has_run_out_of_patience(Obstacle obstacle) {
  const Nanos now = real_monotonic_time();
  Nanos passed = now - std::exchange(stretch_.looked_at, now);
  const bool is_same = std::exchange(stretch_.obstacle, obstacle) == obstacle;
  if (obstacle == Obstacle::real_time || obstacle == Obstacle::lag) return true;
  if (obstacle == Obstacle::debugger) return false;
  // The service must see a server's true delay. Most stretches are too short for this to matter.
  if (obstacle != Obstacle::outside && stretch_.age + passed >= millisecond)
    passed /= census_.crowding();
  stretch_.age += passed;
  if (obstacle == Obstacle::test) {
    stretch_.spent_on_test = is_same ? stretch_.spent_on_test + passed : 0;
    return stretch_.spent_on_test >= patience_for_test;
  }
  if (obstacle == Obstacle::outside) {
    if (is_same) stretch_.spent_outside += passed;
    if (stretch_.spent_outside < patience_for_outside) return false;
    page_.flow(patience_for_outside);
    return true;
  }
  if (stretch_.age < least_patience_for_work) return false;
  // Work is measured in processor time, so that a busy machine changes nothing.
  const Nanos worked = age_of(stretch_.processor_time, census_.processor_time());
  const bool spins_on_clock = age_of(stretch_.clock, page_->now) >= 50 * millisecond;
  const Nanos patience = patience_for_work_;
  if (!spins_on_clock && worked < patience && stretch_.age < second + 3 * patience) return false;
  // Perhaps it spins until another thread's sleep ends, and will do so again.
  patience_for_work_ = std::max(patience_for_work_ / 2, least_patience_for_work);
  return true;
}

// Other threads work now and then while one waits for the outside, so work is blamed only later.
void Conductor::note_hindrance(Obstacle obstacle) {
  if (obstacle == Obstacle::outside) {
    stretch_.hindrance = census_.hindrance();
    stretch_.outside_at = real_monotonic_time();
  } else if (obstacle == Obstacle::lag) {
    stretch_.hindrance = Hindrance{Hindrance::Kind::short_timers};
  } else if (obstacle != Obstacle::work) {
    stretch_.hindrance.reset();
  } else if (real_monotonic_time() - stretch_.outside_at > second) {
    stretch_.hindrance = Hindrance{Hindrance::Kind::work};
  }
}

void Conductor::follow_real_time(DrivenCluster& cluster, const DrivenCluster::Outlook& outlook) {
  page_.flow();
  census_.number_processes();
  cluster.set_holding(false);
  cluster.catch_up();
  const Nanos now = page_.now();
  const Nanos flowed = now - std::exchange(flow_counted_to_, now).value_or(now);
  // The explorer has less patience at the real pace, and load must not change its verdict.
  if (stretch_.hindrance == Hindrance{Hindrance::Kind::short_timers}) {
    ++steps_;
    time_jumped_ += flowed;
  } else {
    time_flowed_ += flowed;
  }
  if (stretch_.hindrance) {
    const std::lock_guard lock(mutex_);
    time_hindered_[*stretch_.hindrance] += flowed;
  }
  Nanos next = now + millisecond;
  for (ThreadSlot& slot : page_->threads) {
    if (ThreadSlot::phase_of(slot.wait) == Phase::waiting && slot.deadline <= now) page_.wake(slot);
  }
  if (outlook.next_event) next = std::clamp(nanos_in(*outlook.next_event), now, next);
  // A look at the threads for each request would slow a client that runs in real time.
  for (Nanos left = next - now; left > 0; left = next - page_.now())
    cluster.serve(Micros{left / microsecond + 1});
}

}  // namespace mini_broker::virtual_time
