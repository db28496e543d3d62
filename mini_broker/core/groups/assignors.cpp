#include "mini_broker/core/groups/assignors.hpp"

#include <set>
#include <utility>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

using SubscriberIndexes = std::vector<std::size_t>;

std::map<std::string, SubscriberIndexes> subscribers_by_topic(
    const std::vector<Subscriber>& subscribers, const PartitionCounts& counts) {
  std::map<std::string, SubscriberIndexes> by_topic;
  for (std::size_t place = 0; place < subscribers.size(); ++place) {
    for (const std::string& topic : subscribers[place].topics) {
      if (!counts.contains(topic)) continue;
      SubscriberIndexes& indexes = by_topic[topic];
      if (indexes.empty() || indexes.back() != place) indexes.push_back(place);
    }
  }
  return by_topic;
}

// The partitions of topics that have the same subscribers, which makes them interchangeable.
struct PartitionPool {
  std::map<std::size_t, std::vector<TopicPartition>> shares;
  std::vector<TopicPartition> unowned;

  // Hands out what is unowned, then moves partitions to the least loaded. Says whether any moved.
  bool level(std::vector<std::size_t>& loads) {
    std::set<std::pair<std::size_t, std::size_t>> takers;
    std::set<std::pair<std::size_t, std::size_t>> givers;
    const auto rank = [&](std::size_t place, std::size_t load) {
      takers.erase({loads[place], place});
      givers.erase({loads[place], place});
      loads[place] = load;
      takers.emplace(load, place);
      if (!shares[place].empty()) givers.emplace(load, place);
    };
    const auto give = [&](TopicPartition partition) {
      const auto [load, place] = *takers.begin();
      shares[place].push_back(std::move(partition));
      rank(place, load + 1);
    };
    for (const auto& [place, share] : shares) rank(place, loads[place]);
    bool moved = !unowned.empty();
    for (TopicPartition& partition : std::exchange(unowned, {})) give(std::move(partition));
    while (!givers.empty() && givers.rbegin()->first > takers.begin()->first + 1) {
      const auto [load, place] = *givers.rbegin();
      give(std::move(shares[place].back()));
      shares[place].pop_back();
      rank(place, load - 1);
      moved = true;
    }
    return moved;
  }
};

}  // namespace

std::vector<Partitions> assign_ranges(const std::vector<Subscriber>& subscribers,
                                      const PartitionCounts& counts) {
  std::vector<Partitions> shares(subscribers.size());
  for (const auto& [topic, indexes] : subscribers_by_topic(subscribers, counts)) {
    const auto total = static_cast<std::size_t>(counts.at(topic));
    int next = 0;
    for (std::size_t i = 0; i < indexes.size(); ++i) {
      const std::size_t run = total / indexes.size() + (i < total % indexes.size() ? 1 : 0);
      for (std::size_t taken = 0; taken < run; ++taken) shares[indexes[i]][topic].push_back(next++);
    }
  }
  return shares;
}

std::vector<Partitions> assign_uniformly(const std::vector<Subscriber>& subscribers,
                                         const PartitionCounts& counts) {
  std::map<SubscriberIndexes, PartitionPool> pools;
  std::vector<std::size_t> loads(subscribers.size());
  for (const auto& [topic, indexes] : subscribers_by_topic(subscribers, counts)) {
    PartitionPool& pool = pools[indexes];
    const int count = counts.at(topic);
    std::set<int> kept;
    for (const std::size_t place : indexes) {
      auto& share = pool.shares[place];
      const auto had = subscribers[place].previous.find(topic);
      if (had == subscribers[place].previous.end()) continue;
      for (const int number : had->second) {
        if (number >= count || !kept.insert(number).second) continue;
        share.push_back({topic, number});
        ++loads[place];
      }
    }
    for (int number = 0; number < count; ++number) {
      if (!kept.contains(number)) pool.unowned.push_back({topic, number});
    }
  }
  // Each move lowers the sum of the squares of the loads, so this ends.
  for (bool moved = true; moved;) {
    moved = false;
    for (auto& [indexes, pool] : pools) moved = pool.level(loads) || moved;
  }
  std::vector<Partitions> shares(subscribers.size());
  for (const auto& [indexes, pool] : pools) {
    for (const auto& [place, share] : pool.shares) {
      for (const auto& [topic, number] : share) shares[place][topic].push_back(number);
    }
  }
  for (Partitions& share : shares) share = normalised(std::move(share));
  return shares;
}

std::vector<Partitions> assign_shared(const std::vector<Subscriber>& subscribers,
                                      const PartitionCounts& counts) {
  std::map<SubscriberIndexes, PartitionCounts> pools;
  for (const auto& [topic, indexes] : subscribers_by_topic(subscribers, counts))
    pools[indexes][topic] = counts.at(topic);
  std::vector<Partitions> shares(subscribers.size());
  for (const auto& [indexes, pool] : pools) {
    std::size_t total = 0;
    for (const auto& [topic, count] : pool) total += static_cast<std::size_t>(count);
    if (total == 0) continue;
    if (total >= indexes.size()) {
      std::vector<Partitions> own = assign_uniformly(subscribers, pool);
      for (const std::size_t place : indexes) shares[place].merge(own[place]);
      continue;
    }
    const std::size_t sharing = (indexes.size() + total - 1) / total;
    std::size_t turn = 0;
    for (const auto& [topic, count] : pool) {
      for (int number = 0; number < count; ++number) {
        for (std::size_t i = 0; i < sharing; ++i)
          shares[indexes[turn++ % indexes.size()]][topic].push_back(number);
      }
    }
  }
  return shares;
}

PartitionCounts partition_counts(const Group& group) {
  PartitionCounts counts;
  for (const std::string& name : group.subscribed_topics()) {
    if (const TopicState* topic = group.broker.topics.find(name)) {
      counts[name] = static_cast<int>(topic->shown_partitions());
    }
  }
  return counts;
}

Assignment assign_ranges(const Group& group) {
  std::vector<Subscriber> subscribers;
  for (const auto& [id, member] : group.members()) subscribers.push_back({member.topics});
  std::vector<Partitions> shares = assign_ranges(subscribers, partition_counts(group));
  Assignment assignment;
  auto share = shares.begin();
  for (const auto& [id, member] : group.members()) assignment[id] = std::move(*share++);
  return assignment;
}

}  // namespace mini_broker
