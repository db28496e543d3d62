// What a cluster costs to start, to stop and to leave idle.
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <list>
#include <thread>

#include <fmt/format.h>

#include "protocol/client/client_codec.hpp"
#include "protocol/messages/metadata.hpp"
#include "tests/bench/core/sides.hpp"
#include "tests/bench/core/timing.hpp"
#include "tests/wire/raw_socket.hpp"

namespace bench {
namespace {

template <class Side>
double start_ask_stop() {
  using mini_broker::protocol::MetadataRequest;
  const Stopwatch watch;
  {
    const Side side(1);
    support::RawSocket socket(side.bootstrap());
    if (socket.call(MetadataRequest{.topics = {{{.name = "t"}}}}, 2).brokers.size() != 3)
      throw std::runtime_error("bad Metadata");
  }
  return watch.ms();
}

template <class Side>
double start_stop() {
  const Stopwatch watch;
  { const Side side(1); }
  return watch.ms();
}

double resident_kb() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1024;
}

double cpu_ms() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

void idle() {
  constexpr int count = 100;
  std::list<Ours> clusters;
  const double at_start = resident_kb();
  clusters.emplace_back(1);
  const double with_one = resident_kb();
  for (int i = 0; i < count; ++i) clusters.emplace_back(1);
  std::this_thread::sleep_for(std::chrono::milliseconds{100});
  const double cpu_before = cpu_ms();
  std::this_thread::sleep_for(std::chrono::seconds{2});
  fmt::print(
      "\nIdle 3-node clusters\n  the first adds {:.0f} kB with the code that it pages in, and each "
      "further one {:.0f} kB\n"
      "  {} of them use {:.2f} ms of CPU in 2 s\n",
      with_one - at_start, (resident_kb() - with_one) / count, count, cpu_ms() - cpu_before);
}

}  // namespace

void lifecycle() {
  idle();
  compare("Start 3 nodes, create a topic, stop", 500,
          {{"mini-broker", start_stop<Ours>}, {"mock, on a shared handle", start_stop<Mock>}, {"mock, with its own handle", start_stop<MockWithHost>}});
  compare("Start 3 nodes, create a topic, first Metadata, stop", 500,
          {{"mini-broker", start_ask_stop<Ours>}, {"mock, on a shared handle", start_ask_stop<Mock>}, {"mock, with its own handle", start_ask_stop<MockWithHost>}});
}

}  // namespace bench
