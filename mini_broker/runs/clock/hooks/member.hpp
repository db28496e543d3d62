#pragma once

#include <sys/types.h>

#include <cstdint>
#include <ctime>

#include "mini_broker/runs/clock/hooks/real.hpp"
#include "mini_broker/runs/clock/page.hpp"

namespace mini_broker::virtual_time {

struct Sleeper;

// A thread that is on a virtual clock.
struct Member {
  // The calling thread, or null if it is on none.
  static Member* self();

  // A reading by the program. It moves the clock a little, so that no two are equal.
  Nanos read(Nanos tick);
  Nanos peek() { return page->peek(real_now); }
  // What `clock` showed at time 0, or -1 if it is not one of those that tell the time.
  [[nodiscard]] Nanos start_of(clockid_t clock) const;
  Nanos deadline_after(Nanos span);
  [[nodiscard]] Nanos deadline_at(clockid_t clock, const timespec& time) const;

  // The socket that wakes this thread from poll, or -1 if there can be none.
  int wake_socket();
  // Null if there are too many.
  [[nodiscard]] PaceSlot* claim_pace(bool is_for_timer = false) const;

  // Has the thread's things given back when it ends.
  void clean_up_later();

  Page* page;
  ThreadSlot* slot;
  // Stands in when the page has no room. The host then takes its waits for unknown ones.
  ThreadSlot spare_slot;
  // For the child, while `fork` runs.
  ThreadSlot* forked_slot;
  Sleeper* sleeper;
  int socket;
  ino_t socket_inode;
  // Since its last wait.
  std::uint32_t readings;
  std::uint32_t children;
  std::uint32_t connections;
  // It was started by thrd_create, as librdkafka's threads are. Those run only in their turn.
  bool takes_turns;
  unsigned jitter;
  // The last caller of rand_r that was librdkafka, and the last that was not.
  const void* jitter_caller;
  const void* other_random_caller;
};

// Whether this is the child of a vfork, which has its parent's memory but descriptors of its own.
bool borrows_memory();

}  // namespace mini_broker::virtual_time
