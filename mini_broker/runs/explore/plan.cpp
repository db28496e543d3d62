#include "mini_broker/runs/explore/plan.hpp"

#include <algorithm>
#include <iterator>
#include <random>
#include <utility>

#include <fmt/format.h>

namespace mini_broker::exploring {
namespace {

constexpr const char* visitor = "explorer";

// std::shuffle differs between standard libraries, and shards must agree on the order.
template <class Iterator>
void shuffle_alike(Iterator first, Iterator last, std::mt19937_64& random) {
  for (auto left = static_cast<std::uint64_t>(last - first); left > 1; --left)
    std::iter_swap(first + (left - 1), first + random() % left);
}

bool is_read(Step step) {
  return step == Step::delivery || step == Step::work || step == Step::commit;
}

bool moves_partitions(Fault fault) {
  return fault == Fault::rebalance || fault == Fault::handover || fault == Fault::eviction ||
         fault == Fault::crash || fault == Fault::lost_commit || fault == Fault::expired_offsets;
}

// The client is not waiting for the broker there, so how far it gets before it hears of the fault
// differs from run to run.
bool races_the_client(const Injection& injection) {
  return moves_partitions(injection.fault) &&
         (injection.step == Step::delivery || injection.step == Step::assignment);
}

// Says which faults fit one site.
class Fitter {
 public:
  Fitter(const Observation& run, const Faults& faults, const Site& site, Plan& plan)
      : run_(run), faults_(faults), site_(site), plan_(plan) {}

  void fit(std::size_t place) {
    place_ = place;
    const Point& before = site_.before;
    // Group faults before a delivery or a write equal those after the one before it.
    if (site_.step == Step::commit || site_.step == Step::transaction_end) fit_group_faults(before);
    if (site_.step == Step::assignment) add(Fault::eviction, before, {eviction()});
    if (site_.step != Step::work) fit_moves(before);
    if (site_.step != Step::work && site_.step != Step::rebalance_start)
      add(Fault::lost_request, before, {disconnect()});
    if (site_.step != Step::delivery && site_.step != Step::work) fit_crash(before);
    if (!site_.transactional_id.empty())
      add(Fault::transaction_timeout, before, {abort_transaction()});
    if (site_.after) fit_after(*site_.after);
  }

 private:
  void fit_after(const Point& after) {
    const Step step = site_.step;
    // A transaction's offsets take effect at its end, which is a site of its own.
    if (step == Step::commit && !site_.transactional_id.empty()) return;
    if (step != Step::request) fit_group_faults(after);
    fit_crash(after);
    if (step == Step::work) return;
    // librdkafka never starts a partition whose OffsetFetch met a former coordinator, so a move
    // between the assignment and that request would fail every service alike.
    if (step != Step::assignment) fit_moves(after);
    if (step == Step::delivery) {
      // A fetch changes nothing, so to lose its reply is to lose the request.
      plan_.equivalent += faults_.count(Fault::lost_reply);
      if (!faults_.contains(Fault::lost_request))
        add(Fault::lost_reply, site_.before, {disconnect()});
    } else if (step != Step::assignment) {
      add(Fault::lost_reply, after, {disconnect()});
    }
    if (step == Step::commit) {
      // Only a member that starts anew reads the offsets, and only an empty group's expire.
      add(Fault::lost_commit, after, {lose_commits(site_.group), eviction()});
      add(Fault::expired_offsets, after, {eviction(), expire_offsets(site_.group)});
    }
    if (step == Step::append && has_followers())
      add(Fault::lost_write, after, {elect_unclean(site_.partition, {}, Offset{site_.record})});
  }

  void fit_group_faults(const Point& point) {
    if (!site_.assignment) return;
    add(Fault::rebalance, point, {rebalance(site_.group)});
    if (site_.step != Step::assignment) fit_handover(point);
    add(Fault::eviction, point, {eviction()});
  }

  void fit_handover(const Point& point) {
    if (run_.groups_with_custom_assignor.contains(site_.group)) return;
    Assignment members{{visitor, {}}};
    std::vector<std::string> topics;
    for (const auto& [member, partitions] : *site_.assignment) {
      members[member];
      for (const auto& [topic, numbers] : partitions) {
        std::vector<int>& taken = members[visitor][topic];
        if (taken.empty()) topics.push_back(topic);
        taken.insert(taken.end(), numbers.begin(), numbers.end());
      }
    }
    // The visitor stays until a member hears that it has nothing.
    const bool classic = run_.requests.contains("SyncGroup");
    Point heard = classic ? reply("SyncGroup").group(site_.group) : group_stable(site_.group);
    heard.fields.insert({{"after", 1}, {"optional", true}});
    add(Fault::handover, point,
        {add_member(site_.group, visitor, topics), assign(site_.group, members)},
        {{heard, {remove_member(site_.group, visitor)}}});
  }

  void fit_moves(const Point& point) {
    const Step step = site_.step;
    if (step == Step::delivery || step == Step::append) {
      if (has_followers()) add(Fault::leader_move, point, {move_leader()});
    } else if (run_.snapshot.nodes.size() > 1 && step != Step::request) {
      add(Fault::coordinator_move, point,
          {step == Step::transaction_end ? move_transaction_coordinator() : move_coordinator()});
    }
  }

