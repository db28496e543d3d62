#include "mini_broker/runs/explore/attempt.hpp"

#include <algorithm>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

#include "mini_broker/base/mix.hpp"
#include "mini_broker/base/signals.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/model/arguments.hpp"
#include "mini_broker/runs/explore/effects.hpp"
#include "mini_broker/runs/explore/fitting.hpp"
#include "mini_broker/runs/explore/healing.hpp"
#include "mini_broker/runs/explore/quiet_timer.hpp"
#include "mini_broker/runs/explore/stalls.hpp"
#include "mini_broker/runs/job.hpp"
#include "mini_broker/runs/virtual_clock.hpp"
#include "mini_broker/runtime/net/runtime.hpp"
#include "mini_broker/runtime/polling.hpp"
#include "mini_broker/runtime/scenario.hpp"

namespace mini_broker::exploring {
namespace {

// These leave no event. A rule that skips them all counts them, and adds nothing to the history.
constexpr const char* counted_apis[] = {"AddOffsetsToTxn", "AddPartitionsToTxn", "InitProducerId",
                                        "JoinGroup",       "ListOffsets",        "OffsetFetch",
                                        "SyncGroup"};
constexpr int skips_all = 1'000'000'000;

// On the virtual clock, how much longer than its patience a run may be quiet. Before it has hung,
// it must have sat out the longest of Kafka's own timeouts.
constexpr std::chrono::minutes hang_horizon{10};
// A run that still does new things this long after its last fault will never end.
constexpr std::chrono::minutes endless = 3 * hang_horizon;
constexpr std::chrono::seconds ceiling_horizon{30};

constexpr int most_advances = 5;
constexpr std::size_t most_reasons = 20;

bool disturbs_group(const Event& event) {
  if (event.kind != EventKind::action) return false;
  const std::string& name = event.extra->term.name;
  return name == "rebalance" || name == "evict_member" || name == "add_member";
}

bool tells_member(const Event& event) {
  return event.kind == EventKind::group_stable || event.kind == EventKind::commit_refused ||
         event.kind == EventKind::request_failed;
}

// A service of Trial::restart_after_crash, which may be named before there is a cluster.
struct Restartable {
  runs::DeploymentSpec spec;
  std::optional<runs::Deployment> deployment{};
};

class SupervisedTrial final : public Trial {
 public:
  SupervisedTrial(Schedule schedule, const Supervision& supervision)
      : supervision_(supervision), effects_(schedule) {
    result_.schedule = std::move(schedule);
  }

  [[nodiscard]] const Schedule& schedule() const override { return result_.schedule; }
  [[nodiscard]] std::stop_token abandoned() const override { return abandoned_.get_token(); }

  [[nodiscard]] Scope restart_after_crash(std::string client, std::function<void()> stop,
                                          std::function<void()> start) override {
    const auto service = std::make_shared<Restartable>();
    service->spec = restarted_by(std::move(client), std::move(stop), std::move(start));
    const std::lock_guard lock(mutex_);
    if (cluster_ != nullptr) service->deployment.emplace(*cluster_, service->spec);
    restartables_.push_back(service);
    return Scope([service] { service->deployment.reset(); });
  }

  void run(Cluster& cluster, const std::function<void()>& body) override {
    attach(cluster);
    const std::future<void> is_watched = watching_.get_future();
    {
      const std::jthread watcher = without_signals([&] {
        return std::jthread(
            [&](const std::stop_token& stop) { watch(Runtime::of(cluster), stop); });
      });
      if (is_virtual_) is_watched.wait();
      try {
        body();
      } catch (const CheckFailed& error) {
        fail(error.failure());
      } catch (const std::exception& error) {
        fail({fmt::format("The test threw: {}", error.what()),
              {},
              FailureKind::reported,
              error.what()});
      } catch (...) {
        fail({"The test threw something that is no std::exception."});
      }
    }
    for (const auto& service : restartables_) service->deployment.reset();
    detach();
  }

  void fail(Failure failure) override {
    const std::lock_guard lock(mutex_);
    take_cluster_failures();
    take(std::move(failure));
  }

