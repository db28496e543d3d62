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
namespace {

std::array<std::atomic<void*>, real_names.size()> real_functions;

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

__attribute__((constructor(101))) void find_real_functions() {
  for (std::size_t place = 0; place < real_names.size(); ++place) real_function(place);
  // Not every one exists, and the program must not hear of that.
  dlerror();  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace

void* real_function(std::size_t place) {
  void* found = real_functions[place].load(std::memory_order_relaxed);
  if (found == nullptr) real_functions[place] = found = find_next(real_names[place]);
  return found;
}

long call_kernel_with(long number, const std::array<long, 6>& arguments) {
  const auto [a, b, c, d, e, f] = arguments;
#ifdef __x86_64__
  long result = number;
  register long r10 asm("r10") = d;
  register long r8 asm("r8") = e;
  register long r9 asm("r9") = f;
  asm volatile("syscall"
               : "+a"(result)
               : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
               : "rcx", "r11", "memory");
#else
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = a;
  register long x1 asm("x1") = b;
  register long x2 asm("x2") = c;
  register long x3 asm("x3") = d;
  register long x4 asm("x4") = e;
  register long x5 asm("x5") = f;
  asm volatile("svc 0"
               : "+r"(x0)
               : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
               : "memory");
  const long result = x0;
#endif
  constexpr long highest_error = 4095;
  return result < 0 && result >= -highest_error ? fail_with(static_cast<int>(-result)) : result;
}

int read_real_clock(clockid_t clock, timespec* time) {
  if (real_functions[place_of("clock_gettime")].load(std::memory_order_relaxed) != nullptr)
    return MINI_BROKER_REAL(clock_gettime)(clock, time);
  return static_cast<int>(call_kernel(SYS_clock_gettime, clock, time));
}

Nanos real_now() {
  timespec time{};
  read_real_clock(CLOCK_MONOTONIC, &time);
  return nanos_of(time);
}

void real_close(int descriptor) { call_kernel(SYS_close, descriptor); }

void require_room(std::size_t wanted, std::size_t room) {
  if (wanted > room) __chk_fail();
}

}  // namespace mini_broker::virtual_time