  void fit_crash(const Point& point) {
    const bool can_restart =
        run_.restartable.contains("") || run_.restartable.contains(site_.client);
    if (can_restart && !site_.client.empty()) add(Fault::crash, point, {crash(site_.client)});
  }

  [[nodiscard]] Action eviction() const {
    return site_.member.empty() ? evict_member() : evict_member(site_.group, site_.member);
  }

  [[nodiscard]] const PartitionSnapshot* partition() const {
    const auto topic = run_.snapshot.topics.find(site_.partition.topic);
    const auto number = static_cast<std::size_t>(site_.partition.partition);
    return topic == run_.snapshot.topics.end() || number >= topic->second.size()
               ? nullptr
               : &topic->second[number];
  }

  [[nodiscard]] bool has_followers() const {
    return partition() != nullptr && partition()->in_sync.size() > 1;
  }

  void add(Fault fault, const Point& point, std::vector<Action> actions,
           std::vector<RuleSpec> healing = {}) {
    if (!faults_.contains(fault)) return;
    Injection injection{fault, site_.step, place_, {{point, std::move(actions)}}};
    injection.rules.insert(injection.rules.end(), healing.begin(), healing.end());
    plan_.injections.push_back(injection);
    if (!is_read(site_.step)) return;
    // A ceiling at the last record holds nothing back. Without one, a fetch's records are one
    // moment.
    const bool is_last = partition() != nullptr && site_.record + 1 >= partition()->log_end;
    if (is_last || (site_.step == Step::delivery && !site_.starts_fetch)) {
      ++plan_.equivalent;
      return;
    }
    injection.rules.front().when.fields.emplace("no_ceiling", true);
    plan_.injections.push_back(std::move(injection));
  }

  const Observation& run_;
  const Faults& faults_;
  const Site& site_;
  Plan& plan_;
  std::size_t place_ = 0;
};

}  // namespace

bool is_smaller(const Choice& left, const Choice& right) {
  return left.size() != right.size() ? left.size() < right.size() : left < right;
}

Plan::Plan(const Observation& run, const Faults& faults) {
  const Sites sites = find_sites(run);
  points = sites.found;
  points_left_out = sites.found - sites.kept.size();
  equivalent = sites.repeated;
  for (std::size_t place = 0; place < sites.kept.size(); ++place) {
    has_records = has_records || sites.kept[place].record >= 0;
    Fitter(run, faults, sites.kept[place], *this).fit(place);
  }
  // Not stable_partition: clang warns of a deprecated call inside libstdc++ 12's.
  std::vector<Injection> racing;
  std::ranges::copy_if(injections, std::back_inserter(racing), races_the_client);
  std::erase_if(injections, races_the_client);
  std::ranges::move(racing, std::back_inserter(injections));
}

std::vector<std::size_t> Plan::singles(std::uint64_t seed) const {
  std::map<Fault, std::vector<std::size_t>> by_fault;
  for (std::size_t i = 0; i < injections.size(); ++i) by_fault[injections[i].fault].push_back(i);
  std::mt19937_64 random(seed);
  for (auto& [fault, places] : by_fault) shuffle_alike(places.begin() + 1, places.end(), random);
  std::vector<std::size_t> order;
  for (std::size_t turn = 0; order.size() < injections.size(); ++turn) {
    for (const auto& [fault, places] : by_fault) {
      if (turn < places.size()) order.push_back(places[turn]);
    }
  }
  return order;
}

bool Plan::can_follow(std::size_t first, std::size_t second) const {
  const Injection& one = injections[first];
  const Injection& two = injections[second];
  const auto& fields = two.rules.front().when.fields;
  const bool rereads = moves_partitions(one.fault);
  if (!fields.contains("record")) {
    // It strikes at the next such moment, and only a recovery brings one.
    const bool recurs = two.step == Step::transaction_end || one.site == two.site || rereads;
    return recurs && !fields.contains("skip");
  }
  if (two.site < one.site || (two.site == one.site && one.fault != Fault::lost_request))
    return false;
  // Without a ceiling the later record is in the client already.
  return two.step != Step::delivery || rereads ||
         !one.rules.front().when.fields.contains("no_ceiling");
}

std::vector<Choice> Plan::pairs(std::vector<std::size_t> pool, std::uint64_t seed) const {
  constexpr std::size_t largest_pool = 400;
  pool.resize(std::min(pool.size(), largest_pool));
  std::vector<Choice> choices;
  for (const std::size_t first : pool) {
    for (const std::size_t second : pool) {
      if (can_follow(first, second)) choices.push_back({first, second});
    }
  }
  std::mt19937_64 random(seed);
  shuffle_alike(choices.begin(), choices.end(), random);
  return choices;
}

Schedule Plan::schedule(const Choice& choice) const {
  Schedule made;
  for (const std::size_t place : choice) {
    const Injection& injection = injections[place];
    made.name += fmt::format("{}{} at {}", made.name.empty() ? "" : ", then ",
                             name_of(injection.fault), to_string(injection.rules.front().when));
    for (RuleSpec rule : injection.rules) {
      if (!made.rules.empty()) rule.when.fields["after"] = std::ssize(made.rules);
      made.rules.push_back(std::move(rule));
    }
  }
  return made;
}

}  // namespace mini_broker::exploring