  Attempt conclude() {
    if (!ran_ && result_.reasons.empty()) refuse("the runner did not call Trial::run");
    if (result_.outcome == Outcome::passed && !unreached_.empty()) {
      result_.outcome = Outcome::diverged;
      result_.reasons = std::move(unreached_);
    }
    const bool failed = result_.outcome == Outcome::failed;
    if (!failed) {
      result_.history = {};
      result_.snapshot = {};
    }
    result_.took = std::chrono::duration_cast<Micros>(std::chrono::steady_clock::now() - started_);
    const bool doubtful = failed && (result_.hung || advances_ > 0);
    return {std::move(result_), doubtful,           fired_ > 0, quiet_timer_.longest_pause(),
            std::move(seen_),   std::move(shapes_), course_};
  }

 private:
  void attach(Cluster& cluster) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(ran_, true)) refuse("Trial::run was called twice");
    for (const RuleSpec& rule : result_.schedule.rules)
      rules_.push_back(cluster.add_rule(json::with_cluster_numbers(rule, rules_)));
    virtual_time::start(cluster);
    is_virtual_ = Runtime::of(cluster).driver() != nullptr;
    Runtime::of(cluster).run([this](Broker& broker) {
      // A service may have to sit out Kafka's timeouts, which must not use up the test's.
      if (is_virtual_ && !rules_.empty()) broker.waits.lifted_from = ExploreOptions{}.patience;
    });
    if (supervision_.observes) {
      for (const char* api : counted_apis)
        counters_[api] = cluster.when(request(api)).skip(skips_all).optional().then();
    }
    for (const auto& service : restartables_) service->deployment.emplace(cluster, service->spec);
    cluster_ = &cluster;
  }

  void detach() {
    const std::lock_guard lock(mutex_);
    take_cluster_failures();
    for (Failure& failure : cluster_->unfired_rules()) {
      // A fault may well keep the test's own rule from firing.
      rules_.empty() ? take(std::move(failure)) : unreached_.push_back(std::move(failure));
    }
    keep_evidence();
    if (supervision_.observes) {
      seen_.history = result_.history;
      seen_.snapshot = result_.snapshot;
      seen_.is_virtual = is_virtual_ && !virtual_time::has_reached_nobody(*cluster_);
    }
    Runtime::of(*cluster_).run([this](Broker& broker) {
      broker.waits.lifted_from = Millis::max();
      read(broker);
      if (supervision_.observes) observe(broker, seen_);
      for (const auto& [api, rule] : counters_) {
        if (const int count = skips_all - broker.rules.require(rule.id).skip)
          seen_.requests[api] = count;
      }
    });
    if (!rules_.empty() && unreached_.empty()) check_that_faults_struck();
    cluster_ = nullptr;
  }

  void check_that_faults_struck() {
    const auto miss = [this](Divergence why, std::string reason) {
      result_.divergence = why;
      unreached_.push_back({std::move(reason), {}, FailureKind::abandoned});
    };
    if (is_mid_fault())
      return miss(Divergence::unfinished, "The test ended in the middle of the fault.");
    if (is_unheard_)
      return miss(Divergence::unheard, "The test ended before the service heard of the fault.");
    const auto idle =
        Runtime::of(*cluster_).run([this](Broker& broker) { return effects_.why_none(broker); });
    if (idle) miss(Divergence::impossible, *idle);
  }

  [[nodiscard]] bool is_mid_fault() const {
    return cluster_ != nullptr && Runtime::of(*cluster_).run([this](Broker& broker) {
      return std::ranges::any_of(
          rules_, [&](Rule rule) { return broker.rules.require(rule.id).under_way > 0; });
    });
  }

  void watch(Runtime& runtime, const std::stop_token& stop) {
    Polling polling(runtime, Polling::Role::watches_news);
    watching_.set_value();
    std::unique_lock lock(mutex_);
    while (!given_up_) {
      const Micros next_look = virtual_time::progress_of(*cluster_).now + std::chrono::seconds{10};
      lock.unlock();
      polling.rest(QuietTimer::tick, next_look, stop);
      lock.lock();
      if (stop.stop_requested()) return;
      try {
        look();
      } catch (const std::exception& error) {
        diverge(Divergence::impossible,
                fmt::format("The run could not be healed: {}", error.what()));
      }
    }
    lock.unlock();
    abandoned_.request_stop();
  }

