#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "mini_broker/runs/explore/fitting.hpp"

namespace mini_broker::exploring {
namespace {

using Actions = std::vector<Action>;

Actions& operator+=(Actions& actions, const Actions& more) {
  actions.insert(actions.end(), more.begin(), more.end());
  return actions;
}

Actions operator+(Actions actions, const Actions& more) { return actions += more; }

// What is done to the cluster.
class ClusterOperations {
 public:
  explicit ClusterOperations(Fitting& at) : at_(at), site_(at.site), run_(at.run) {}

  void fit() {
    if (at_.partition() == nullptr || site_.step == Step::work) return;
    // The records are on their way to the service, or the request on its way to the cluster.
    const Point& point = site_.step == Step::delivery ? *site_.after : site_.before;
    fit_reassignment(point, false);
    if (site_.assignment) fit_reassignment(point, true);
    fit_restarts(point);
    // Where a share group starts on a new partition is not up to the service.
    if (site_.step != Step::append && !site_.is_shared) fit_added_partition(point);
  }

 private:
  // One more record of each partition. The last is kept for when the fault is over.
  Actions traffic() {
    if (!site_.assignment) return {};
    const bool has_more = site_.step == Step::append || rationed_ + 1 < at_.records_left();
    if (!has_more && rationed_++ > 0) return {};
    rationed_ += has_more ? 1 : 0;
    return {ration(site_.group, has_more ? 1 : 0)};
  }

  void fit_reassignment(const Point& point, bool with_rebalance) {
    const TopicPartition& moved = site_.partition;
    const PartitionSnapshot& state = *at_.partition();
    const int nodes = static_cast<int>(run_.snapshot.nodes.size());
    const auto spare = std::ranges::find_if(run_.snapshot.nodes, [&](const NodeSnapshot& node) {
      return node.running && std::ranges::count(state.replicas, node.id) == 0;
    });
    const bool grows = spare == run_.snapshot.nodes.end();
    const int free = grows ? nodes + 1 : spare->id;
    if (state.leader < 0 || (grows && !run_.can_grow)) return;
    std::vector<int> target = state.replicas;
    std::erase(target, state.leader);
    target.insert(target.begin(), free);

    rationed_ = 0;
    Actions actions = grows ? Actions{grow_cluster(free)} : Actions{};
    actions.push_back(reassign(moved, target, Stage::replicas_added));
    for (const Stage stage :
         {Stage::replicas_added, Stage::caught_up, Stage::in_sync, Stage::leader_moved}) {
      const int lagging = stage == Stage::leader_moved ? state.leader : free;
      const Durations& times = at_.durations;
      actions.push_back(lag_replica(moved, lagging));
      actions += traffic();
      actions.push_back(
          let_time_pass(stage == Stage::replicas_added ? times.copying : times.stage));
      if (with_rebalance && stage == Stage::in_sync)
        actions += {await_heartbeat(site_.group), rebalance(site_.group)};
      actions += {catch_up(moved, lagging), step_reassignment(moved)};
    }
    // So that a health check sees the new replicas while there is still work to do.
    actions.push_back(let_time_pass(at_.durations.late_news));
    at_.add(Fault::reassignment, point, std::move(actions),
            {.words = with_rebalance ? "with a rebalance" : "", .is_long = true});
  }

  Actions restart_of(int node) {
    return Actions{stop_node(node)} + traffic() +
           Actions{let_time_pass(at_.durations.node_down), start_node(node)};
  }

  void fit_restarts(const Point& point) {
    const auto group = run_.snapshot.groups.find(site_.group);
    const bool at_coordinator =
        site_.step == Step::commit && !site_.is_shared && group != run_.snapshot.groups.end();
    const int node = at_coordinator ? group->second.coordinator : at_.partition()->leader;
    rationed_ = 0;
    if (run_.dispensable_nodes.contains(node))
      at_.add(Fault::node_restart, point, restart_of(node), {.is_long = true});
    if (run_.dispensable_nodes.size() < run_.snapshot.nodes.size()) return;
    rationed_ = 0;
    Actions actions;
    for (const int each : run_.dispensable_nodes)
      actions += restart_of(each) + Actions{let_time_pass(at_.durations.stage)};
    at_.add(Fault::rolling_restart, point, std::move(actions), {.is_long = true});
  }

