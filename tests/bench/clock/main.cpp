// Production settings on the virtual clock, beside the same work in real time. Run by ./dev bench.
#include <algorithm>
#include <future>
#include <memory>
#include <thread>

#include <fmt/format.h>

#include "mini_broker/runs/virtual_clock.hpp"
#include "tests/bench/core/outside_peer.hpp"
#include "tests/bench/core/two_members.hpp"
#include "tests/support/producer.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;
namespace mb = mini_broker;

const Shape one_node{.nodes = 1};

struct Work {
  std::string title;
  Shape shape = one_node;
  // In real time and untimed.
  std::function<void(Side&)> prepare = [](Side&) {};
  // Returns the real time that counts.
  std::function<double(Side&)> run;
  std::vector<std::string> peers{"mini-broker in real time", "mock", "kfake"};
  // Otherwise the runs in real time mostly sleep, and so may overlap.
  bool is_quick = false;
};

double on_virtual_clock(const Work& work) {
  Shape shape = work.shape;
  shape.clock = mb::ClockMode::virtual_time;
  Ours side(shape);
  work.prepare(side);
  auto took =
      std::async(std::launch::async, [&, enter = mb::virtual_time::add_thread(side.cluster)] {
        enter();
        // This ends the wait below, which costs the clock less than one that polls.
        const mb::Scope done([&] { side.cluster.create_topic("done"); });
        return work.run(side);
      });
  side.cluster.eventually(mb::stable_assignment("done"), 1h);
  return took.get();
}

std::unique_ptr<Side> side_named(const std::string& name, const Shape& shape) {
  if (name == "mock") return std::make_unique<Mock>(shape);
  for (const OutsidePeer& peer : outside_peers()) {
    if (peer.name == name) return std::make_unique<OutsideTopic>(peer, shape.partitions);
  }
  if (name == "kfake") throw std::runtime_error("kfake is not running; use ./dev bench");
  return std::make_unique<Ours>(shape);
}

double print_median(const std::string& name, std::vector<double> times, double ours = 0) {
  std::ranges::sort(times);
  const double median = times[times.size() / 2];
  fmt::print("  {:<36}{:>11.2f} ms  ({:.2f} to {:.2f}, {} runs)  x{:.1f}\n", name, median,
             times.front(), times.back(), times.size(), ours == 0 ? 1 : median / ours);
  std::fflush(stdout);
  return median;
}

void compare_clocks(const Work& work) {
  const char* only = std::getenv("BENCH_ONLY");
  if (only != nullptr && work.title.find(only) == std::string::npos) return;
  fmt::print("\n{}\n", work.title);
  std::vector<double> times(15);
  std::ranges::generate(times, [&] { return on_virtual_clock(work); });
  const double ours = print_median("mini-broker on the virtual clock", times);
  if (std::getenv("BENCH_NO_PEERS") != nullptr) return;

  std::vector<std::unique_ptr<Side>> sides;
  std::map<std::string, std::vector<std::future<double>>> runs;
  for (const std::string& name : work.peers) {
    for (int round = 0; round < (work.is_quick ? 15 : 3); ++round) {
      Side& side = *sides.emplace_back(side_named(name, work.shape));
      work.prepare(side);
      runs[name].push_back(std::async(work.is_quick ? std::launch::deferred : std::launch::async,
                                      work.run, std::ref(side)));
    }
  }
  for (const std::string& name : work.peers) {
    times.clear();
    for (auto& run : runs[name]) times.push_back(run.get());
    print_median(name, times, ours);
  }
}

void append_five(Side& side) {
  if (auto* ours = dynamic_cast<Ours*>(&side)) {
    ours->cluster.topic(side.topic).append(mb::numbered(5));
    return;
  }
  support::Producer producer(tuned(side, "producer"));
  producer.produce(side.topic, mb::numbered(5));
  producer.flush();
}

// No peer can evict a member. Each refuses its first commit instead, which also makes it rejoin.
void prepare_eviction(Side& side) {
  append_five(side);
  if (auto* ours = dynamic_cast<Ours*>(&side)) {
    ours->cluster.when(mb::about_to_commit("evicted-" + side.topic, {side.topic, 0}, mb::Record{4}))
        .then(mb::evict_member());
  } else if (const auto* mock = dynamic_cast<Mock*>(&side)) {
    constexpr std::int16_t offset_commit = 8;
    rd_kafka_mock_push_request_errors(mock->cluster(), offset_commit, 1,
                                      RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION);
  }
}

double read_until_committed(Side& side) {
  const Stopwatch watch;
  int records = 0;
  {
    bool is_committed = false;
    support::Consumer consumer(support::with(stock(side), {{"group.id", "evicted-" + side.topic}}),
                               {.committed = [&](support::Error error, const support::Positions&) {
                                 is_committed = error == RD_KAFKA_RESP_ERR_NO_ERROR;
                               }});
    consumer.subscribe({side.topic});
    while (!is_committed) records += consumer.poll(100ms) ? 1 : 0;
  }
  if (records != 10) throw std::runtime_error(fmt::format("{} records were read, not 10", records));
  return watch.ms();
}

double outlast_poll_interval(Side& side) {
  const Stopwatch watch;
  {
    support::Consumer consumer(stock(side));
    consumer.subscribe({side.topic});
    consumer.take(1);
    std::this_thread::sleep_for(310s);
    while (std::ranges::count(consumer.errors(), RD_KAFKA_RESP_ERR__MAX_POLL_EXCEEDED) == 0)
      consumer.poll(100ms);
    while (consumer.assignment().empty()) consumer.poll(100ms);
  }
  return watch.ms();
}

void compare_rebalances() {
  const Protocol protocols[] = {
      {"Eager", "", {}, 1500ms},
      {"Cooperative", "", {{"partition.assignment.strategy", "cooperative-sticky"}}, 1500ms},
      {"KIP-848, where the peers ask for a heartbeat every 1 ms",
       "",
       {{"group.protocol", "consumer"}},
       1500ms}};
  const std::pair<const char*, double (TwoMembers::*)()> changes[] = {
      {"joins", &TwoMembers::second_joins}, {"leaves", &TwoMembers::second_leaves}};
  for (const Protocol& protocol : protocols) {
    for (const auto& change : changes) {
      compare_clocks(
          {.title = fmt::format("{}: a member {}", protocol.name, change.first),
           .shape = four_partitions,
           .run = [&](Side& side) { return (TwoMembers(side, protocol).*change.second)(); }});
    }
  }
}

}  // namespace
}  // namespace bench

int main() {
  using namespace bench;
  fmt::print(
      "librdkafka {}. Medians of real time, with the range and the ratio to the first line.\n",
      rd_kafka_version_str());
  compare_clocks({.title = "Auto-commit, evicted at the commit of record 4",
                  .prepare = prepare_eviction,
                  .run = read_until_committed});
  compare_clocks({.title = "The whole test without a seeded offset, with client_config",
                  // The first call starts a cluster, which must not be on the clock.
                  .prepare = [](Side& side) { tuned(side, "anyone"); },
                  .run = round_trip,
                  .is_quick = true});
  compare_clocks({.title = "A handler outlasts the five-minute poll interval",
                  .prepare = append_five,
                  .run = outlast_poll_interval,
                  .peers = {}});
  compare_rebalances();
}
