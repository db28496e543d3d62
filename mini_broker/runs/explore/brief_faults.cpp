#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "mini_broker/runs/explore/fitting.hpp"

namespace mini_broker::exploring {
namespace {

constexpr const char* visitor = "explorer";

class BriefFaults {
 public:
  explicit BriefFaults(Fitting& at) : at_(at), site_(at.site) {}

  void fit() {
    const Point& before = site_.before;
    // Group faults before a delivery or a write equal those after the one before it.
    if (site_.step == Step::commit || site_.step == Step::transaction_end) {
      fit_rebalances(before);
      // The refusal tells the member at once.
      if (site_.assignment) at_.add(Fault::eviction, before, {eviction()});
    }
    if (site_.step == Step::assignment) at_.add(Fault::eviction, before, {evict_member()});
    if (site_.step != Step::work) fit_moves(before);
    if (site_.step != Step::work && site_.step != Step::rebalance_start)
      at_.add(Fault::lost_request, before, {disconnect()});
    // Locks outlast a fetch, so the member has taken up the records by the time that they expire.
    if (site_.is_shared && site_.record >= 0 && site_.step != Step::delivery)
      at_.add(Fault::lock_expiry, before, {expire_locks(site_.group)});
    if (site_.after) fit_after(*site_.after);
  }

 private:
  void fit_after(const Point& after) {
    const Step step = site_.step;
    // A transaction's offsets take effect at its end, which is a site of its own.
    if (step == Step::commit && site_.is_transactional) return;
    if (step != Step::request) fit_group_faults(after);
    if (step == Step::work) return;
    // librdkafka never starts a partition whose OffsetFetch met a former coordinator, so a move
    // between the assignment and that request would fail every service alike.
    if (step != Step::assignment) fit_moves(after);
    if (step == Step::delivery && site_.is_shared) {
      fit_lost_acquisition();
    } else if (step == Step::delivery) {
      // A fetch changes nothing, so to lose its reply is to lose the request.
      at_.fitted.equivalent += at_.faults.count(Fault::lost_reply);
      if (!at_.faults.contains(Fault::lost_request))
        at_.add(Fault::lost_reply, site_.before, {disconnect()});
    } else if (step != Step::assignment) {
      at_.add(Fault::lost_reply, after, {disconnect()});
    }
    if (step == Step::commit && !site_.is_shared) {
      // Only a member that starts anew reads the offsets, and only an empty group's expire.
      at_.add(Fault::lost_commit, after, {lose_commits(site_.group), eviction()});
      at_.add(Fault::expired_offsets, after, {eviction(), expire_offsets(site_.group)});
    }
    // A new owner may ask the former leader about the output, to restore its state.
    if (step == Step::append && has_followers() && site_.assignment && !site_.is_shared &&
        at_.faults.contains(Fault::rebalance)) {
      at_.add(Fault::leader_move, after, heard_at_once({move_leader(), rebalance(site_.group)}),
              {.words = "with a rebalance"});
    }
    if (step == Step::append && has_followers())
      at_.add(Fault::lost_write, after, {elect_unclean(site_.partition, {}, Offset{site_.record})});
  }

  // The attempt counts, though the member never sees the records. They are acquired between the
  // site's two points, so the first rule only picks the reply.
  void fit_lost_acquisition() {
    Point acquired = reply("ShareFetch").group(site_.group);
    acquired.fields.emplace("after", 1);
    at_.add(Fault::lost_reply, site_.before, {delay(std::chrono::milliseconds{1})},
            {.healing = {{acquired, {disconnect()}, {}}}});
  }

  void fit_group_faults(const Point& after) {
    if (!site_.assignment) return;
    if (site_.step == Step::assignment) {
      if (!site_.is_shared) at_.add(Fault::rebalance, after, {rebalance(site_.group)});
      const std::string& first = site_.assignment->begin()->first;
      const bool is_alone = site_.assignment->size() == 1;
      if (is_alone || is_the_same_in_every_run(first))
        at_.add(Fault::eviction, after, {evict_member(site_.group, is_alone ? "" : first)});
      return;
    }
    // The records wait for the heartbeat, so that they and the news come together.
    const Point paced = site_.step == Step::delivery ? at_.delivery_through_record() : after;
    fit_rebalances(paced);
    at_.add(Fault::eviction, paced, heard_at_once({eviction()}));
    if (site_.step == Step::delivery || site_.step == Step::work) {
      at_.add(Fault::eviction, after, {delay_heartbeats(at_.durations.late_news), eviction()},
              {.words = "heard late"});
    }
  }