  void look() {
    if (supervision_.cancel.stop_requested())
      return diverge(Divergence::unfinished, "The run was cancelled.");
    take_cluster_failures();
    if (given_up_) return;
    is_virtual_ ? quiet_timer_.pass_time(virtual_time::progress_of(*cluster_))
                : quiet_timer_.pass_time();
    Runtime::of(*cluster_).run([this](Broker& broker) {
      read(broker);
      if (fired_ > 0)
        std::ranges::move(end_superseded_sessions(broker), std::back_inserter(result_.healing));
      // Each step of a fault has a limit of its own.
      if (broker.waits.is_postponed()) quiet_timer_.restart();
    });
    const bool is_slow = quiet_timer_.has_outlasted(supervision_.patience / 2, ceiling_horizon);
    // Before any fault the client has nothing to recover from, so a ceiling is given less time.
    const bool soon = fired_ == 0 && is_slow;
    const bool stalled = quiet_timer_.has_outlasted(supervision_.patience, hang_horizon);
    if ((soon || stalled) && may_end_stall() && diverges_at_ceiling()) return;
    if (stalled) return end_stall();
    if (quiet_timer_.has_been_costly(supervision_.patience)) advance_clock();
  }

  void read(Broker& broker) {
    int fired = 0;
    for (const Rule rule : rules_) {
      const DeclaredRule& state = broker.rules.require(rule.id);
      if (state.fired > 0 && !is_set_up(state.spec)) ++fired;
    }
    if (std::exchange(fired_, fired) != fired) quiet_timer_.restart();
    const Journal& journal = broker.journal;
    journal.each_after(read_through_, [&](const Event& event) {
      const bool is_progress = quiet_timer_.note(event);
      note_shape(event, is_progress && !given_up_);
      effects_.note(broker, event);
      is_unheard_ = disturbs_group(event) || (is_unheard_ && !tells_member(event));
      has_added_partition_ = has_added_partition_ || event.kind == EventKind::partitions_added;
      if (event.kind != EventKind::action || event.extra->term.name != "crash") return;
      const std::string client = Arguments(event.extra->term).text("client");
      if (broker.instances.has_client(client)) result_.healing.push_back("restarted " + client);
    });
    read_through_ = journal.last_sequence();
  }

  void note_shape(const Event& event, bool is_on_course) {
    if (event.kind == EventKind::action || event.kind == EventKind::rule_fired) return;
    const std::size_t shape = std::hash<std::string>{}(event.error) +
                              static_cast<std::size_t>(event.kind) * 64 +
                              static_cast<std::size_t>(event.reason);
    shapes_.insert(mix(std::exchange(last_shape_, shape), shape));
    if (is_on_course)
      course_ = mix(mix(course_, shape), mix(event.partition, mix(event.last, event.offset)));
  }

  // Until a fault has struck there is nothing to heal, and a stall is only a slow machine.
  [[nodiscard]] bool may_heal() const { return fired_ > 0 && !*cluster_->options().debug; }

  // False if no cluster timer is in the way.
  bool advance_clock() {
    const auto advanced = may_heal() && advances_ < most_advances
                              ? advance_to_blocking_timer(*cluster_)
                              : std::nullopt;
    if (!advanced) return false;
    ++advances_;
    result_.healing.push_back(*advanced);
    quiet_timer_.restart();
    return true;
  }

  // A replay has no patience of its own to go by, but minutes of virtual time are plain enough.
  [[nodiscard]] bool may_end_stall() const {
    return supervision_.ends_hangs || (is_virtual_ && quiet_timer_.quiet() >= hang_horizon);
  }

