// What a cluster costs to start, to stop and to leave idle.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <thread>

#include <fmt/format.h>

#include "tests/bench/core/sides.hpp"
#include "tests/wire/raw_socket.hpp"

namespace bench {
namespace {

void ask_for_metadata(const Side& side) {
  support::RawSocket socket(side.bootstrap);
  const mini_broker::protocol::MetadataRequest request{.topics = {{{.name = side.topic}}}};
  if (socket.call(request, 2).brokers.size() != 3) throw std::runtime_error("bad Metadata");
}

template <class Run>
Contender timed(std::string name, Run run) {
  return {std::move(name), [run] {
            const Stopwatch watch;
            run();
            return watch.ms();
          }};
}

std::vector<Contender> whole_lives(void (*use)(const Side&)) {
  return {timed("mini-broker", [use] { use(Ours()); }),
          timed("mock, on a shared handle", [use] { use(Mock()); }),
          timed("mock, with its own handle",
                [use] { use(Mock({}, support::make_client(RD_KAFKA_PRODUCER, {}))); })};
}

// It times itself, so that its process's start does not count.
double kfake_life() {
  const support::Owned<FILE, pclose> output(popen("\"$BENCH_KFAKE\" lifecycle", "r"));  // NOLINT
  char line[64] = {};
  if (std::fgets(line, sizeof line, output.get()) == nullptr)
    throw std::runtime_error("kfake did not run; use ./dev bench");
  return std::stod(line);
}

void idle() {
  constexpr int count = 100;
  std::list<Ours> clusters;
  const double at_start = resident_kb();
  clusters.emplace_back();
  const double with_one = resident_kb();
  for (int i = 0; i < count; ++i) clusters.emplace_back();
  std::this_thread::sleep_for(std::chrono::milliseconds{100});
  const double cpu_before = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
  std::this_thread::sleep_for(std::chrono::seconds{2});
  const double cpu = clock_ms(CLOCK_PROCESS_CPUTIME_ID) - cpu_before;
  fmt::print(
      "\nIdle 3-node clusters\n  the first adds {:.0f} kB, and each "
      "further one {:.0f} kB\n"
      "  {} of them use {:.2f} ms of CPU in 2 s\n",
      with_one - at_start, (resident_kb() - with_one) / count, count, cpu);
}

}  // namespace

void lifecycle() {
  idle();
  compare("Start 3 nodes, create a topic, stop", 500, whole_lives([](const Side&) {}));
  std::vector<Contender> asked = whole_lives(ask_for_metadata);
  // Each figure is a median, as kfake's is, since caches are cold after another process has run.
  for (Contender& contender : asked) {
    contender.run = [once = contender.run] {
      std::vector<double> times(21);
      std::ranges::generate(times, once);
      std::ranges::sort(times);
      return times[times.size() / 2];
    };
  }
  asked.push_back({"kfake", kfake_life});
  compare("Start 3 nodes, create a topic, first Metadata, stop", 25, asked);
}

}  // namespace bench
