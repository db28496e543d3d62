#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace bench {

class Stopwatch {
 public:
  [[nodiscard]] double ms() const {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - started_)
        .count();
  }

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

struct Contender {
  std::string name;
  // One run. Returns the milliseconds that count.
  std::function<double()> run;
};

// Runs the contenders in turn, after one round to warm up, and prints each one's median, quartiles
// and ratio to the first.
void compare(const std::string& title, int rounds, const std::vector<Contender>& contenders);

// Each is defined in the file of that name.
void lifecycle();
void rebalances();
void whole_test();
void volume();

}  // namespace bench
