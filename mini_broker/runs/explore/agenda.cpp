#include "mini_broker/runs/explore/agenda.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <utility>

#include "mini_broker/model/arguments.hpp"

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
  // An eviction shows what is repeated from before a commit, and only this what is lost after one.
  if (fault == Fault::crash && injection.rules.front().when.name == "committed") return -1;
  const Steps& steps = fault == Fault::eviction || fault == Fault::crash ? between_work_and_commit
                       : fault >= Fault::leader_move && fault <= Fault::lost_reply
                           ? on_the_wire
                           : with_work_in_flight;
  return std::ranges::find(steps, injection.step) - steps.begin();
}

// These take a service's place or its work in flight from it, which is what it has to handle
// itself. The client library hides most of the others. The quick ones come first.
constexpr std::array most_telling{
    Fault::crash,        Fault::eviction,        Fault::redeploy,
    Fault::handover,     Fault::zombie,          Fault::transaction_timeout,
    Fault::reassignment, Fault::scale_out,       Fault::added_partition,
    Fault::outage,       Fault::registry_outage, Fault::lock_expiry};

using Turn = std::tuple<int, std::ptrdiff_t, bool, Fault>;

// When a fault's kind number `nth` has its first turn: lower is sooner. Every fault has one turn
// before any has two. After that the telling ones come round more often, and long ones less.
Turn first_turn_of(const Injection& injection, int nth) {
  const auto place = std::ranges::find(most_telling, injection.fault) - most_telling.begin();
  const bool is_telling =
      place < std::ssize(most_telling) || !default_faults().contains(injection.fault);
  const int gap = (is_telling ? 1 : 2) * (injection.is_long ? 3 : 2);
  return {nth * gap, place, injection.is_long, injection.fault};
}

std::string topic_of(const Injection& injection) {
  return Arguments(injection.rules.front().when).text("topic");
}

// The topics of each step's points. One that the service gets to later is further down its
// pipeline, where more stages are at work, and so has a lower number.
std::map<std::pair<Step, std::string>, int> number_topics(const Plan& plan) {
  std::map<std::pair<Step, std::string>, std::size_t> first_sites;
  for (const Injection& one : plan.injections) {
    std::size_t& first = first_sites.try_emplace({one.step, topic_of(one)}, one.site).first->second;
    first = std::min(first, one.site);
  }
  std::map<std::pair<Step, std::string>, int> numbers;
  for (const auto& [key, site] : first_sites) {
    numbers[key] = static_cast<int>(std::ranges::count_if(first_sites, [&](const auto& other) {
      return other.first.first == key.first && other.second > site;
    }));
  }
  return numbers;
}

}  // namespace

Agenda::Agenda(const Plan& plan, const ExploreOptions& options)
    : plan_(plan), wants_pairs_(options.pairs), random_(options.seed) {
  // A service with many topics does not have a stage for each.
  constexpr int most_stages = 3;
  const auto topics = number_topics(plan);
  using Form = std::tuple<std::ptrdiff_t, Step, std::string, std::string>;
  std::map<Fault, std::map<Form, std::map<int, Kind>>> found;
  // Shards go by the plan and not by the order, in which each would get the same faults.
  for (std::size_t place = options.shard; place < plan.injections.size(); place += options.shards) {
    const Injection& one = plan.injections[place];
    Kind& kind = found[one.fault][{rank_of(one), one.step, one.name, one.rules.front().when.name}]
                      [topics.at({one.step, topic_of(one)}) % most_stages];
    kind.untried.push_back(place);
    kind.cost = one.is_long ? 8 : 2;
    singles_.push_back(place);
  }
  std::multimap<Turn, Kind> by_turn;
  for (auto& [fault, forms] : found) {
    // The next topic of one form takes turns with the next form.
    std::multimap<int, Kind> kinds;
    for (int form = 0; auto& [key, stages] : forms) {
      for (int later = form++; auto& [stage, kind] : stages)
        kinds.emplace(later++, std::move(kind));
    }
    for (int nth = 0; auto& [order, kind] : kinds) {
      const Turn turn = first_turn_of(plan.injections[kind.untried.front()], nth++);
      by_turn.emplace(turn, std::move(kind));
    }
  }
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
