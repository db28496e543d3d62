#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <mini_broker/options.hpp>
#include <mini_broker/snapshot.hpp>

#include "mini_broker/core/config.hpp"
#include "mini_broker/core/faults/gates.hpp"
#include "mini_broker/core/faults/guards.hpp"
#include "mini_broker/core/faults/instances.hpp"
#include "mini_broker/core/faults/rations.hpp"
#include "mini_broker/core/faults/rules.hpp"
#include "mini_broker/core/faults/sequences.hpp"
#include "mini_broker/core/faults/waits.hpp"
#include "mini_broker/core/groups/groups.hpp"
#include "mini_broker/core/ids.hpp"
#include "mini_broker/core/journal.hpp"
#include "mini_broker/core/security/authorizer.hpp"
#include "mini_broker/core/security/quotas.hpp"
#include "mini_broker/core/security/users.hpp"
#include "mini_broker/core/storage.hpp"
#include "mini_broker/core/tasks.hpp"
#include "mini_broker/core/timers.hpp"
#include "mini_broker/core/topology/metadata_views.hpp"
#include "mini_broker/core/topology/nodes.hpp"
#include "mini_broker/core/topology/topics.hpp"
#include "mini_broker/core/transactions/transactions.hpp"
#include "mini_broker/core/wire/clients.hpp"
#include "mini_broker/core/wire/connections.hpp"

namespace mini_broker {

struct Inspector;

// All nodes of a cluster, with no thread and no I/O. Give it the time, then one input, then call
// `settle` and carry out `connections.outputs()`.
class Broker {
 public:
  // The cluster clock starts at `wall_time`, in time since 1970.
  Broker(ClusterOptions options, Micros wall_time);
  Broker(const Broker&) = delete;
  Broker& operator=(const Broker&) = delete;
  ~Broker();

  // Real time since the start. Runs what has become due.
  void set_time(Micros elapsed);
  // When `set_time` next has something to do.
  [[nodiscard]] std::optional<Micros> next_wakeup() const;
  // Runs everything that the last input set off.
  void settle();

  // Moves the cluster clock ahead.
  void advance(Millis time);
  [[nodiscard]] Snapshot snapshot();

  // Fails the test, and ends every wait.
  void fail(Failure failure);
  void report_bug(const std::exception& error);
  [[nodiscard]] const std::vector<Failure>& failures() const { return failures_; }
  void forget_failures() { forgotten_failures_ += std::exchange(failures_, {}).size(); }
  [[nodiscard]] std::size_t forgotten_failures() const { return forgotten_failures_; }

  const ClusterOptions options;
  // Null unless the cluster outlasts its process.
  Storage* const storage = options.storage.get();
  Config config;
  Users users{options.users};
  // The real time of the start, since 1970.
  const Micros started_at;
  Ids ids;
  // Changes of state, and the rules that they set off. All run before the next piece of traffic.
  Tasks steps;
  // Requests and replies on their way.
  Tasks traffic;
  // Real time, for how long things are parked.
  Timers pacing;
  // The cluster clock, for what Kafka times: sessions, rebalances, retention.
  Timers clock;
  // The furthest that an `advance` has taken the cluster clock, or is taking it. A rule can start
  // one inside another.
  Micros advancing_to{};
  // On the virtual clock, each number gives messages another order than the seed alone does.
  std::uint64_t message_order = 0;
  Journal journal;
  Nodes nodes;
  Topics topics{*this};
  MetadataViews metadata{*this};
  Groups groups{*this};
  Transactions transactions{*this};
  Connections connections{*this};
  Clients clients{*this};
  Authorizer authorizer{*this};
  Quotas quotas{*this};
  GateSet gates;
  Rules rules{*this};
  Sequences sequences{pacing};
  Rations rations{*this};
  Instances instances{*this};
  Guards guards{*this};
  Waits waits{*this};
  // The schema registry refuses every call while this lives.
  std::weak_ptr<const void> registry_outage;
  // The contracts on each topic, by its name.
  std::multimap<std::string, std::shared_ptr<Inspector>> inspectors;

 private:
  void run_timers(Timers& timers, Micros until);
  void schedule_expiry();

  std::vector<Failure> failures_;
  std::size_t forgotten_failures_ = 0;
  Timer expiry_;
};

}  // namespace mini_broker
