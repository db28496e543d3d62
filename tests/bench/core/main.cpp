#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <cstdio>

#include <fmt/format.h>

#include "tests/bench/core/timing.hpp"

void bench::compare(const std::string& title, int rounds,
                    const std::vector<Contender>& contenders) {
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round <= rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const double time = contenders[i].run();
      if (round > 0) times[i].push_back(time);
    }
  }
  fmt::print("\n{} ({} runs)\n", title, rounds);
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    std::ranges::sort(times[i]);
    const auto quartile = [&](std::size_t of, std::size_t which) {
      return times[of][times[of].size() * which / 4];
    };
    fmt::print("  {:<44}{:>10.3f} ms  ({:.3f} to {:.3f})  x{:.2f}\n", contenders[i].name,
               quartile(i, 2), quartile(i, 1), quartile(i, 3), quartile(i, 2) / quartile(0, 2));
  }
  std::fflush(stdout);
}

int main(int count, char** arguments) {
  fmt::print("librdkafka {}. Medians, with quartiles and the ratio to the first line.\n",
             rd_kafka_version_str());
  const std::pair<std::string_view, void (*)()> parts[] = {{"lifecycle", bench::lifecycle},
                                                           {"rebalances", bench::rebalances},
                                                           {"whole_test", bench::whole_test},
                                                           {"volume", bench::volume}};
  for (const auto& [name, run] : parts) {
    if (count == 1 || name == arguments[1]) run();
  }
}