  void fit_added_partition(const Point& point) {
    const std::string& topic = site_.partition.topic;
    const auto& partitions = run_.snapshot.topics.at(topic);
    const int last = static_cast<int>(partitions.size()) - 1;
    // An assignor of the application's own may tie state to the count, as Kafka Streams' does.
    if (!site_.assignment || site_.partition.partition == last || !run_.is_waited_for ||
        !run_.growable_topics.contains(topic) || !run_.groups_with_custom_assignor.empty()) {
      return;
    }
    // For a while nobody owns it. A new leader or a rebalance then makes a client look at the
    // topic, long before its next refresh.
    constexpr int most_moves = 8;
    Actions actions{release_partition(topic), let_time_pass(at_.durations.node_down)};
    for (int number = 0; number < std::min(last, most_moves); ++number) {
      if (partitions[static_cast<std::size_t>(number)].in_sync.size() > 1)
        actions.push_back(move_leader({topic, number}));
    }
    actions += {await_heartbeat(site_.group), rebalance(site_.group)};
    at_.add(Fault::added_partition, point, std::move(actions),
            {.set_up = {withhold_partition(topic)}, .is_long = true});
  }

  Fitting& at_;
  const Site& site_;
  const Observation& run_;
  std::int64_t rationed_ = 0;
};

// What is done to the instances of the service.
class InstanceOperations {
 public:
  explicit InstanceOperations(Fitting& at)
      : at_(at), site_(at.site), service_(at.run.service_of(at.site.client)) {}

  void fit() {
    const bool is_whole = service_ != nullptr && !service_->only_crashes;
    // A test that makes its transactions itself expects them to commit, unless it asks for this.
    const bool is_asked_for = !std::ranges::includes(at_.faults, default_faults());
    const bool can_recover = site_.assignment && at_.run.is_waited_for;
    if (site_.is_transactional && (can_recover || is_asked_for)) {
      // Kafka tells such a producer to close, and a service may well exit.
      at_.add(Fault::transaction_timeout, site_.before,
              (is_whole ? Actions{restart_on_exit()} : Actions{}) + Actions{abort_transaction()});
    }
    if (service_ == nullptr) return;
    fit_crashes();
    if (!is_whole || !site_.assignment) return;
    if (site_.step == Step::assignment && !site_.before.fields.contains("skip")) {
      fit_scale_out(site_.before, {ration(site_.group, 1),
                                   await_caught_up(site_.group, at_.durations.catching_up)});
    }
    if (site_.record < 0) return;
    // Work is in flight: just delivered, under way, or about to take effect.
    const Point point = site_.step == Step::delivery ? at_.delivery_through_record() : site_.before;
    fit_redeploys(point);
    fit_zombie(point);
    if (site_.step == Step::delivery || site_.step == Step::commit) {
      if (at_.records_left() > 1) fit_scale_out(site_.before, {ration(site_.group, 0)});
    }
    if (site_.step == Step::append && at_.run.only_instances_write) {
      at_.add(Fault::outage, point, {restart_on_exit(), refuse_writes(at_.durations.outage)},
              {.is_long = true});
    }
  }

 private:
  // Which of several is at the point may differ from run to run, so then the point says.
  [[nodiscard]] std::string target() const {
    const bool is_plain = at_.run.services.size() == 1 && service_->instances.size() == 1 &&
                          service_->other_clients != ServiceTraits::Clients::any;
    return is_plain ? service_->instances.front() : "";
  }

