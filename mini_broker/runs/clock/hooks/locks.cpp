// Condition variables, semaphores, futexes, and the rarer calls that wait for another thread.
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstdarg>
#include <cstring>

#include "mini_broker/runs/clock/hooks/sockets.hpp"
#include "mini_broker/runs/clock/hooks/waiting.hpp"

namespace mini_broker::virtual_time {
namespace {

// The calling thread, if this deadline is one for its clock.
Member* member_for(clockid_t clock, const timespec* until) {
  const bool is_known = clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC;
  return is_known && is_valid(until) ? Member::self() : nullptr;
}

// `call` takes a real deadline on `clock`, and returns an error number.
template <class Call>
int call_in_slices(clockid_t clock, const timespec* until, const Call& call) {
  Member* member = member_for(clock, until);
  if (member == nullptr) return call(until);
  int error = 0;
  wait_in_slices(*member, member->deadline_at(clock, *until), [&](Nanos slice) {
    timespec real{};
    read_real_clock(clock, &real);
    real = timespec_of(nanos_of(real) + slice);
    error = call(&real);
    return error != ETIMEDOUT;
  });
  return error;
}

// glibc has no call that tells these, and has kept them in the same bits since 2.25.
unsigned flags_of(pthread_cond_t* condition) {
  return __atomic_load_n(&condition->__data.__wrefs, __ATOMIC_RELAXED);
}
bool is_shared(pthread_cond_t* condition) { return (flags_of(condition) & 1U) != 0; }
clockid_t clock_of(pthread_cond_t* condition) {
  return (flags_of(condition) & 2U) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}
bool is_shared(const sem_t* semaphore) {
  int flag = 0;
  std::memcpy(&flag, semaphore->__size + sizeof(std::uint64_t), sizeof flag);
  return flag != 0;
}

int wait_for_condition(Member& member, pthread_cond_t* condition, pthread_mutex_t* mutex,
                       Nanos deadline, bool takes_turn = false) {
  if (is_shared(condition)) {
    // A signal between two slices would be lost, so each ends as a spurious wakeup.
    const Wait wait(member, {.deadline = deadline, .waker = Waker::itself});
    const timespec real = timespec_of(real_now() + millisecond);
    const int error =
        MINI_BROKER_REAL(pthread_cond_clockwait)(condition, mutex, CLOCK_MONOTONIC, &real);
    return error == ETIMEDOUT && member.peek() < deadline ? 0 : error;
  }
  pthread_testcancel();
  Woken woken{};
  {
    ObjectWait wait(member, condition, deadline);
    if (const int error = pthread_mutex_unlock(mutex)) return error;
    woken = wait.sleep();
  }
  if (takes_turn && woken == Woken::by_signal_call) wait_for_turn(member);
  if (const int error = pthread_mutex_lock(mutex)) return error;
  pthread_testcancel();
  return woken == Woken::at_deadline ? ETIMEDOUT : 0;
}

int wait_for_semaphore(Member& member, sem_t* semaphore, clockid_t clock, const timespec* until) {
  const KeptErrno kept;
  if (is_shared(semaphore)) {
    return call_in_slices(clock, until, [&](const timespec* real) {
      return MINI_BROKER_REAL(sem_clockwait)(semaphore, clock, real) == 0 ? 0 : errno;
    });
  }
  const Nanos deadline = member.deadline_at(clock, *until);
  for (Woken woken = Woken::for_nothing; sem_trywait(semaphore) != 0;) {
    if (woken == Woken::at_deadline) return ETIMEDOUT;
    if (woken == Woken::by_handler) return EINTR;
    pthread_testcancel();
    ObjectWait wait(member, semaphore, deadline);
    int value = 0;
    sem_getvalue(semaphore, &value);
    if (value == 0) woken = wait.sleep();
  }
  // A post that woke this thread may have been meant for another.
  int left = 0;
  if (sem_getvalue(semaphore, &left) == 0 && left > 0) wake_sleepers(semaphore, 1);
  return 0;
}

int c11_result(int error) {
  if (error == 0) return thrd_success;
  return error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

// Nearly all of these are librdkafka's, which also wakes the program's own threads this way.
int wait_for_c11_condition(Member& member, cnd_t* condition, mtx_t* mutex, Nanos deadline) {
  return c11_result(wait_for_condition(member, reinterpret_cast<pthread_cond_t*>(condition),
                                       reinterpret_cast<pthread_mutex_t*>(mutex), deadline,
                                       /*takes_turn=*/true));
}

using Arguments = std::array<long, 6>;

template <class Pointee>
Pointee* pointer_in(long argument) {
  return reinterpret_cast<Pointee*>(argument);  // NOLINT(performance-no-int-to-ptr)
}

long wait_on_futex(const Arguments& with) {
  const auto* word = pointer_in<const std::atomic<std::uint32_t>>(with[0]);
  const auto* time = pointer_in<const timespec>(with[3]);
  if (time == nullptr) return wait_idly([&] { return call_kernel_with(SYS_futex, with); });
  const clockid_t clock = (with[1] & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  Member* member = member_for(clock, time);
  if (member == nullptr) return call_kernel_with(SYS_futex, with);
  const Nanos deadline = (with[1] & FUTEX_CMD_MASK) == FUTEX_WAIT
                             ? member->deadline_after(nanos_of(*time))
                             : member->deadline_at(clock, *time);
  ObjectWait wait(*member, word, deadline);
  const auto has_changed = [&] { return *word != static_cast<std::uint32_t>(with[2]); };
  if (has_changed()) return fail_with(EAGAIN);
  // Another process, or code that makes system calls itself, wakes it unseen.
  const Woken woken = wait.sleep(/*just_once=*/true);
  if (woken == Woken::by_handler) return fail_with(EINTR);
  return woken == Woken::at_deadline && !has_changed() ? fail_with(ETIMEDOUT) : 0;
}

long call_futex(Arguments with) {
  const int operation = static_cast<int>(with[1]) & FUTEX_CMD_MASK;
  if (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) return wait_on_futex(with);
  const int most = operation == FUTEX_WAKE ? static_cast<int>(with[2]) : INT_MAX;
  const int woken = wake_sleepers(pointer_in<const void>(with[0]), most);
  if (woken > 0 && woken == most) return woken;
  const long others = call_kernel_with(SYS_futex, with);
  return others < 0 ? others : others + woken;
}

}  // namespace

MINI_BROKER_HOOK int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                            clockid_t clock, const timespec* until) {
  Member* member = member_for(clock, until);
  return member != nullptr
             ? wait_for_condition(*member, condition, mutex, member->deadline_at(clock, *until))
             : MINI_BROKER_REAL(pthread_cond_clockwait)(condition, mutex, clock, until);
}

MINI_BROKER_HOOK int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                            const timespec* until) {
  Member* member = member_for(clock_of(condition), until);
  return member != nullptr ? wait_for_condition(*member, condition, mutex,
                                                member->deadline_at(clock_of(condition), *until))
                           : MINI_BROKER_REAL(pthread_cond_timedwait)(condition, mutex, until);
}

MINI_BROKER_HOOK int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return wait_idly([&] { return MINI_BROKER_REAL(pthread_cond_wait)(condition, mutex); });
}

