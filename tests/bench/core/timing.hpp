#pragma once

#include <chrono>
#include <ctime>
#include <functional>
#include <string>
#include <vector>

namespace bench {

// Even on a thread that is on the virtual clock.
double real_ms();

class Stopwatch {
 public:
  [[nodiscard]] double ms() const { return real_ms() - started_; }

 private:
  double started_ = real_ms();
};

double clock_ms(clockid_t clock);
// Without code and other files. Returns freed memory to the system first.
double resident_kb();
// What is allocated now. Unlike pages, this is exact for small jobs too.
double heap_kb();

struct Contender {
  std::string name;
  // One run. Returns the figure that counts, of which less is better.
  std::function<double()> run;
};

// Runs the contenders in turn, after one round to warm up, and prints each one's median, quartiles
// and ratio to the first. For a profile, BENCH_ONLY keeps those whose "title: name" has its text.
void compare(const std::string& title, int rounds, std::vector<Contender> contenders,
             const std::string& unit = "ms");

// Each is defined in the file of that name.
void lifecycle();
void rebalances();
void whole_test();
void volume();
void throughput();
void scale();

}  // namespace bench