  // The records come after a lull, so that they are what the service has in hand.
  [[nodiscard]] Actions in_mid_work() const {
    if (site_.step != Step::delivery) return {};
    const auto lull = at_.durations.late_news;
    // In two steps, since timers that run late together could put the fault before the delivery.
    return {delay(lull), let_time_pass(lull), let_time_pass(time_to_take_up)};
  }

  [[nodiscard]] std::string newcomer() const {
    if (service_->grows_as.empty()) return {};
    return fmt::format("{}-{}", service_->grows_as, service_->instances.size() + 1);
  }

  void fit_crashes() {
    const Step step = site_.step;
    const bool is_repeated = site_.after && *site_.after == site_.before;
    if (step != Step::delivery && !is_repeated)
      at_.add(Fault::crash, site_.before, {crash(target())});
    // A transaction's offsets take effect at its end, and `group_stable` is no client's point.
    if (!site_.after || (step == Step::commit && site_.is_transactional) ||
        (step == Step::assignment && target().empty())) {
      return;
    }
    at_.add(Fault::crash, step == Step::delivery ? at_.delivery_through_record() : *site_.after,
            in_mid_work() + Actions{crash(target())});
  }

  void fit_redeploys(const Point& point) {
    at_.add(Fault::redeploy, point,
            in_mid_work() + Actions{stop_instance(target()), start_instance(target())});
    // As when a machine that has both is drained. A client starts with the first address.
    const std::set<int>& nodes = at_.run.dispensable_nodes;
    if (at_.faults.contains(Fault::node_restart) && !nodes.empty()) {
      at_.add(Fault::redeploy, point,
              {stop_instance(target()), stop_node(*nodes.begin()), start_instance(target()),
               start_node(*nodes.begin())},
              {.words = "while a node is down", .is_long = true});
    }
    if (service_->instances.size() < 2) return;
    Actions actions = in_mid_work();
    for (const std::string& name : service_->instances)
      actions += {ration(site_.group, 1), stop_instance(name), start_instance(name)};
    at_.add(Fault::redeploy, point, std::move(actions),
            {.words = "of each instance", .is_long = true});
  }

  void fit_scale_out(const Point& point, const Actions& first) {
    const std::string name = newcomer();
    if (name.empty()) return;
    at_.add(Fault::scale_out, point,
            first + Actions{start_instance(name), ration(site_.group, 1),
                            await_caught_up(site_.group, at_.durations.catching_up),
                            stop_instance(name)},
            {.is_long = true});
  }

  void fit_zombie(const Point& point) {
    const bool has_company = site_.assignment->size() > 1 || at_.members_that_start_together() > 1;
    const bool is_alone = !has_company || at_.run.instance_count() < 2;
    const std::string helper = is_alone ? newcomer() : "";
    if (is_alone && helper.empty()) return;
    const Durations& times = at_.durations;
    // A thread can be stopped only where it calls the cluster.
    constexpr const char* gate = "zombie";
    const bool holds = site_.step == Step::work;
    Actions actions = holds ? Actions{hold(gate)} : in_mid_work();
    actions += {ration(site_.group, 2), freeze_instance(target())};
    if (site_.is_shared) actions.push_back(expire_locks(site_.group));
    if (is_alone) actions.push_back(start_instance(helper));
    actions += {await_caught_up(site_.group, times.catching_up), delay_heartbeats(times.late_news),
                thaw_instance(target())};
    if (holds) actions.push_back(release(gate));
    actions.push_back(let_time_pass(times.late_news));
    if (is_alone) actions.push_back(stop_instance(helper));
    // Its transaction may have timed out meanwhile.
    if (at_.run.has_transactions) actions.insert(actions.begin(), restart_on_exit());
    at_.add(Fault::zombie, point, std::move(actions), {.is_long = true});
  }

  Fitting& at_;
  const Site& site_;
  const ServiceTraits* service_;
};

}  // namespace

void fit_operations(Fitting& at) {
  ClusterOperations(at).fit();
  InstanceOperations(at).fit();
}

}  // namespace mini_broker::exploring
