// How long a group takes to give every partition an owner again, as its members' callbacks see it.
#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <fmt/format.h>

#include "tests/bench/core/sides.hpp"
#include "tests/support/consumer.hpp"

namespace bench {
namespace {

const Shape four_partitions{.partitions = 4, .nodes = 1};
using Shares = std::map<std::string, std::ptrdiff_t>;

struct Protocol {
  std::string name;
  std::string library;
  mini_broker::Settings settings;
  // Since the last rebalance. librdkafka may send no heartbeat until its next metadata refresh.
  std::chrono::milliseconds rest{120};
};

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
  PollingMember(const Side& side, const Protocol& protocol, const std::string& name,
                Ownership& ownership)
      : consumer(
            support::with(support::with(tuned(side, name, protocol.library), protocol.settings),
                          {{"group.id", side.topic}, {"enable.auto.commit", "false"}}),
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
        first(side, protocol, "first", ownership),
        second(side, protocol, "second", ownership) {
    seed_offsets(side, four_partitions.partitions);
    first.consumer.subscribe({side.topic});
    ownership.await({{"first", 4}});
  }

  double time(const std::function<void()>& change, const Shares& outcome) {
    std::this_thread::sleep_for(rest);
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
  Ownership ownership;
  PollingMember first;
  PollingMember second;
};

double silent_member_is_replaced(const Protocol& protocol) {
  Ours side(four_partitions);
  TwoMembers members(side, protocol);
  members.second_joins();
  side.cluster.perform(mini_broker::silence("second"));
  const auto session = mini_broker::advance(std::chrono::seconds{45});
  const double time = members.time([&] { side.cluster.perform(session); }, {{"first", 4}});
  side.cluster.perform(mini_broker::restore("second"));
  return time;
}

void compare_change(const std::string& change, const Protocol& protocol,
                    double (TwoMembers::*step)()) {
  const auto with = [&](const mini_broker::Settings& more) {
    Protocol changed = protocol;
    changed.settings = support::with(protocol.settings, more);
    return everyone(four_partitions,
                    [=](Side& side) { return (TwoMembers(side, changed).*step)(); });
  };
  std::vector<Contender> contenders = with({});
  if (protocol.library == "librdkafka") {
    // The mock waits for joins for the session timeout, less a second if it is longer than one. A
    // wait that is too short drops a member, who then joins again.
    contenders.erase(contenders.begin() + 1);
    for (const std::string session : {"1002", "1005", "600"}) {
      contenders.push_back(
          {"mock, session.timeout.ms=" + session, with({{"session.timeout.ms", session}})[1].run});
    }
  } else {
    Shape hasty = four_partitions;
    hasty.config = {{"group.consumer.heartbeat.interval.ms", "1"}};
    contenders.push_back({"mini-broker, with the peers' interval of 1 ms",
                          [&, hasty] { return (TwoMembers(Ours(hasty), protocol).*step)(); }});
  }
  compare(fmt::format("{}: a member {}, until all are assigned", protocol.name, change), 9,
          contenders);
}

}  // namespace

void rebalances() {
  const Protocol protocols[] = {
      {"Eager", "librdkafka"},
      {"Eager, 5 ms after the last rebalance", "librdkafka", {}, std::chrono::milliseconds{5}},
      {"Cooperative", "librdkafka", {{"partition.assignment.strategy", "cooperative-sticky"}}},
      {"KIP-848", "librdkafka-consumer-protocol"}};
  for (const Protocol& protocol : protocols) {
    compare_change("joins", protocol, &TwoMembers::second_joins);
    compare_change("leaves", protocol, &TwoMembers::second_leaves);
    // A peer has no clock to advance: it takes its session timeout, and then as long as for a
    // leave.
    compare(protocol.name + ": from advance, until a silent member's partitions are reassigned", 5,
            {{"mini-broker", [&] { return silent_member_is_replaced(protocol); }}});
  }
}

}  // namespace bench
