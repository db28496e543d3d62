#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <mini_broker/cluster.hpp>

// The places in a run without faults at which a fault can strike.
namespace mini_broker::exploring {

// What a run showed of the test.
struct Observation {
  History history;
  Snapshot snapshot;
  bool connected = false;
  // How often each API was called that leaves no event.
  std::map<std::string, int> requests;
  // The clients that can be restarted. An empty name stands for all.
  std::set<std::string> restartable;
  // The broker can neither play a member of these, nor dictate their assignment.
  std::set<std::string> groups_with_custom_assignor;
};

enum class Step {
  delivery,
  work,
  commit,
  append,
  join,
  rebalance_start,
  assignment,
  transaction_end,
  request,
};

// One thing that happened, with the moments just before and just after it.
struct Site {
  Step step{};
  Point before;
  std::optional<Point> after;
  std::string client;
  // The group at work, and what its members had then.
  std::string group;
  std::shared_ptr<const Assignment> assignment;
  // Set where the point does not say which member to evict.
  std::string member;
  TopicPartition partition;
  std::int64_t record = -1;
  bool starts_fetch = false;
  std::string transactional_id;
};

struct Sites {
  // In the order of the run.
  std::vector<Site> kept;
  // How many there were before a long history was thinned.
  std::size_t found = 0;
  // Records that went out in another's batch, and commits that repeated an offset.
  std::size_t repeated = 0;
};

Sites find_sites(const Observation& run);

}  // namespace mini_broker::exploring
