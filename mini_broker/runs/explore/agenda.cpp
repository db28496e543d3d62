#include "mini_broker/runs/explore/agenda.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <utility>

namespace mini_broker::exploring {
namespace {

constexpr std::size_t largest_pool = 400;

// std::shuffle differs between standard libraries, and a seed must mean the same everywhere.
template <class Items>
void shuffle_alike(Items& items, std::mt19937_64& random) {
  for (std::size_t left = items.size(); left > 1; --left)
    std::swap(items[left - 1], items[random() % left]);
}

// Where a fault is most likely to show something: lower is sooner.
std::ptrdiff_t rank_of(const Injection& injection) {
  using enum Step;
  using Steps = std::array<Step, 5>;
  constexpr Steps with_work_in_flight{delivery, work, append, commit, transaction_end};
  constexpr Steps between_work_and_commit{commit, work, transaction_end, append, delivery};
  constexpr Steps on_the_wire{append, commit, transaction_end, delivery, work};
  const Fault fault = injection.fault;
  if (fault == Fault::scale_out && injection.step == assignment) return -1;
  const Steps& steps = fault == Fault::eviction || fault == Fault::crash ? between_work_and_commit
                       : fault >= Fault::leader_move && fault <= Fault::lost_reply
                           ? on_the_wire
                           : with_work_in_flight;
  return std::ranges::find(steps, injection.step) - steps.begin();
}

}  // namespace

Agenda::Agenda(const Plan& plan, const ExploreOptions& options)
    : plan_(plan), wants_pairs_(options.pairs), random_(options.seed) {
  std::map<std::tuple<Fault, std::ptrdiff_t, Step, std::string, std::string>, Kind> found;
  // Shards go by the plan and not by the order, in which each would get the same faults.
  for (std::size_t place = options.shard; place < plan.injections.size(); place += options.shards) {
    const Injection& one = plan.injections[place];
    Kind& kind = found[{one.fault, rank_of(one), one.step, one.name, one.rules.front().when.name}];
    kind.untried.push_back(place);
    kind.cost = one.is_long ? 8 : 2;
    singles_.push_back(place);
  }
  // The faults take turns.
  std::map<Fault, int> turns;
  std::multimap<int, Kind> by_turn;
  for (auto& [key, kind] : found) by_turn.emplace(turns[std::get<Fault>(key)]++, std::move(kind));
  for (auto& [turn, kind] : by_turn) {
    shuffle_alike(kind.untried, random_);
    const auto best = std::ranges::find_if(
        kind.untried, [&](std::size_t place) { return plan.injections[place].is_mid_stream; });
    if (best != kind.untried.end()) std::iter_swap(kind.untried.begin(), best);
    for (const std::size_t place : kind.untried) kind_of_[place] = kinds_.size();
    kinds_.push_back(std::move(kind));
  }
}

std::optional<Choice> Agenda::next() {
  if (turns_ < kinds_.size()) return ++turns_, next_single();
  constexpr std::size_t round = 8;
  const std::size_t turn = turns_++ % round;
  const bool has_singles =
      std::ranges::any_of(kinds_, [](const Kind& kind) { return !kind.untried.empty(); });
  if (!has_singles && !wants_pairs_) return std::nullopt;
  if (!has_singles && singles_noted_ == singles_.size()) return remaining_pair();
  std::optional<Choice> choice;
  if (wants_pairs_ && (turn % 4 == 0 || !has_singles)) choice = random_pair();
  if (wants_pairs_ && turn == 2) choice = other_order();
  return choice ? choice : next_single();
}

std::optional<Choice> Agenda::next_single() {
  Kind* best = nullptr;
  for (Kind& kind : kinds_) {
    if (!kind.untried.empty() && (best == nullptr || kind.spent < best->spent)) best = &kind;
  }
  if (best == nullptr) return std::nullopt;
  best->spent += best->cost;
  const std::size_t place = best->untried.front();
  best->untried.pop_front();
  return Choice{{place}};
}

std::optional<Choice> Agenda::random_pair() {
  constexpr int most_draws = 100;
  const std::size_t pool = std::min(passed_.size(), largest_pool);
  for (int draw = 0; draw < most_draws && pool > 0; ++draw) {
    Choice pair{{passed_[random_() % pool], passed_[random_() % pool]}};
    if (plan_.can_follow(pair.faults[0], pair.faults[1]) && pairs_given_.insert(pair).second)
      return pair;
  }
  return std::nullopt;
}

std::optional<Choice> Agenda::other_order() {
  if (!plan_.has_message_orders || passed_.empty()) return std::nullopt;
  return Choice{{passed_[random_() % passed_.size()]}, ++last_order_};
}

std::optional<Choice> Agenda::remaining_pair() {
  if (!remaining_pairs_) {
    remaining_pairs_ = untried_pairs();
    shuffle_alike(*remaining_pairs_, random_);
  }
  if (remaining_pairs_->empty()) return std::nullopt;
  if (auto choice = turns_ % 8 == 0 ? other_order() : std::nullopt) return choice;
  Choice pair = std::move(remaining_pairs_->back());
  remaining_pairs_->pop_back();
  pairs_given_.insert(pair);
  return pair;
}

std::vector<Choice> Agenda::untried_pairs() const {
  const std::size_t pool = wants_pairs_ ? std::min(passed_.size(), largest_pool) : 0;
  std::vector<Choice> pairs;
  for (std::size_t first = 0; first < pool; ++first) {
    for (std::size_t second = 0; second < pool; ++second) {
      if (!plan_.can_follow(passed_[first], passed_[second])) continue;
      Choice pair{{passed_[first], passed_[second]}};
      if (!pairs_given_.contains(pair)) pairs.push_back(std::move(pair));
    }
  }
  return pairs;
}

std::size_t Agenda::pairs_known() const { return pairs_given_.size() + untried_pairs().size(); }

void Agenda::note(const Choice& choice, Outcome outcome, const std::set<std::size_t>& shapes) {
  const std::size_t seen_before = shapes_seen_.size();
  shapes_seen_.insert(shapes.begin(), shapes.end());
  if (choice.faults.size() > 1 || choice.order != 0) return;
  ++singles_noted_;
  const std::size_t place = choice.faults.front();
  if (outcome == Outcome::passed) passed_.push_back(place);
  // It stays above the kinds that have had no turn.
  Kind& kind = kinds_[kind_of_.at(place)];
  if (shapes_seen_.size() > seen_before) kind.spent = std::max(kind.spent - kind.cost, 1);
}

}  // namespace mini_broker::exploring