  // A stock client would hear seconds later, when its work is long done.
  [[nodiscard]] std::vector<Action> heard_at_once(const std::vector<Action>& fault) const {
    std::vector<Action> actions;
    if (!site_.is_at_shutdown) actions.push_back(await_heartbeat(site_.group));
    if (site_.step == Step::delivery) actions.push_back(delay_heartbeats(time_to_take_up));
    actions.insert(actions.end(), fault.begin(), fault.end());
    return actions;
  }

  void fit_rebalances(const Point& point) {
    if (!site_.assignment) return;
    // A share group's members notice no rebalance that leaves them their partitions.
    if (!site_.is_shared) at_.add(Fault::rebalance, point, heard_at_once({rebalance(site_.group)}));
    if (!at_.run.groups_with_custom_assignor.contains(site_.group)) fit_handover(point);
  }

  void fit_handover(const Point& point) {
    Assignment members{{visitor, {}}};
    std::vector<std::string> topics;
    std::size_t count = 0;
    for (const auto& [member, partitions] : *site_.assignment) {
      members[lasting_name_of(member)];
      for (const auto& [topic, numbers] : partitions) {
        std::vector<int>& taken = members[visitor][topic];
        if (taken.empty()) topics.push_back(topic);
        for (const int number : numbers) {
          // Members of a share group may have the same one.
          if (site_.is_shared && std::ranges::count(taken, number) > 0) continue;
          taken.push_back(number);
          ++count;
        }
      }
    }
    // The visitor stays until a member hears what is left to it.
    const bool classic = at_.run.requests.contains("SyncGroup");
    Point heard = classic ? reply("SyncGroup").group(site_.group) : group_stable(site_.group);
    heard.fields.insert({{"after", 1}, {"optional", true}});
    const RuleSpec leaves{heard, {remove_member(site_.group, visitor)}, {}};
    const Action joins = add_member(site_.group, visitor, topics);
    const bool can_name_members = std::ranges::all_of(
        members, [](const auto& entry) { return is_the_same_in_every_run(entry.first); });
    // The group's own assignor gives it a share.
    if (count > site_.assignment->size() || !can_name_members) {
      at_.add(Fault::handover, point, heard_at_once({joins}),
              {.words = "of a share", .healing = {leaves}});
    }
    if (can_name_members) {
      at_.add(Fault::handover, point, heard_at_once({joins, assign(site_.group, members)}),
              {.healing = {leaves}});
    }
  }

  void fit_moves(const Point& point) {
    const Step step = site_.step;
    // Acknowledgements go to the partition's leader.
    if (step == Step::delivery || step == Step::append ||
        (step == Step::commit && site_.is_shared)) {
      if (has_followers()) at_.add(Fault::leader_move, point, {move_leader()});
    } else if (at_.run.snapshot.nodes.size() > 1 && step != Step::request) {
      at_.add(
          Fault::coordinator_move, point,
          {step == Step::transaction_end ? move_transaction_coordinator() : move_coordinator()});
    }
  }

  // The one member of an instance also goes by the instance's name, which no upgrade changes.
  [[nodiscard]] std::string lasting_name_of(const std::string& member) const {
    const ServiceTraits* service = at_.run.service_of(member);
    if (!has_version(member) || service == nullptr || service->only_crashes) return member;
    const auto is_its = [&](const auto& other) {
      return at_.run.service_of(other.first) == service;
    };
    return std::ranges::count_if(*site_.assignment, is_its) == 1
               ? service->instance_of(member, at_.run.own_addresses.contains(member))
               : member;
  }

  // A write names no group.
  [[nodiscard]] Action eviction() const {
    return evict_member(site_.before.fields.contains("group") ? "" : site_.group);
  }

  [[nodiscard]] bool has_followers() const {
    return at_.partition() != nullptr && at_.partition()->in_sync.size() > 1;
  }

  Fitting& at_;
  const Site& site_;
};

}  // namespace

void fit_brief_faults(Fitting& at) { BriefFaults(at).fit(); }

}  // namespace mini_broker::exploring
