// The functions that the hooks stand in front of.
#pragma once

#include <array>
#include <cerrno>
#include <cstddef>
#include <ctime>
#include <string_view>
#include <type_traits>

#include "mini_broker/runs/clock/page.hpp"

#define MINI_BROKER_HOOK extern "C" __attribute__((visibility("default")))

// The next definition of a function, which must be one of `real_names`.
#define MINI_BROKER_REAL(name) reinterpret_cast<decltype(&::name)>(real_function(place_of(#name)))

namespace mini_broker::virtual_time {

// clang-format off
inline constexpr std::array real_names{
    "accept", "accept4", "alarm", "clock_gettime", "clock_nanosleep", "close", "cnd_timedwait",
    "cnd_wait", "connect", "dup2", "epoll_ctl", "epoll_pwait", "epoll_pwait2", "epoll_wait", "fork",
    "gettimeofday", "listen", "poll", "ppoll", "pselect", "pthread_clockjoin_np",
    "pthread_cond_broadcast", "pthread_cond_clockwait", "pthread_cond_signal",
    "pthread_cond_timedwait", "pthread_cond_wait", "pthread_create", "pthread_join",
    "pthread_mutex_clocklock", "pthread_mutex_timedlock", "pthread_rwlock_clockrdlock",
    "pthread_rwlock_clockwrlock", "pthread_rwlock_timedrdlock", "pthread_rwlock_timedwrlock",
    "rand_r", "read", "readv", "recv", "recvfrom", "recvmsg", "select", "sem_clockwait", "sem_post",
    "sem_timedwait", "sem_wait", "sendmsg", "sendto", "setitimer", "setsockopt", "sigtimedwait",
    "thrd_create", "thrd_join", "time", "timer_delete", "timer_settime", "timerfd_create",
    "timerfd_gettime", "timerfd_settime", "timespec_get", "write", "writev",
};
// clang-format on

consteval std::size_t place_of(std::string_view name) {
  std::size_t place = 0;
  while (real_names.at(place) != name) ++place;
  return place;
}

// A constructor looks all of them up, since that is not safe in a signal handler. One that is
// needed sooner is looked up then.
void* real_function(std::size_t place);

// An allocator may call for these while dlsym calls it, so they never look anything up.
long call_kernel_with(long number, const std::array<long, 6>& arguments);
int read_real_clock(clockid_t clock, timespec* time);

template <class... Arguments>
long call_kernel(long number, Arguments... arguments) {
  [[maybe_unused]] const auto word = []<class Argument>(Argument argument) {
    if constexpr (std::is_pointer_v<Argument>) {
      return reinterpret_cast<long>(argument);
    } else {
      return static_cast<long>(argument);
    }
  };
  return call_kernel_with(number, {word(arguments)...});
}

// Our own calls must not show in the program's errno.
class KeptErrno {
 public:
  KeptErrno() = default;
  KeptErrno(const KeptErrno&) = delete;
  KeptErrno& operator=(const KeptErrno&) = delete;
  ~KeptErrno() { errno = before_; }

 private:
  int before_ = errno;
};

inline int fail_with(int error) {
  errno = error;
  return -1;
}

Nanos real_now();
void real_close(int descriptor);
// Ends the program as _FORTIFY_SOURCE does, if `wanted` is more than `room`.
void require_room(std::size_t wanted, std::size_t room);

inline bool is_valid(const timespec* time) {
  return time != nullptr && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < second;
}

inline Nanos nanos_of(const timespec& time) {
  return time.tv_sec >= never / second ? never : time.tv_sec * second + time.tv_nsec;
}

inline timespec timespec_of(Nanos time) { return {time / second, time % second}; }

}  // namespace mini_broker::virtual_time
