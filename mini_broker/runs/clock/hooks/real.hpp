// The functions that the hooks stand in front of.
#pragma once

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <ctime>

#include "mini_broker/runs/clock/page.hpp"

#define MINI_BROKER_HOOK extern "C" __attribute__((visibility("default")))

// The next definition of a function, looked up once. The hooks run before any constructor, and in
// signal handlers, so this takes no lock.
#define MINI_BROKER_REAL(name)                                                             \
  ([] {                                                                                    \
    static std::atomic<void*> found;                                                       \
    void* address = found.load(std::memory_order_relaxed);                                 \
    if (address == nullptr) found = address = mini_broker::virtual_time::find_next(#name); \
    return reinterpret_cast<decltype(&::name)>(address);                                   \
  }())

namespace mini_broker::virtual_time {

void* find_next(const char* name);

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
