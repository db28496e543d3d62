// How long a group takes to give every partition an owner again.
#include <condition_variable>
#include <mutex>
#include <thread>

#include <fmt/format.h>

#include "tests/bench/core/sides.hpp"
#include "tests/bench/core/timing.hpp"
#include "tests/support/consumer.hpp"

namespace bench {
namespace {

constexpr int partitions = 4;
using Shares = std::map<std::string, std::size_t>;

// How many partitions each member's own callbacks say that it has.
class Ownership {
 public:
  void set(const std::string& member, std::size_t count) {
    const std::lock_guard lock(mutex_);
    shares_[member] = count;
    changed_.notify_all();
  }

  void await(const Shares& wanted) {
    std::unique_lock lock(mutex_);
    const auto reached = [&] {
      return std::ranges::all_of(
          wanted, [&](const auto& share) { return shares_[share.first] == share.second; });
    };
    if (!changed_.wait_for(lock, std::chrono::seconds{30}, reached))
      throw std::runtime_error("the group did not settle");
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Shares shares_;
};

// A connected consumer that has yet to subscribe.
class PollingMember {
 public:
  PollingMember(const std::string& bootstrap, const std::string& name, int session_ms,
                Ownership& ownership)
      : consumer(
            support::with(tuned(bootstrap, name),
                          {{"group.id", "g"}, {"session.timeout.ms", std::to_string(session_ms)}}),
            {.assigned = [&ownership, name](const auto& list) { ownership.set(name, list.size()); },
             .revoked = [&ownership, name](const auto&) { ownership.set(name, 0); }}),
        thread_([this](const std::stop_token& stop) { consumer.poll(stop); }) {}

  support::Consumer consumer;

 private:
  std::jthread thread_;
};

void let_things_go_idle() { std::this_thread::sleep_for(std::chrono::milliseconds{30}); }

template <class Side>
double member_joins(int session_ms) {
  const Side side(partitions);
  seed_offsets(side.bootstrap(), "g", partitions);
  Ownership ownership;
  PollingMember first(side.bootstrap(), "first", session_ms, ownership);
  PollingMember second(side.bootstrap(), "second", session_ms, ownership);
  first.consumer.subscribe({"t"});
  ownership.await({{"first", 4}});
  let_things_go_idle();
  const Stopwatch watch;
  second.consumer.subscribe({"t"});
  ownership.await({{"first", 2}, {"second", 2}});
  return watch.ms();
}

double silent_member_is_replaced() {
  Ours side(partitions);
  seed_offsets(side.bootstrap(), "g", partitions);
  side.cluster.perform(mini_broker::expect_members("g", 2));
  Ownership ownership;
  PollingMember first(side.bootstrap(), "first", 45'000, ownership);
  PollingMember second(side.bootstrap(), "second", 45'000, ownership);
  first.consumer.subscribe({"t"});
  second.consumer.subscribe({"t"});
  ownership.await({{"first", 2}, {"second", 2}});
  side.cluster.perform(mini_broker::silence("second"));
  let_things_go_idle();
  const Stopwatch watch;
  side.cluster.perform(mini_broker::advance(std::chrono::seconds{45}));
  ownership.await({{"first", 4}});
  const double time = watch.ms();
  side.cluster.perform(mini_broker::restore("second"));
  return time;
}

}  // namespace

void rebalances() {
  std::vector<Contender> contenders{{"mini-broker", [] { return member_joins<Ours>(45'000); }}};
  // The mock waits for joins for the session timeout, less a second if it is longer than one. A
  // wait that is too short drops a member, who then joins again.
  for (const int session_ms : {1002, 1005, 1020, 600}) {
    contenders.push_back({fmt::format("mock, session.timeout.ms={}", session_ms),
                          [=] { return member_joins<Mock>(session_ms); }});
  }
  compare("A member joins, until all are assigned", 15, contenders);
  compare("From advance, until a silent member's partitions are reassigned", 15,
          {{"mini-broker", silent_member_is_replaced}});
}

}  // namespace bench
