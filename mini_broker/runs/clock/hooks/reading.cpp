// Reading the clock, sleeping, and the one random number that decides a client's timing.
#include <link.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <threads.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <ctime>
#include <utility>

#include "mini_broker/runs/clock/hooks/waiting.hpp"

namespace mini_broker::virtual_time {
namespace {

// Threads that run side by side read the clock in any order. librdkafka counts in microseconds, and
// does not notice. Others keep the wall clock in a double, which a nanosecond would not change.
constexpr Nanos fine_tick = 1;
constexpr Nanos wall_tick = microsecond;

// Returns 0, or EINTR with what is `left`.
int sleep_until(Member& member, Nanos deadline, timespec* left) {
  // A program may count on many short sleeps.
  constexpr Nanos grain = 100 * microsecond;
  do {
    pthread_testcancel();
    if (member.peek() >= deadline) return 0;
  } while (Wait(member, {.deadline = deadline, .grain = grain}).sleep());
  if (left != nullptr) *left = timespec_of(std::max<Nanos>(deadline - member.peek(), 0));
  return EINTR;
}

bool is_librdkafka(void* caller) {
  const KeptErrno kept;
  std::array<char, 16> thread_name{};
  prctl(PR_GET_NAME, thread_name.data());
  if (std::strncmp(thread_name.data(), "rdk:", 4) == 0) return true;
  const auto holds_caller = [](dl_phdr_info* library, std::size_t, void* address) {
    if (std::strstr(library->dlpi_name, "librdkafka") == nullptr) return 0;
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - library->dlpi_addr;
    const auto holds = [offset](const auto& part) { return offset - part.p_vaddr < part.p_memsz; };
    return std::any_of(library->dlpi_phdr, library->dlpi_phdr + library->dlpi_phnum, holds) ? 1 : 0;
  };
  return dl_iterate_phdr(holds_caller, caller) != 0;
}

// Member ids are drawn from it too, so no two threads may have the same.
unsigned jitter_seed(Member& member) {
  if (member.slot->process_number == 0) wait_for_turn(member);
  const std::uint32_t number = member.slot->process_number;
  const std::uint64_t process = number != 0 ? number : mix(1, getpid());
  const std::uint64_t lineage = member.slot->lineage;
  return static_cast<unsigned>(
      mix(mix(member.page->seed, process), lineage != 0 ? lineage : gettid() - getpid()));
}

}  // namespace

MINI_BROKER_HOOK int clock_gettime(clockid_t clock, timespec* time) noexcept {
  Member* member = Member::self();
  const Nanos start = member == nullptr ? -1 : member->start_of(clock);
  if (start < 0) return read_real_clock(clock, time);
  *time =
      timespec_of(start + member->read(start == member->page->wall_start ? wall_tick : fine_tick));
  return 0;
}

MINI_BROKER_HOOK int gettimeofday(timeval* time, void* zone) noexcept {
  Member* member = Member::self();
  if (member == nullptr || zone != nullptr) MINI_BROKER_REAL(gettimeofday)(time, zone);
  // The header says that it is never null, but glibc allows it.
  timeval* volatile wanted = time;
  if (member == nullptr || wanted == nullptr) return 0;
  const Nanos now = member->page->wall_start + member->read(wall_tick);
  *time = {now / second, now % second / microsecond};
  return 0;
}

MINI_BROKER_HOOK time_t time(time_t* copy) noexcept {
  Member* member = Member::self();
  if (member == nullptr) return MINI_BROKER_REAL(time)(copy);
  const time_t now = (member->page->wall_start + member->read(fine_tick)) / second;
  if (copy != nullptr) *copy = now;
  return now;
}

MINI_BROKER_HOOK int timespec_get(timespec* time, int base) noexcept {
  Member* member = base == TIME_UTC ? Member::self() : nullptr;
  if (member == nullptr) return MINI_BROKER_REAL(timespec_get)(time, base);
  *time = timespec_of(member->page->wall_start + member->read(fine_tick));
  return base;
}

MINI_BROKER_HOOK int clock_nanosleep(clockid_t clock, int flags, const timespec* time,
                                     timespec* left) {
  Member* member = Member::self();
  if (member == nullptr || member->start_of(clock) < 0 || !is_valid(time))
    return MINI_BROKER_REAL(clock_nanosleep)(clock, flags, time, left);
  if ((flags & TIMER_ABSTIME) != 0)
    return sleep_until(*member, member->deadline_at(clock, *time), nullptr);
  return sleep_until(*member, member->deadline_after(nanos_of(*time)), left);
}

MINI_BROKER_HOOK int nanosleep(const timespec* span, timespec* left) {
  const int error = clock_nanosleep(CLOCK_MONOTONIC, 0, span, left);
  return error == 0 ? 0 : fail_with(error);
}

MINI_BROKER_HOOK int usleep(useconds_t micros) {
  const timespec span = timespec_of(micros * microsecond);
  return nanosleep(&span, nullptr);
}

MINI_BROKER_HOOK unsigned sleep(unsigned seconds) {
  timespec span = timespec_of(seconds * second);
  return nanosleep(&span, &span) == 0 ? 0 : static_cast<unsigned>(span.tv_sec);
}

MINI_BROKER_HOOK __attribute__((weak)) int thrd_sleep(const timespec* span, timespec* left) {
  const int error = clock_nanosleep(CLOCK_MONOTONIC, 0, span, left);
  if (error == 0) return 0;
  return error == EINTR ? -1 : -2;
}

// librdkafka draws its backoffs and its choice of node here, from a seed that differs each run.
// Anyone else may rely on the numbers that follow from their own seed.
MINI_BROKER_HOOK int rand_r(unsigned* seed) noexcept {
  Member* member = Member::self();
  void* caller = __builtin_return_address(0);
  if (member == nullptr || caller == member->other_random_caller)
    return MINI_BROKER_REAL(rand_r)(seed);
  if (caller != member->jitter_caller && !is_librdkafka(caller)) {
    member->other_random_caller = caller;
    return MINI_BROKER_REAL(rand_r)(seed);
  }
  if (std::exchange(member->jitter_caller, caller) == nullptr)
    member->jitter = jitter_seed(*member);
  return MINI_BROKER_REAL(rand_r)(&member->jitter);
}

}  // namespace mini_broker::virtual_time
