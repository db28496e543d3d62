// How a thread tells the host that it waits, and until when.
#pragma once

#include <poll.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "mini_broker/runs/clock/hooks/member.hpp"

namespace mini_broker::virtual_time {

// A thread that is cancelled, or leaves by longjmp, runs no destructor here. Its wait then stays
// published, which does no harm: the host also asks the kernel whether a thread sleeps.
class Wait {
 public:
  struct Terms {
    Nanos deadline = never;
    Waker waker = Waker::futex;
    bool is_outside = false;
    // The deadline is put off to a multiple of this. That hides how often the clock had been read.
    Nanos grain = millisecond;
    // False for a call that mostly returns at once, and so is not worth waking the host for.
    bool may_block = true;
    // It will call `settle` or `sleep`, and the host need not look before that.
    bool settles = false;
  };

  Wait(Member& member, const Terms& terms);
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;
  ~Wait() { end(); }

  // The longest that the thread may now really sleep.
  [[nodiscard]] timespec real_limit() const;
  // The thread has no more to do than to sleep, on its slot or else on these descriptors.
  void settle(std::span<const pollfd> polled = {});
  // Sleeps until someone ends the wait, or for `real_limit`. False if a signal handler ran.
  bool sleep();
  // Returns how it ended: still `waiting` if nobody else ended it.
  Phase end();

  [[nodiscard]] bool is_over() const { return member_.slot->wait != which_; }
  [[nodiscard]] std::uint32_t which() const { return which_; }

 private:
  Member& member_;
  Nanos deadline_;
  std::uint32_t which_;
  bool will_settle_;
  bool has_ended_ = false;
};

// Returns once all other threads wait and this one is chosen, or time passes at its real pace.
// A thread that another has started or woken then does not race that one.
void wait_for_turn(Member& member);

// A call that has no deadline, and that only another thread can end.
template <class Call>
auto wait_idly(const Call& call) {
  Member* member = Member::self();
  if (member == nullptr) return call();
  const Wait wait(*member, {});
  return call();
}

// For a call that we cannot wake. `attempt` makes it with a short real timeout, and returns false
// if that ran out. Returns false at the deadline.
template <class Attempt>
bool wait_in_slices(Member& member, Nanos deadline, const Attempt& attempt) {
  while (member.peek() < deadline) {
    const Wait wait(member, {.deadline = deadline, .waker = Waker::itself});
    if (attempt(millisecond)) return true;
  }
  return attempt(0);
}

enum class Woken { by_signal_call, at_deadline, by_handler, for_nothing };

// A timed wait on a condition variable, semaphore or futex. The thread sleeps on its own slot,
// where the host can wake it, and the hooks of the calls that signal `object` find it there.
class ObjectWait {
 public:
  ObjectWait(Member& member, const void* object, Nanos deadline);
  ObjectWait(const ObjectWait&) = delete;
  ObjectWait& operator=(const ObjectWait&) = delete;
  ~ObjectWait();

  // With `just_once` it also returns, for nothing, after Wait::real_limit.
  Woken sleep(bool just_once = false);

 private:
  Member& member_;
  Nanos deadline_;
  Wait wait_;
  Sleeper* sleeper_;
};

// Wakes up to `most` of the ObjectWaits on `object`, longest waiting first. Returns how many.
// A signal handler may call it.
int wake_sleepers(const void* object, int most);
void free_sleeper(Member& member);
void forget_sleepers();

}  // namespace mini_broker::virtual_time