  void end_stall() {
    if (!may_heal() || advance_clock() || !may_end_stall()) return;
    if (supervision_.confirms && !quiet_timer_.has_sat_out(supervision_.patience, hang_horizon))
      return;
    // In real time, nobody waits the five minutes after which a client looks for new partitions.
    const auto unnoticed = !is_virtual_ && has_added_partition_
                               ? Runtime::of(*cluster_).run(unnoticed_partition)
                               : std::nullopt;
    if (unnoticed)
      return diverge(Divergence::unheard, "No client has heard of " + *unnoticed + '.');
    const auto quiet = std::chrono::duration_cast<Millis>(is_virtual_ ? quiet_timer_.quiet()
                                                                      : supervision_.patience);
    give_up(Outcome::failed, Runtime::of(*cluster_).run(
                                 [&](Broker& broker) { return describe_stall(broker, quiet); }));
  }

  bool diverges_at_ceiling() {
    if (cluster_ == nullptr || result_.outcome != Outcome::passed) return false;
    const auto stalled = Runtime::of(*cluster_).run([this](Broker& broker) -> std::string {
      for (const Rule rule : rules_) {
        const DeclaredRule& state = broker.rules.require(rule.id);
        if (state.fired == 0 && state.ceiling && state.held_back) {
          return fmt::format(
              "The run did not reach {} while its ceiling kept later records from {}.",
              to_string(state.spec.when), *state.held_back);
        }
      }
      if (const auto missing = awaits_members() ? missing_members(broker) : std::nullopt)
        return *missing;
      const auto withheld = rules_.empty() ? std::nullopt : withheld_partition(broker);
      return withheld ? fmt::format("The run got no further while {} was withheld.", *withheld)
                      : "";
    });
    if (!stalled.empty()) diverge(Divergence::held_back, stalled);
    return !stalled.empty();
  }

  [[nodiscard]] bool awaits_members() const {
    return fired_ == 0 && std::ranges::any_of(result_.schedule.rules, [](const RuleSpec& rule) {
             return is_set_up(rule) &&
                    std::ranges::count(rule.then, "expect_members", &Action::name) > 0;
           });
  }

  void diverge(Divergence why, const std::string& reason) {
    if (!given_up_) result_.divergence = why;
    give_up(Outcome::diverged, {reason, {}, FailureKind::abandoned});
  }

  void give_up(Outcome outcome, Failure reason) {
    if (std::exchange(given_up_, true)) return;
    if (result_.outcome == Outcome::passed) {
      result_.outcome = outcome;
      result_.hung = outcome == Outcome::failed;
      result_.reasons = {std::move(reason)};
      keep_evidence();
    }
    cluster_->report_failure({"The explorer gave up this run.", {}, FailureKind::abandoned});
  }

  void take_cluster_failures() {
    if (cluster_ == nullptr) return;
    std::vector<Failure> failures = cluster_->failures();
    while (cluster_failures_ < failures.size()) {
      Failure& failure = failures[cluster_failures_++];
      if (failure.kind == FailureKind::exit_status && may_exit_unsupervised()) {
        diverge(Divergence::impossible,
                "A service may exit when its transaction times out, and this one cannot be "
                "restarted. " +
                    failure.message);
      }
      take(std::move(failure));
    }
  }

  [[nodiscard]] bool may_exit_unsupervised() const {
    return Runtime::of(*cluster_).run([this](Broker& broker) {
      return std::ranges::any_of(rules_, [&](Rule rule) {
        const DeclaredRule& state = broker.rules.require(rule.id);
        const std::vector<Action>& actions = state.spec.then;
        return state.fired > 0 && actions.size() == 1 && actions[0].name == "abort_transaction";
      });
    });
  }

  void take(Failure failure) {
    if (std::ranges::count(rules_, failure.rule, &Rule::id) > 0) {
      if (!given_up_) result_.divergence = Divergence::impossible;
      return give_up(Outcome::diverged, std::move(failure));
    }
    if (given_up_) return place_hang(failure);
    if (diverges_at_ceiling()) return;
    if (is_at_real_limit(failure)) {
      if (was_only_slow()) {
        return diverge(Divergence::unfinished,
                       fmt::format("The run reached its limit in real time while it waited for {}. "
                                   "Its virtual clock was still advancing, and it had not hung. "
                                   "The machine may be too busy.",
                                   failure.subject));
      }
      failure.kind = FailureKind::timeout;
      if (is_virtual_) failure.message += runs::note_on_real_limit(quiet_timer_.virtual_now());
    }
    // The fault has used up the test's time, and the service has had no chance to recover.
    if (failure.kind == FailureKind::timeout && result_.outcome == Outcome::passed &&
        is_mid_fault())
      return diverge(Divergence::unfinished, "In the middle of the fault: " + failure.message);
    const bool is_echo =
        failure.kind == FailureKind::interrupted ||
        std::ranges::count(result_.reasons, failure.message, &Failure::message) > 0;
    if (result_.outcome == Outcome::passed) {
      result_.outcome = Outcome::failed;
      result_.hung = failure.kind == FailureKind::timeout;
      keep_evidence();
    } else if (is_echo || result_.reasons.size() == most_reasons) {
      return;
    }
    result_.reasons.push_back(std::move(failure));
  }

