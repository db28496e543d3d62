#include "mini_broker/runs/clock/hooks/real.hpp"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

// NOLINTNEXTLINE(readability-identifier-naming): every sanitizer with interceptors defines it.
extern "C" __attribute__((weak)) void* __interceptor_malloc(std::size_t);
// NOLINTNEXTLINE(readability-identifier-naming): glibc defines it.
extern "C" [[noreturn]] void __chk_fail();

namespace mini_broker::virtual_time {

void* find_next(const char* name) {
  const KeptErrno kept;
#ifndef MINI_BROKER_PRELOADED
  // A sanitizer that is linked statically has lost the plain name to us.
  if (&__interceptor_malloc != nullptr) {
    std::array<char, 64> other{};
    std::snprintf(other.data(), other.size(), "__interceptor_%s", name);
    if (void* found = dlsym(RTLD_DEFAULT, other.data())) return found;
  }
#endif
#ifdef __x86_64__
  // Before glibc 2.36, dlsym finds the condition variables of 2002.
  if (std::strncmp(name, "pthread_cond_", std::strlen("pthread_cond_")) == 0 &&
      std::strcmp(name, "pthread_cond_clockwait") != 0) {
    return dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
  }
#endif
  return dlsym(RTLD_NEXT, name);
}

Nanos real_now() {
  timespec time{};
  MINI_BROKER_REAL(clock_gettime)(CLOCK_MONOTONIC, &time);
  return nanos_of(time);
}

void real_close(int descriptor) { MINI_BROKER_REAL(syscall)(SYS_close, descriptor); }

void require_room(std::size_t wanted, std::size_t room) {
  if (wanted > room) __chk_fail();
}

}  // namespace mini_broker::virtual_time