MINI_BROKER_HOOK int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  return wake_sleepers(condition, 1) > 0 ? 0 : MINI_BROKER_REAL(pthread_cond_signal)(condition);
}

// A thread that wakes may destroy the condition variable, so it is not touched afterwards.
MINI_BROKER_HOOK int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  const int error = MINI_BROKER_REAL(pthread_cond_broadcast)(condition);
  wake_sleepers(condition, INT_MAX);
  return error;
}

// glibc's C11 calls do not pass through the POSIX symbols, though the objects are the same.
MINI_BROKER_HOOK __attribute__((weak)) int cnd_timedwait(cnd_t* condition, mtx_t* mutex,
                                                         const timespec* until) {
  Member* member = member_for(CLOCK_REALTIME, until);
  if (member == nullptr) return MINI_BROKER_REAL(cnd_timedwait)(condition, mutex, until);
  return wait_for_c11_condition(*member, condition, mutex,
                                member->deadline_at(CLOCK_REALTIME, *until));
}

MINI_BROKER_HOOK __attribute__((weak)) int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  Member* member = Member::self();
  if (member == nullptr) return MINI_BROKER_REAL(cnd_wait)(condition, mutex);
  return wait_for_c11_condition(*member, condition, mutex, never);
}

MINI_BROKER_HOOK __attribute__((weak)) int cnd_signal(cnd_t* condition) {
  return c11_result(pthread_cond_signal(reinterpret_cast<pthread_cond_t*>(condition)));
}

MINI_BROKER_HOOK __attribute__((weak)) int cnd_broadcast(cnd_t* condition) {
  return c11_result(pthread_cond_broadcast(reinterpret_cast<pthread_cond_t*>(condition)));
}