  // A wait does not say which of its limits it reached, but its real one has a least length.
  [[nodiscard]] bool is_at_real_limit(const Failure& failure) const {
    return failure.kind == FailureKind::abandoned ||
           (failure.kind == FailureKind::timeout && cluster_ != nullptr && !rules_.empty() &&
            std::chrono::steady_clock::now() - started_ >= Waits::real_bound_of({}));
  }

  // A faster machine would have taken it further, to its end or to a hang.
  [[nodiscard]] bool was_only_slow() const {
    return is_virtual_ && !rules_.empty() && result_.outcome == Outcome::passed &&
           quiet_timer_.is_jumping() && quiet_timer_.since_restart() < endless &&
           !quiet_timer_.has_outlasted(supervision_.patience, hang_horizon);
  }

  // The wait that giving up has ended says where the test was.
  void place_hang(const Failure& failure) {
    if (!result_.hung || failure.kind != FailureKind::interrupted ||
        std::exchange(hang_placed_, true))
      return;
    Failure& hang = result_.reasons.front();
    if (hang.where.line == 0) hang.where = failure.where;
    hang.message += fmt::format("\nThe test was waiting for {}.", failure.subject);
  }

  void keep_evidence() {
    if (cluster_ == nullptr || std::exchange(has_evidence_, true)) return;
    result_.history = cluster_->decoded_history();
    result_.snapshot = cluster_->snapshot();
  }

  const Supervision& supervision_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::stop_source abandoned_;
  bool is_virtual_ = false;
  std::promise<void> watching_;

  std::mutex mutex_;
  Cluster* cluster_ = nullptr;  // Only while `run` lasts.
  std::vector<Rule> rules_;
  std::map<std::string, Rule> counters_;
  RunResult result_;
  Observation seen_;
  std::vector<Failure> unreached_;
  Effects effects_;
  QuietTimer quiet_timer_;
  std::vector<std::shared_ptr<Restartable>> restartables_;
  std::set<std::size_t> shapes_;
  std::size_t last_shape_ = 0;
  std::uint64_t course_ = 0;
  std::int64_t read_through_ = 0;
  std::size_t cluster_failures_ = 0;
  int fired_ = 0;
  int advances_ = 0;
  bool ran_ = false;
  bool is_unheard_ = false;
  bool has_added_partition_ = false;
  bool given_up_ = false;
  bool hang_placed_ = false;
  bool has_evidence_ = false;
};

}  // namespace

Failure at_real_limit(Failure timeout) {
  timeout.kind = FailureKind::abandoned;
  return timeout;
}

Attempt attempt(const Runner& runner, Schedule schedule, const Supervision& supervision) {
  SupervisedTrial trial(std::move(schedule), supervision);
  runner(trial);
  return trial.conclude();
}

}  // namespace mini_broker::exploring

namespace mini_broker {

RunResult replay(const Runner& runner, Schedule schedule, std::stop_token cancel) {
  const exploring::Supervision supervision{
      .patience = ExploreOptions{}.patience, .ends_hangs = false, .cancel = std::move(cancel)};
  RunResult result = exploring::attempt(runner, schedule, supervision).result;
  for (int run = 1; run < schedule.replays; ++run) {
    if (result.outcome == Outcome::failed || supervision.cancel.stop_requested()) break;
    RunResult again = exploring::attempt(runner, schedule, supervision).result;
    if (again.outcome != Outcome::diverged) result = std::move(again);
  }
  return result;
}

}  // namespace mini_broker
