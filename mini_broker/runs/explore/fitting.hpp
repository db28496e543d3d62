#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <mini_broker/faults.hpp>
#include <mini_broker/term.hpp>

#include "mini_broker/runs/explore/sites.hpp"

// Which faults fit which site, and the rules that make them.
namespace mini_broker::exploring {

// One fault at one point.
struct Injection {
  Fault fault{};
  // The fault's name, and which form of it this is.
  std::string name;
  Step step{};
  // The place of its site in the run.
  std::size_t site = 0;
  // The fault's rule, and then any that heals it.
  std::vector<RuleSpec> rules;
  // What has to be done before any client is served.
  std::vector<Action> set_up{};
  // It goes on over many steps, and so costs more than others.
  bool is_long = false;
  // Its partition has records before and after it.
  bool is_mid_stream = false;
  // As Site::event.
  std::int64_t event = 0;
};

// How long the steps of faults last.
struct Durations {
  // A new replica copies; any later stage of a reassignment; a node is down; writes fail.
  std::chrono::milliseconds copying, stage, node_down, outage;
  // The longest that a group is given to commit what it has, and how late a member hears.
  std::chrono::milliseconds catching_up, late_news;
  // They are as long as in production.
  bool are_lifelike = false;
};

Durations durations_for(const Observation& run);

// A rule that does these things at the first request, and is no fault by itself.
RuleSpec set_up_rule(std::vector<Action> actions);
bool is_set_up(const RuleSpec& rule);

struct Fitted {
  std::vector<Injection> injections;
  // Those that were left out because they equal another.
  std::size_t equivalent = 0;
};

Fitted fit_faults(const Observation& run, const Faults& faults, const std::vector<Site>& sites);

// What is known while the faults of one site are fitted.
class Fitting {
 public:
  Fitting(const Observation& run, const Faults& faults, const Site& site, std::size_t place,
          Fitted& fitted);

  struct Form {
    // Follows the fault's name, such as "heard late".
    std::string words{};
    std::vector<RuleSpec> healing{};
    std::vector<Action> set_up{};
    bool is_long = false;
  };

  // Unless it is long, a fault at a record that is read is added with the ceiling and without.
  void add(Fault fault, const Point& point, std::vector<Action> actions, Form form);
  void add(Fault fault, const Point& point, std::vector<Action> actions) {
    add(fault, point, std::move(actions), Form{});
  }

  // For a delivery: before the reply whose last record is the site's.
  [[nodiscard]] Point delivery_through_record() const;
  // How many instances the site's service has, if all of them join its group. Otherwise 0.
  [[nodiscard]] int members_that_start_together() const;
  // Null if the site has none.
  [[nodiscard]] const PartitionSnapshot* partition() const;
  // How many records of the partition follow the site's.
  [[nodiscard]] std::int64_t records_left() const;

  const Observation& run;
  const Faults& faults;
  const Site& site;
  const Durations durations;
  Fitted& fitted;

 private:
  std::size_t place_;
};

// brief_faults.cpp: what a group or a connection meets in a moment.
void fit_brief_faults(Fitting& at);
// operations.cpp: what is done to the cluster, and to the instances of the service.
void fit_operations(Fitting& at);

// So that the client has taken up what was just delivered, and is at work on it.
constexpr std::chrono::milliseconds time_to_take_up{2};

}  // namespace mini_broker::exploring
