// Run by ./dev bench, which gives it the current librdkafka and builds the other peers.
#include <librdkafka/rdkafka.h>

#include <fmt/format.h>

#include "tests/bench/core/timing.hpp"

int main(int count, char** arguments) {
  fmt::print("librdkafka {}. Medians, with quartiles and the ratio to the first line.\n",
             rd_kafka_version_str());
  const std::pair<std::string_view, void (*)()> parts[] = {
      {"lifecycle", bench::lifecycle},   {"rebalances", bench::rebalances},
      {"whole_test", bench::whole_test}, {"volume", bench::volume},
      {"throughput", bench::throughput}, {"scale", bench::scale}};
  for (const auto& [name, run] : parts) {
    if (count == 1 || name == arguments[1]) run();
  }
}
