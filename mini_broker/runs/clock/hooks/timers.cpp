#include "mini_broker/runs/clock/hooks/timers.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstddef>
#include <cstring>

namespace mini_broker::virtual_time {
namespace {

struct FileTimer {
  // One more than the descriptor, so that 0 is none.
  std::atomic<int> key;
  std::atomic<Page*> page;
  std::atomic<Nanos> deadline;
  std::atomic<Nanos> interval;
};

Slots<FileTimer> file_timers;

FileTimer* find_timer(int descriptor) {
  for (FileTimer& timer : file_timers) {
    if (descriptor >= 0 && timer.key == descriptor + 1) return &timer;
  }
  return nullptr;
}

FileTimer* add_timer(int descriptor) {
  FileTimer* timer = file_timers.claim([descriptor](FileTimer& candidate) {
    int none = 0;
    return candidate.key.compare_exchange_strong(none, descriptor + 1);
  });
  if (timer == nullptr) return nullptr;
  timer->deadline = never;
  timer->interval = 0;
  return timer;
}

itimerspec setting_of(Member& member, const FileTimer& timer) {
  const Nanos deadline = timer.deadline;
  return {timespec_of(timer.interval),
          timespec_of(deadline == never ? 0 : std::max<Nanos>(deadline - member.peek(), 1))};
}

// A timer does not tell its clock, but no machine has been up for half the time since 1970.
Nanos deadline_of(Member& member, const timespec& time, bool is_absolute) {
  if (nanos_of(time) == 0) return never;
  if (!is_absolute) return member.deadline_after(nanos_of(time));
  const bool is_wall = nanos_of(time) > member.page->wall_start / 2;
  return member.deadline_at(is_wall ? CLOCK_REALTIME : CLOCK_MONOTONIC, time);
}

// Threads that are polling have published a deadline that left the new timer out.
void wake_pollers(Member& member, Nanos deadline) {
  const std::int32_t process = member.slot->id.load().process;
  for (ThreadSlot& slot : member.page->threads) {
    if (slot.id.load().process != process || slot.waker != Waker::socket ||
        ThreadSlot::phase_of(slot.wait) != Phase::waiting || slot.deadline <= deadline) {
      continue;
    }
    sockaddr_un address{.sun_family = AF_UNIX};
    std::memcpy(address.sun_path, slot.address.load().data(), socket_name_length);
    MINI_BROKER_REAL(sendto)
    (member.wake_socket(), "", 1, MSG_DONTWAIT, reinterpret_cast<sockaddr*>(&address),
     offsetof(sockaddr_un, sun_path) + socket_name_length);
  }
}

// A timer that sends a signal stays real, so time keeps its real pace until that has come.
void pace_for_signal(std::atomic<PaceSlot*>& pace, Nanos span, bool repeats) {
  Member* member = Member::self();
  if (member == nullptr || (pace == nullptr && span == 0)) return;
  if (pace == nullptr) pace = member->claim_pace(/*is_for_timer=*/true);
  PaceSlot* slot = pace;
  if (slot == nullptr) return;
  constexpr Nanos time_to_deliver = 10 * millisecond;
  const bool is_endless = repeats || span > never / 2;
  if (span != 0) slot->until = is_endless ? never : real_now() + span + time_to_deliver;
  if (span != 0 || pace.exchange(nullptr) == nullptr) return;
  slot->until = 0;
  slot->process = 0;
}

// By a hash of the timer. The first is that of `alarm`.
std::array<std::atomic<PaceSlot*>, 64> signal_paces;

std::atomic<PaceSlot*>& pace_of(timer_t timer) {
  return signal_paces[1 + reinterpret_cast<std::uintptr_t>(timer) % (signal_paces.size() - 1)];
}

}  // namespace

Nanos fire_timers(Member& member) {
  Nanos next = never;
  for (FileTimer& timer : file_timers) {
    const int descriptor = timer.key - 1;
    if (descriptor < 0 || timer.page != member.page) continue;
    const Nanos now = member.peek();
    const Nanos interval = timer.interval;
    Nanos due = timer.deadline;
    if (due <= now &&
        timer.deadline.compare_exchange_strong(
            due, interval == 0 ? never : due + ((now - due) / interval + 1) * interval)) {
      const KeptErrno kept;
      const itimerspec at_once{.it_value = {.tv_nsec = 1}};
      pollfd readable{.fd = descriptor, .events = POLLIN};
      if (MINI_BROKER_REAL(timerfd_settime)(descriptor, 0, &at_once, nullptr) == 0)
        MINI_BROKER_REAL(poll)(&readable, 1, 10);
    }
    next = std::min<Nanos>(next, timer.deadline);
  }
  return next;
}

bool is_timer(int descriptor) { return find_timer(descriptor) != nullptr; }

void forget_timer(int descriptor) {
  FileTimer* timer = find_timer(descriptor);
  if (timer == nullptr || borrows_memory()) return;
  timer->page = nullptr;
  timer->key = 0;
}

void forget_timers() {
  for (FileTimer& timer : file_timers) {
    timer.page = nullptr;
    timer.key = 0;
  }
  for (auto& pace : signal_paces) pace = nullptr;
}

// A thread may begin to read it before it is first set.
MINI_BROKER_HOOK int timerfd_create(int clock, int flags) noexcept {
  const int descriptor = MINI_BROKER_REAL(timerfd_create)(clock, flags);
  forget_timer(descriptor);
  if (descriptor >= 0 && Member::self() != nullptr) add_timer(descriptor);
  return descriptor;
}

MINI_BROKER_HOOK int timerfd_settime(int descriptor, int flags, const itimerspec* wanted,
                                     itimerspec* before) noexcept {
  Member* member = Member::self();
  FileTimer* timer = find_timer(descriptor);
  if (member == nullptr || wanted == nullptr || !is_valid(&wanted->it_value) ||
      !is_valid(&wanted->it_interval)) {
    forget_timer(descriptor);
    return MINI_BROKER_REAL(timerfd_settime)(descriptor, flags, wanted, before);
  }
  const itimerspec disarmed{};
  if (MINI_BROKER_REAL(timerfd_settime)(descriptor, 0, &disarmed, before) != 0) return -1;
  if (timer != nullptr && before != nullptr) *before = setting_of(*member, *timer);
  if (timer == nullptr) timer = add_timer(descriptor);
  if (timer == nullptr) return fail_with(ENOMEM);
  const Nanos deadline = deadline_of(*member, wanted->it_value, (flags & TFD_TIMER_ABSTIME) != 0);
  timer->interval = std::min(nanos_of(wanted->it_interval), never / 4);
  timer->deadline = deadline;
  timer->page = member->page;
  const KeptErrno kept;
  wake_pollers(*member, fire_timers(*member));
  return 0;
}

MINI_BROKER_HOOK int timerfd_gettime(int descriptor, itimerspec* setting) noexcept {
  if (MINI_BROKER_REAL(timerfd_gettime)(descriptor, setting) != 0) return -1;
  Member* member = Member::self();
  const FileTimer* timer = find_timer(descriptor);
  if (member != nullptr && timer != nullptr) *setting = setting_of(*member, *timer);
  return 0;
}

MINI_BROKER_HOOK unsigned alarm(unsigned seconds) noexcept {
  pace_for_signal(signal_paces[0], seconds * second, false);
  return MINI_BROKER_REAL(alarm)(seconds);
}

MINI_BROKER_HOOK int setitimer(__itimer_which_t which, const itimerval* wanted,
                               itimerval* before) noexcept {
  const int result = MINI_BROKER_REAL(setitimer)(which, wanted, before);
  if (result != 0 || which != ITIMER_REAL || wanted == nullptr) return result;
  const timeval& span = wanted->it_value;
  pace_for_signal(signal_paces[0], nanos_of({span.tv_sec, span.tv_usec * microsecond}),
                  timerisset(&wanted->it_interval));
  return result;
}

MINI_BROKER_HOOK int timer_settime(timer_t timer, int flags, const itimerspec* wanted,
                                   itimerspec* before) noexcept {
  Member* member = Member::self();
  if (member == nullptr || wanted == nullptr || !is_valid(&wanted->it_value))
    return MINI_BROKER_REAL(timer_settime)(timer, flags, wanted, before);
  itimerspec real = *wanted;
  if ((flags & TIMER_ABSTIME) != 0 && nanos_of(real.it_value) != 0) {
    const Nanos deadline = deadline_of(*member, real.it_value, true);
    real.it_value = timespec_of(std::max<Nanos>(deadline - member->peek(), 1));
  }
  pace_for_signal(pace_of(timer), nanos_of(real.it_value), nanos_of(real.it_interval) != 0);
  return MINI_BROKER_REAL(timer_settime)(timer, 0, &real, before);
}

MINI_BROKER_HOOK int timer_delete(timer_t timer) noexcept {
  pace_for_signal(pace_of(timer), 0, false);
  return MINI_BROKER_REAL(timer_delete)(timer);
}

}  // namespace mini_broker::virtual_time
