#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <stop_token>

#include "mini_broker/core/timers.hpp"

namespace mini_broker {

// The threads that poll a cluster on the virtual clock. Time moves only while all of them rest, and
// they are roused before it moves past something that they may be looking for.
class Pollers {
 public:
  enum class Role {
    awaits_anything,  // Such as a variable of the service's.
    awaits_news,      // An event, the end of a wait, or of a process.
    watches_news,     // The same, but time need not move for its sake.
  };

  struct Poller {
    Role role;
    std::optional<Micros> deadline;
    bool is_resting = false;
    bool is_suspended = false;
    std::int64_t news_seen = 0;
    Micros roused_at{};
    bool has_missed_a_step = true;
  };
  using Handle = std::list<Poller>::iterator;

  struct Summary {
    bool all_rest = true;
    bool any_waits = false;
    std::optional<Micros> next_deadline;
  };

  Handle add(Role role);
  void remove(Handle poller);
  // While it is suspended, it does not count.
  void suspend(Handle poller, bool is_suspended);
  // `resting` is called once the clock may move. Returns when roused, or after that much real time.
  template <class Resting>
  void rest(Handle poller, std::optional<Micros> deadline, Micros longest,
            const std::stop_token& stop, const Resting& resting) {
    std::unique_lock lock(mutex_);
    poller->deadline = deadline;
    poller->is_resting = true;
    lock.unlock();
    resting();
    lock.lock();
    roused_.wait_for(lock, stop, longest, [&] { return !poller->is_resting; });
    poller->is_resting = false;
    poller->deadline.reset();
  }

  void add_news() { ++news_; }
  [[nodiscard]] std::int64_t news() const { return news_; }
  [[nodiscard]] Summary summary();
  // Time is about to move from `now` to `next`, and the journal has had this many events.
  bool rouse(Micros now, Micros next, std::int64_t events);

 private:
  std::atomic<std::int64_t> news_ = 0;
  std::mutex mutex_;
  std::condition_variable_any roused_;
  std::list<Poller> pollers_;
};

}  // namespace mini_broker
