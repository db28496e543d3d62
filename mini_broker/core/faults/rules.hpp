#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/blocker.hpp>
#include <mini_broker/term.hpp>

#include "mini_broker/core/faults/filter.hpp"
#include "mini_broker/core/faults/moment.hpp"
#include "mini_broker/core/faults/watchers.hpp"

namespace mini_broker {

class Broker;

struct Partition;

struct DeclaredRule {
  // What has to happen after the first firing before the ceiling lifts.
  struct Settling {
    std::string group;
    std::string client;
    // The client that owned the partition, and how far the group had come, when the rule fired.
    std::string owner;
    std::int64_t assignments_made = 0;
    std::int64_t disturbances = 0;
    std::weak_ptr<const void> pause;
  };

  int id = 0;
  RuleSpec spec;
  PointKind point{};
  Filter filter;
  std::optional<int> times;  // Nothing for always.
  int skip = 0;
  int after = 0;
  bool must_fire = true;
  // The last record that may be delivered.
  std::optional<std::int64_t> ceiling;
  // The ceiling's own record waits until the reader has had all before it.
  bool stops_short = false;
  std::string earlier_commit_error;

  int fired = 0;
  // Firings whose later actions are waiting.
  int under_way = 0;
  bool ended = false;
  bool cancelled = false;
  std::optional<Settling> settling;
  // The client that the ceiling last kept records from.
  std::optional<std::string> held_back;
  std::int64_t moments_seen = 0;
  int nearest_differences = std::numeric_limits<int>::max();
  std::shared_ptr<const Moment> nearest;
};

// The rules of a cluster: matches them against moments, and runs their actions.
class Rules {
 public:
  explicit Rules(Broker& broker) : broker_(broker) {}

  // These throw UsageError.
  Rule declare(RuleSpec spec);
  void cancel(Rule rule);
  [[nodiscard]] const DeclaredRule& require(int id) const;
  // Fails the test, since what the rule began cannot be done.
  void abandon(Rule rule, const std::string& reason);
  [[nodiscard]] bool is_under_way() const { return under_way_ > 0; }

  [[nodiscard]] bool watching(PointKind point) const { return by_point_.contains(point); }
  [[nodiscard]] bool watching_any() const { return !by_point_.empty(); }
  // Writes the fact to the history, and returns it as the moment to raise.
  [[nodiscard]] Moment record(PointKind point, Event fact);
  // Shows the moment to the rules once the change that caused it is whole. They may keep `pause`.
  void raise(Moment moment, Pause pause = {});
  // Shows it to them now, and takes the next step once none holds it.
  void pass(Moment moment, Tasks::Task next);
  void input_ended() { firings_in_input_ = 0; }

  [[nodiscard]] std::vector<Failure> unfired() const;

  // ceilings.cpp

  // The last record up to `last` that this client may be sent, when it fetches at `offset`.
  std::int64_t ceiling(Partition& partition, const std::string& client, std::int64_t offset,
                       std::int64_t last, bool read_committed,
                       const std::string* share_group = nullptr);
  void drop_ceiling(Rule rule);
  // Whether any lifted.
  bool lift_settled_ceilings();
  [[nodiscard]] Blockers blockers() const;

 private:
  [[nodiscard]] bool is_armed(const DeclaredRule& rule) const;
  std::vector<DeclaredRule*> matching_rules(const Moment& moment);
  void show(const Moment& moment, const std::vector<DeclaredRule*>& matching);
  // `kept` is one copy of the moment, for all the rules whose nearest miss it is.
  static bool matches(DeclaredRule& rule, const Moment& moment,
                      std::shared_ptr<const Moment>& kept);
  void fire(DeclaredRule& rule, const Moment& moment);
  void act(DeclaredRule& rule, const Moment& moment, std::size_t first_action);
  DeclaredRule& declared(Rule rule);
  void fail_rule(DeclaredRule& rule, const std::string& reason);
  void end(DeclaredRule& rule);

  void start_settling(DeclaredRule& rule, const Moment& moment);
  [[nodiscard]] bool has_settled(const DeclaredRule::Settling& settling) const;
  void lift_ceiling(DeclaredRule& rule);

  Broker& broker_;
  std::deque<DeclaredRule> rules_;
  // Those that may still fire.
  std::map<PointKind, Watchers> by_point_;
  // Lowest first.
  std::map<TopicPartition, std::multimap<std::int64_t, DeclaredRule*>> ceilings_;
  std::vector<DeclaredRule*> settling_;
  int under_way_ = 0;
  int depth_ = 0;
  int firings_in_input_ = 0;
};

}  // namespace mini_broker
