#include <algorithm>
#include <random>
#include <set>

#include "mini_broker/core/groups/assignors.hpp"
#include "tests/unit/consumer_groups/peer.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;

int below(std::mt19937& random, int limit) {
  return static_cast<int>(random() % static_cast<unsigned>(limit));
}

std::multiset<TopicPartition> flattened(const std::vector<Partitions>& shares) {
  std::multiset<TopicPartition> all;
  for (const Partitions& share : shares) {
    for (const auto& [topic, numbers] : share) {
      for (const int number : numbers) all.insert({topic, number});
    }
  }
  return all;
}

std::size_t load_of(const Partitions& share) { return flattened({share}).size(); }

bool each_once(const std::multiset<TopicPartition>& partitions) {
  return std::ranges::adjacent_find(partitions) == partitions.end();
}

TEST(Assignors, UniformIsCompleteBalancedAndAtRestOnItsOwnResult) {
  for (unsigned seed = 1; seed <= 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const PartitionCounts counts{{"x", 1 + below(random, 9)}, {"y", 1 + below(random, 9)}};
    const std::vector<std::string> choices[] = {{"x"}, {"y", "missing"}, {"x", "y"}};
    std::vector<Subscriber> subscribers{{{"x", "y"}}};
    for (int joins = 0; joins < 5; ++joins) {
      subscribers.push_back({choices[below(random, 3)]});
      const auto shares = assign_uniformly(subscribers, counts);
      ASSERT_TRUE(each_once(flattened(shares)));
      ASSERT_EQ(std::ssize(flattened(shares)), counts.at("x") + counts.at("y"));
      for (std::size_t i = 0; i < shares.size(); ++i) {
        subscribers[i].previous = shares[i];
        for (const auto& [topic, numbers] : shares[i]) {
          ASSERT_EQ(std::ranges::count(subscribers[i].topics, topic), 1);
          for (std::size_t other = 0; other < shares.size(); ++other) {
            if (std::ranges::count(subscribers[other].topics, topic) == 0) continue;
            ASSERT_LE(load_of(shares[i]), load_of(shares[other]) + 1);
          }
        }
      }
      ASSERT_EQ(assign_uniformly(subscribers, counts), shares);
    }
  }
}

TEST(Assignors, UniformMovesPartitionsOnlyToANewcomer) {
  std::vector<Subscriber> subscribers;
  for (int joins = 0; joins < 30; ++joins) {
    subscribers.push_back({{"x", "y"}});
    const auto shares = assign_uniformly(subscribers, {{"x", 17}, {"y", 6}});
    EXPECT_EQ(load_of(shares.back()), 23 / shares.size());
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const auto had = flattened({std::exchange(subscribers[i].previous, shares[i])});
      EXPECT_TRUE(i + 1 == shares.size() || std::ranges::includes(had, flattened({shares[i]})));
    }
  }
}

TEST(Assignors, RangesGiveAMemberTheSameNumbersOfTopicsOfOneSize) {
  EXPECT_EQ(assign_ranges({{{"x", "y"}}, {{"x", "y"}}}, {{"x", 3}, {"y", 3}}),
            (std::vector<Partitions>{{{"x", {0, 1}}, {"y", {0, 1}}}, {{"x", {2}}, {"y", {2}}}}));
}

// Four clients and a played member under random faults.
class Turmoil {
 public:
  explicit Turmoil(unsigned seed) : random_(seed) {
    script.create_topic("orders", 5);
    script.create_topic("refunds", 2);
    for (const char* name : {"a", "b", "c", "d"}) peers.emplace_back(script, name);
    peers[0].instance_id = "pod-a";
    peers[0].beat();
  }

  void step() {
    Peer& peer = peers[static_cast<std::size_t>(below(random_, 4))];
    const bool present = group().has_client(peer.client);
    switch (below(random_, 30)) {
      case 0:
        peer.leave(peer.instance_id ? -2 : -1);
        break;
      case 1:
        if (present) script.perform(evict_member("g", peer.client));
        break;
      case 2:
        if (present) script.perform(rebalance("g"));
        break;
      case 3:
        script.perform(group().has_client("ghost") ? remove_member("g", "ghost")
                                                   : add_member("g", "ghost"));
        break;
      case 4:
        peer.topics.assign({"orders", "refunds"});
        peer.topics.resize(1 + random_() % 2);
        break;
      case 5:
        peer.assignor = below(random_, 2) == 0 ? "range" : "uniform";
        break;
      case 6:
        script.perform(add_partitions("refunds", 1));
        break;
      case 7:
        if (script.is_connected(peer.from())) script.hang_up(peer.from());
        script.perform(advance(31s));
        break;
      case 8: {
        // A lost reply, after which a client repeats everything.
        EXPECT_TRUE(peer.send().arrived());
        GroupHeartbeat again = peer.request();
        again.rebalance_timeout_ms = 60'000;
        peer.hear(script.call(peer.from(), again));
        break;
      }
      case 9:
        script.perform(move_coordinator("g"));
        break;
      case 10:
        script.perform(assign("g", {{"b", orders({4, 0})}, {"c", orders({1, 2, 3})}}));
        break;
      default:
        peer.beat();
    }
  }

  // As the clients see it. One that was removed owns nothing, though it may not know yet.
  std::multiset<TopicPartition> owned() {
    std::vector<Partitions> shares;
    for (const Peer& peer : peers) {
      if (group().has_client(peer.client)) shares.push_back(peer.owned);
    }
    if (const Member* ghost = group().member_named("ghost")) shares.push_back(ghost->assigned);
    return flattened(shares);
  }

  Group& group() { return script.broker.groups.require("g"); }

  Script script{{.brokers = 2}};
  std::vector<Peer> peers;

 private:
  std::mt19937 random_;
};

TEST(ConsumerGroupProperties, NoPartitionHasTwoOwnersAndTheGroupConvergesOnceLeftAlone) {
  for (unsigned seed = 1; seed <= 30; ++seed) {
    SCOPED_TRACE(seed);
    Turmoil turmoil(seed);
    for (int step = 0; step < 250; ++step) {
      turmoil.step();
      ASSERT_TRUE(each_once(turmoil.owned())) << turmoil.script.transcript();
    }
    std::vector<Peer*> all;
    for (Peer& peer : turmoil.peers) {
      peer.topics = {"orders", "refunds"};
      all.push_back(&peer);
    }
    // A static member whose join was answered in vain must wait for its own session to end.
    for (int node = 1; node <= 2; ++node) {
      if (turmoil.script.is_connected({"a", node})) turmoil.script.hang_up({"a", node});
    }
    turmoil.script.perform(advance(45s));
    converge(all);
    ASSERT_TRUE(turmoil.script.holds(group_stable("g"))) << turmoil.script.transcript();
    ASSERT_TRUE(each_once(turmoil.owned()));
    ASSERT_EQ(turmoil.owned().size(),
              5 + turmoil.script.broker.topics.require("refunds").partitions.size());
    for (const Peer& peer : turmoil.peers) {
      ASSERT_EQ(peer.owned, turmoil.group().require_member(peer.client).assigned);
    }
    ASSERT_TRUE(turmoil.script.broker.failures().empty());
  }
}

}  // namespace
}  // namespace mini_broker
