#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <mini_broker/cluster.hpp>

#include "mini_broker/core/faults/instances.hpp"

namespace mini_broker {
class Broker;
}

// The places in a run without faults at which a fault can strike.
namespace mini_broker::exploring {

// What a run showed of the test.
struct Observation {
  History history;
  Snapshot snapshot;
  bool connected = false;
  // How often each API was called that leaves no event.
  std::map<std::string, int> requests;
  // The broker can neither play a member of these, nor dictate their assignment.
  std::set<std::string> groups_with_custom_assignor;
  // What can be restarted, and the clients that have addresses of their own.
  std::vector<ServiceTraits> services;
  std::set<std::string> own_addresses;
  // Each group, with each client that joined it.
  std::set<std::pair<std::string, std::string>> joins;
  bool only_instances_write = false;
  bool has_transactions = false;
  // Every partition can do without any one of these.
  std::set<int> dispensable_nodes;
  bool can_grow = false;
  // The test comes to the same end if the last partition of one of these is added late.
  std::set<std::string> growable_topics;
  bool is_virtual = false;
  // It ends at a wait, which the explorer can lengthen, and not by the service's own timers.
  bool is_waited_for = false;
  // Events after this one happened while the test stopped its clients.
  std::optional<std::int64_t> shutdown_after;

  // Null if the client belongs to none.
  [[nodiscard]] const ServiceTraits* service_of(const std::string& client) const;
  [[nodiscard]] std::size_t instance_count() const;
};

// Fills in what the cluster knows at the end of the run, given the history and the snapshot.
void observe(Broker& broker, Observation& run);

// False for a name with something like a UUID, a process id or a time in it.
bool is_the_same_in_every_run(const std::string& name);
// As in a client's default id, such as "aiokafka-0.15.0", which an upgrade changes.
bool has_version(const std::string& name);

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
  registry_call,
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
  TopicPartition partition;
  std::int64_t record = -1;
  bool starts_fetch = false;
  bool is_transactional = false;
  bool is_at_shutdown = false;
  // The group is a share group, whose acknowledgements take the place of commits.
  bool is_shared = false;
  // The sequence of its event, if it has one.
  std::int64_t event = 0;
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
