// A whole small test: produce 100 records, consume them in a group, commit and close.
#include <filesystem>
#include <fstream>
#include <set>

#include "tests/bench/core/sides.hpp"

namespace bench {
namespace {

std::set<std::filesystem::path> threads() {
  return {std::filesystem::directory_iterator("/proc/self/task"), {}};
}

double cpu_ms_of(const std::filesystem::path& thread) {
  double nanoseconds = 0;
  std::ifstream(thread / "schedstat") >> nanoseconds;
  return nanoseconds / 1e6;
}

// No broker can do better than one that takes no time at all.
double without_the_brokers_time() {
  const auto earlier = threads();
  const Ours side({.nodes = 1});
  auto started = threads();
  for (const auto& thread : earlier) started.erase(thread);
  seed_offsets(side, 1);
  const double before = cpu_ms_of(*started.begin());
  const double took = round_trip(side);
  return took - (cpu_ms_of(*started.begin()) - before);
}

}  // namespace

void whole_test() {
  auto seeded = everyone({.nodes = 1}, [](Side& side) {
    seed_offsets(side, 1);
    return round_trip(side);
  });
  seeded.push_back({"ours less the broker's CPU time, the floor", without_the_brokers_time});
  compare("Whole test on one node, with a committed offset", 200, seeded);
  compare("Whole test on one node, without one", 15, everyone({.nodes = 1}, round_trip));
}

}  // namespace bench
