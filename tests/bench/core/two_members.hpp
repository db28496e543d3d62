// A group whose second member joins and leaves, timed by its members' callbacks.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <random>
#include <thread>

#include "tests/bench/core/sides.hpp"
#include "tests/support/consumer.hpp"

namespace bench {

inline const Shape four_partitions{.partitions = 4, .nodes = 1};
using Shares = std::map<std::string, std::ptrdiff_t>;

struct Protocol {
  std::string name;
  // The preset of client_config, or empty for the client's own settings.
  std::string library;
  mini_broker::Settings settings;
  // Since the last rebalance. librdkafka may send no heartbeat until its next metadata refresh.
  std::chrono::milliseconds rest{100};
  // Each rest is longer by a random part of this, so that it keeps step with no client's timer.
  std::chrono::microseconds spread = std::chrono::milliseconds{100};
};

inline mini_broker::Settings settings_of(const Side& side, const std::string& library,
                                         const std::string& name) {
  if (library.empty()) return stock(side);
  return support::with(tuned(side, name, library),
                       {{"group.id", side.topic}, {"enable.auto.commit", "false"}});
}

// How many partitions each member's own callbacks say that it has.
class Ownership {
 public:
  void add(const std::string& member, std::ptrdiff_t count) {
    const std::lock_guard lock(mutex_);
    shares_[member] += count;
    changed_.notify_all();
  }

  void await(const Shares& wanted) {
    std::unique_lock lock(mutex_);
    const auto reached = [&] {
      return std::ranges::all_of(
          wanted, [&](const auto& share) { return shares_[share.first] == share.second; });
    };
    if (!changed_.wait_for(lock, std::chrono::minutes{3}, reached))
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
  PollingMember(const Side& side, const Protocol& protocol, const std::string& name,
                Ownership& ownership)
      : consumer(support::with(settings_of(side, protocol.library, name), protocol.settings),
                 {.assigned = [&ownership,
                               name](const auto& list) { ownership.add(name, std::ssize(list)); },
                  .revoked = [&ownership,
                              name](const auto& list) { ownership.add(name, -std::ssize(list)); }}),
        thread_([this](const std::stop_token& stop) { consumer.poll(stop); }) {}

  support::Consumer consumer;

 private:
  std::jthread thread_;
};

// `first` has every partition, and `second` is about to join.
struct TwoMembers {
  TwoMembers(const Side& side, const Protocol& protocol)
      : side(side),
        rest(protocol.rest),
        spread(protocol.spread),
        first(side, protocol, "first", ownership),
        second(side, protocol, "second", ownership) {
    if (!protocol.library.empty()) seed_offsets(side, four_partitions.partitions);
    first.consumer.subscribe({side.topic});
    ownership.await({{"first", 4}});
  }

  double time(const std::function<void()>& change, const Shares& outcome) {
    std::this_thread::sleep_for(rest + spread * (std::random_device{}() % 1000) / 1000);
    const Stopwatch watch;
    change();
    ownership.await(outcome);
    return watch.ms();
  }

  double second_joins() {
    return time([&] { second.consumer.subscribe({side.topic}); }, {{"first", 2}, {"second", 2}});
  }

  double second_leaves() {
    second_joins();
    return time([&] { rd_kafka_unsubscribe(second.consumer.handle()); }, {{"first", 4}});
  }

  const Side& side;
  std::chrono::milliseconds rest;
  std::chrono::microseconds spread;
  Ownership ownership;
  PollingMember first;
  PollingMember second;
};

}  // namespace bench