MINI_BROKER_HOOK __attribute__((weak)) int mtx_timedlock(mtx_t* mutex, const timespec* until) {
  return c11_result(pthread_mutex_timedlock(reinterpret_cast<pthread_mutex_t*>(mutex), until));
}

MINI_BROKER_HOOK __attribute__((weak)) int thrd_join(thrd_t thread, int* result) {
  return wait_idly([&] { return MINI_BROKER_REAL(thrd_join)(thread, result); });
}

MINI_BROKER_HOOK int pthread_join(pthread_t thread, void** result) {
  return wait_idly([&] { return MINI_BROKER_REAL(pthread_join)(thread, result); });
}

MINI_BROKER_HOOK int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* until) {
  Member* member = member_for(clock, until);
  if (member == nullptr) return MINI_BROKER_REAL(sem_clockwait)(semaphore, clock, until);
  const int error = wait_for_semaphore(*member, semaphore, clock, until);
  return error == 0 ? 0 : fail_with(error);
}

MINI_BROKER_HOOK int sem_timedwait(sem_t* semaphore, const timespec* until) {
  if (Member::self() == nullptr) return MINI_BROKER_REAL(sem_timedwait)(semaphore, until);
  return sem_clockwait(semaphore, CLOCK_REALTIME, until);
}

MINI_BROKER_HOOK int sem_wait(sem_t* semaphore) {
  return wait_idly([&] { return MINI_BROKER_REAL(sem_wait)(semaphore); });
}

MINI_BROKER_HOOK int sem_post(sem_t* semaphore) noexcept {
  const int result = MINI_BROKER_REAL(sem_post)(semaphore);
  wake_sleepers(semaphore, 1);
  return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses): Lock is a type.
#define MINI_BROKER_TIMED_LOCK(Lock, timed, clocked)                                          \
  MINI_BROKER_HOOK int timed(Lock* lock, const timespec* until) noexcept {                    \
    return call_in_slices(CLOCK_REALTIME, until, [&](const timespec* real) {                  \
      return MINI_BROKER_REAL(timed)(lock, real);                                             \
    });                                                                                       \
  }                                                                                           \
  MINI_BROKER_HOOK int clocked(Lock* lock, clockid_t clock, const timespec* until) noexcept { \
    return call_in_slices(clock, until, [&](const timespec* real) {                           \
      return MINI_BROKER_REAL(clocked)(lock, clock, real);                                    \
    });                                                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

MINI_BROKER_TIMED_LOCK(pthread_mutex_t, pthread_mutex_timedlock, pthread_mutex_clocklock)
MINI_BROKER_TIMED_LOCK(pthread_rwlock_t, pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock)
MINI_BROKER_TIMED_LOCK(pthread_rwlock_t, pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock)

MINI_BROKER_HOOK int pthread_clockjoin_np(pthread_t thread, void** result, clockid_t clock,
                                          const timespec* until) {
  return call_in_slices(clock, until, [&](const timespec* real) {
    return MINI_BROKER_REAL(pthread_clockjoin_np)(thread, result, clock, real);
  });
}

MINI_BROKER_HOOK int pthread_timedjoin_np(pthread_t thread, void** result, const timespec* until) {
  return pthread_clockjoin_np(thread, result, CLOCK_REALTIME, until);
}

MINI_BROKER_HOOK int sigtimedwait(const sigset_t* signals, siginfo_t* about, const timespec* span) {
  Member* member = member_for(CLOCK_MONOTONIC, span);
  if (member == nullptr) return MINI_BROKER_REAL(sigtimedwait)(signals, about, span);
  const int error_before = errno;
  int taken = 0;
  wait_in_slices(*member, member->deadline_after(nanos_of(*span)), [&](Nanos slice) {
    const timespec real = timespec_of(slice);
    errno = error_before;
    taken = MINI_BROKER_REAL(sigtimedwait)(signals, about, &real);
    return taken >= 0 || errno != EAGAIN;
  });
  return taken;
}

// libstdc++, Rust and libuv come this way.
MINI_BROKER_HOOK long syscall(long number, ...) noexcept {
  Arguments with{};
  std::va_list list;
  va_start(list, number);
  for (long& argument : with) argument = va_arg(list, long);
  va_end(list);
  if (number == SYS_futex) return call_futex(with);
  if (number == SYS_close) forget_descriptor(static_cast<int>(with[0]));
  // The host could not see work that is under way in a ring. Its users do without one.
  if (number == SYS_io_uring_setup && Member::self() != nullptr) return fail_with(ENOSYS);
  return call_kernel_with(number, with);
}

}  // namespace mini_broker::virtual_time
