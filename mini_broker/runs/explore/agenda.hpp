#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <vector>

#include <mini_broker/explore.hpp>

#include "mini_broker/runs/explore/plan.hpp"

namespace mini_broker::exploring {

// Decides what to try next. Each kind of fault is tried at each kind of point first. After that the
// kinds that showed something new get more turns, and pairs and other message orders are mixed in.
class Agenda {
 public:
  Agenda(const Plan& plan, const ExploreOptions& options);

  // Nothing if there is nothing to try until more results are in.
  std::optional<Choice> next();
  // `shapes` stands for what the run's history contained.
  void note(const Choice& choice, Outcome outcome, const std::set<std::size_t>& shapes);

  // This shard's single faults.
  [[nodiscard]] const std::vector<std::size_t>& singles() const { return singles_; }
  // Those that were handed out, and those that the single faults which passed still allow.
  [[nodiscard]] std::size_t pairs_known() const;

 private:
  // One form of a fault at one kind of point, in one topic.
  struct Kind {
    std::deque<std::size_t> untried;
    // What it has had of the budget, less what it has earned.
    int spent = 0;
    int cost = 0;
  };

  std::optional<Choice> next_single();
  std::optional<Choice> random_pair();
  std::optional<Choice> other_order();
  std::optional<Choice> remaining_pair();
  [[nodiscard]] std::vector<Choice> untried_pairs() const;

  const Plan& plan_;
  const bool wants_pairs_;
  std::mt19937_64 random_;
  std::vector<std::size_t> singles_;
  // In the order of their first turn.
  std::vector<Kind> kinds_;
  std::map<std::size_t, std::size_t> kind_of_;
  std::size_t turns_ = 0;
  std::size_t singles_noted_ = 0;
  std::vector<std::size_t> passed_;
  std::set<Choice> pairs_given_;
  std::optional<std::vector<Choice>> remaining_pairs_;
  std::set<std::size_t> shapes_seen_;
  int last_order_ = 0;
};

}  // namespace mini_broker::exploring
