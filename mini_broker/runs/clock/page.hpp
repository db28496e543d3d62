// The memory that a virtual clock shares with the threads and processes on it. All zeros is its
// empty state. The hooks include this too, so it must need nothing of libstdc++ at run time.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <limits>

#include "mini_broker/base/mix.hpp"

namespace mini_broker::virtual_time {

using Nanos = std::int64_t;

constexpr Nanos microsecond = 1'000;
constexpr Nanos millisecond = 1'000'000;
constexpr Nanos second = 1'000'000'000;
constexpr Nanos never = std::numeric_limits<Nanos>::max();

// Names the file that a process maps to join a clock.
constexpr const char* page_variable = "MINI_BROKER_CLOCK";

constexpr Nanos round_up(Nanos time, Nanos grain) {
  return time > never - grain ? never : (time + grain - 1) / grain * grain;
}

template <class Number>
Number raise_to(std::atomic<Number>& number, Number least) {
  Number seen = number;
  while (seen < least && !number.compare_exchange_weak(seen, least)) {
  }
  return std::max(seen, least);
}

// Two numbers that change together.
struct alignas(8) ThreadId {
  std::int32_t process = 0;
  // 0 until the thread has started.
  std::int32_t thread = 0;
};

enum class Phase : std::uint32_t { working, waiting, signalled, expired };

// How a waiting thread learns that its deadline has come.
enum class Waker : std::uint32_t {
  futex,   // On ThreadSlot::wait.
  socket,  // A datagram to ThreadSlot::address.
  itself,  // It looks at the clock every millisecond.
};

// The name that Linux gives a local socket that is bound to none.
struct alignas(8) SocketName : std::array<char, 8> {};
constexpr std::size_t socket_name_length = 6;

// A descriptor that a thread polls, and for which events. Unused if there are none.
struct alignas(8) Watched {
  std::int32_t descriptor = 0;
  std::int32_t events = 0;
};

struct alignas(64) ThreadSlot {
  static constexpr std::uint32_t phase_bits = 3;

  [[nodiscard]] static Phase phase_of(std::uint32_t wait) { return Phase{wait & phase_bits}; }

  // Ends that wait, unless it has ended already.
  bool end(std::uint32_t which, Phase how) {
    return phase_of(which) == Phase::waiting &&
           wait.compare_exchange_strong(which,
                                        (which & ~phase_bits) | static_cast<std::uint32_t>(how));
  }

  std::atomic<ThreadId> id;
  // A count of the thread's waits, and in the lowest bits the phase of the last.
  std::atomic<std::uint32_t> wait;
  std::atomic<Waker> waker;
  std::atomic<Nanos> deadline;
  // It waits for a reply from something that is not on this clock.
  std::atomic<bool> waits_outside;
  std::atomic<bool> has_ended;
  // Set by the clock, in the order in which processes start. Unlike an id, it is the same each run.
  std::atomic<std::uint32_t> process_number;
  // Stands for who started the thread, and after how many others.
  std::atomic<std::uint64_t> lineage;
  std::atomic<SocketName> address;
  // While this equals `wait`, only `end` or one of `watched` can wake the thread. The host then
  // need not ask the kernel about it, which is most of a step's cost.
  std::atomic<std::uint32_t> plain_wait;
  std::array<std::atomic<Watched>, 2> watched;
};

// Keeps time to its real pace, while a socket awaits a reply or a real timer runs.
struct PaceSlot {
  std::atomic<std::int32_t> process;
  // On the real monotonic clock.
  std::atomic<Nanos> until;
  std::atomic<bool> is_for_timer;
};

// A connection that was opened on this clock.
struct Caller {
  static constexpr std::uint32_t ports_of(int own, int called) {
    return static_cast<std::uint32_t>(own) << 16U | static_cast<std::uint32_t>(called);
  }

  std::atomic<std::uint32_t> ports;
  std::atomic<std::int32_t> process;
  // Stands for the thread, and how many it had opened before.
  std::atomic<std::uint64_t> lineage;
};

// Slots are taken from the front, and only the first `used` have ever been.
template <class Slot>
struct Slots {
  [[nodiscard]] Slot* begin() { return all.data(); }
  [[nodiscard]] Slot* end() { return all.data() + used; }

  // The first slot for which `take` is true, or null.
  template <class Take>
  Slot* claim(const Take& take) {
    for (std::uint32_t i = 0; i < all.size(); ++i) {
      raise_to(used, i + 1);
      if (take(all[i])) return &all[i];
    }
    return nullptr;
  }

  std::atomic<std::uint32_t> used;
  std::array<Slot, 4096> all;
};

struct Page {
  static constexpr Nanos standing = never;

  // The time, without the tick that a program's reading adds. `real` reads the real monotonic
  // clock.
  template <class Real>
  Nanos peek(const Real& real) {
    const Nanos offset = flow_offset;
    return offset == standing ? now.load() : raise_to(now, real() + offset);
  }

  // Null if there are too many threads.
  ThreadSlot* claim_thread(ThreadId id, std::uint64_t lineage, std::uint32_t process_number) {
    ThreadSlot* slot = threads.claim([id](ThreadSlot& candidate) {
      ThreadId nobody;
      return candidate.id.compare_exchange_strong(nobody, id);
    });
    if (slot == nullptr) return nullptr;
    slot->lineage = lineage;
    slot->process_number = process_number;
    ++activity;
    return slot;
  }

  static void free_thread(ThreadSlot& slot) {
    slot.wait &= ~ThreadSlot::phase_bits;
    slot.has_ended = false;
    slot.id = ThreadId{};
  }

  void add_caller(std::uint32_t ports, std::int32_t process, std::uint64_t lineage) {
    Caller& caller = callers[callers_added++ % callers.size()];
    caller.process = process;
    caller.lineage = lineage;
    caller.ports = ports;
  }

  [[nodiscard]] const Caller* find_caller(std::uint32_t ports) const {
    const std::size_t added = callers_added;
    for (std::size_t age = 1; age <= std::min(added, callers.size()); ++age) {
      const Caller& caller = callers[(added - age) % callers.size()];
      if (caller.ports == ports) return &caller;
    }
    return nullptr;
  }

  // What the monotonic and the wall clock showed at time 0.
  Nanos monotonic_start;
  Nanos wall_start;
  std::uint64_t seed;
  // The process that moves the time.
  std::int32_t host;

  std::atomic<Nanos> now;
  // While time passes at its real pace, it is this much ahead of the real monotonic clock.
  std::atomic<Nanos> flow_offset;
  // When it last came to a stand, on this clock and on the real one.
  std::atomic<Nanos> stood_at;
  std::atomic<Nanos> stood_at_real;

  // Rises whenever a thread begins or ends a wait.
  std::atomic<std::uint32_t> activity;
  // Whether the host sleeps on `activity` until a thread begins to wait.
  std::atomic<bool> host_listens;

  Slots<ThreadSlot> threads;
  Slots<PaceSlot> paces;
  // As PaceSlot::until, for what has no slot.
  std::atomic<Nanos> paced_until;
  // The local ports that are served on this clock.
  std::array<std::atomic<bool>, 65536> served;
  // The latest connections to those.
  std::atomic<std::size_t> callers_added;
  std::array<Caller, 1024> callers;
};

// What a program that links the hooks gives the clock, to put its own threads on it.
struct LinkedHooks {
  bool (*are_usable)();
  // The calling thread takes this slot until it ends.
  void (*enter)(Page& page, ThreadSlot& slot);
};

}  // namespace mini_broker::virtual_time
