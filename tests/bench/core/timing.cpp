#include "tests/bench/core/timing.hpp"

#include <malloc.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include <fmt/format.h>

namespace bench {

double real_ms() {
  timespec time{};
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

double clock_ms(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

double resident_kb() {
  malloc_trim(0);
  double pages = 0;
  double from_files = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages >> from_files;
  return (pages - from_files) * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1024;
}

double heap_kb() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1024;
}

void compare(const std::string& title, int rounds, std::vector<Contender> contenders,
             const std::string& unit) {
  if (const char* only = std::getenv("BENCH_ONLY")) {
    std::erase_if(contenders, [&](const Contender& contender) {
      return (title + ": " + contender.name).find(only) == std::string::npos;
    });
    if (contenders.empty()) return;
  }
  std::vector<std::vector<double>> figures(contenders.size());
  for (int round = 0; round <= rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const double figure = contenders[i].run();
      if (round > 0) figures[i].push_back(figure);
    }
  }
  fmt::print("\n{} ({} runs)\n", title, rounds);
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    std::ranges::sort(figures[i]);
    const auto quartile = [&](std::size_t of, std::size_t which) {
      return figures[of][figures[of].size() * which / 4];
    };
    fmt::print("  {:<44}{:>10.3f} {}  ({:.3f} to {:.3f})  x{:.2f}\n", contenders[i].name,
               quartile(i, 2), unit, quartile(i, 1), quartile(i, 3),
               quartile(i, 2) / quartile(0, 2));
  }
  std::fflush(stdout);
}

}  // namespace bench
