#include "mini_broker/runs/explore/attempt.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "mini_broker/base/signals.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/diagnosis.hpp"
#include "mini_broker/runs/explore/healing.hpp"
#include "mini_broker/runs/explore/quiet_timer.hpp"
#include "mini_broker/runs/explore/restarts.hpp"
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
constexpr std::chrono::seconds ceiling_horizon{30};

constexpr int most_advances = 5;
constexpr std::size_t most_reasons = 20;

class SupervisedTrial final : public Trial {
 public:
  SupervisedTrial(Schedule schedule, const Supervision& supervision) : supervision_(supervision) {
    result_.schedule = std::move(schedule);
  }

  [[nodiscard]] const Schedule& schedule() const override { return result_.schedule; }
  [[nodiscard]] std::stop_token abandoned() const override { return abandoned_.get_token(); }

  [[nodiscard]] Scope restart_after_crash(std::string client, std::function<void()> stop,
                                          std::function<void()> start) override {
    return restarts_.add(std::move(client), std::move(stop), std::move(start));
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
    restarts_.finish();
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
    if (supervision_.observes) {
      seen_.history = result_.history;
      seen_.snapshot = result_.snapshot;
      seen_.restartable = restarts_.clients();
    }
    const bool failed = result_.outcome == Outcome::failed;
    if (!failed) {
      result_.history = {};
      result_.snapshot = {};
    }
    result_.took = std::chrono::duration_cast<Micros>(std::chrono::steady_clock::now() - started_);
    const bool doubtful = failed && (result_.hung || advances_ > 0);
    return {std::move(result_), doubtful, reached_, quiet_timer_.longest_pause(), std::move(seen_)};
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
      expect_crashes(broker);
      // A service may have to sit out Kafka's timeouts, which must not use up the test's.
      if (is_virtual_ && !rules_.empty()) broker.waits.lifted_from = ExploreOptions{}.patience;
    });
    if (supervision_.observes) {
      for (const char* api : counted_apis)
        counters_[api] = cluster.when(request(api)).skip(skips_all).optional().then();
    }
    cluster_ = &cluster;
  }

  // A crash may strike at the very event that the test waits for. Were that wait to end, the test
  // would stop its service gracefully before it is killed, and the crash would show nothing.
  void expect_crashes(Broker& broker) {
    for (const RuleSpec& rule : result_.schedule.rules) {
      for (const Action& action : rule.then) {
        const auto client = action.fields.find("client");
        if (action.name == "crash" && client != action.fields.end())
          broker.clients.expect_restart(std::get<std::string>(client->second));
      }
    }
    broker.waits.postponed = [this, &broker] {
      return postpones_waits_ && (broker.clients.awaits_restart() || restarts_.is_busy());
    };
  }

  void detach() {
    const std::lock_guard lock(mutex_);
    take_cluster_failures();
    for (Failure& failure : cluster_->unfired_rules()) {
      // A fault may well keep the test's own rule from firing.
      rules_.empty() ? take(std::move(failure)) : unreached_.push_back(std::move(failure));
    }
    keep_evidence();
    Runtime::of(*cluster_).run([this](Broker& broker) {
      broker.waits.postponed = nullptr;
      broker.waits.lifted_from = Millis::max();
      reached_ = !rules_.empty() && broker.rules.require(rules_.front().id).fired > 0;
      seen_.connected = broker.connections.ever_opened();
      for (const auto& [id, group] : broker.groups.all()) {
        if (group.has_had_custom_assignor) seen_.groups_with_custom_assignor.insert(id);
      }
      for (const auto& [api, rule] : counters_) {
        if (const int count = skips_all - broker.rules.require(rule.id).skip)
          seen_.requests[api] = count;
      }
    });
    cluster_ = nullptr;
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
        diverge(fmt::format("The run could not be healed: {}", error.what()));
      }
    }
    lock.unlock();
    abandoned_.request_stop();
  }

  void look() {
    if (supervision_.cancel.stop_requested()) return diverge("The run was cancelled.");
    take_cluster_failures();
    if (given_up_) return;
    is_virtual_ ? quiet_timer_.pass_time(virtual_time::progress_of(*cluster_))
                : quiet_timer_.pass_time();
    Runtime::of(*cluster_).run([this](Broker& broker) {
      read(broker);
      heal(broker);
    });
    // The service that is being stopped may itself be in a wait.
    const bool is_slow = quiet_timer_.has_outlasted(supervision_.patience / 2, ceiling_horizon);
    postpones_waits_ = !is_slow;
    // Before any fault the client has nothing to recover from, so a ceiling is given less time.
    const bool soon = fired_ == 0 && is_slow;
    const bool stalled = quiet_timer_.has_outlasted(supervision_.patience, hang_horizon);
    if ((soon || stalled) && supervision_.ends_hangs && diverges_at_ceiling()) return;
    if (stalled) end_stall();
  }

  void read(Broker& broker) {
    int fired = 0;
    for (const Rule rule : rules_) fired += std::min(broker.rules.require(rule.id).fired, 1);
    if (std::exchange(fired_, fired) != fired) quiet_timer_.restart();
    const Journal& journal = broker.journal;
    journal.each_after(read_through_, [&](const Event& event) {
      quiet_timer_.note(event);
      if (!event.client.empty()) clients_.insert(event.client);
    });
    read_through_ = journal.last_sequence();
  }

  void heal(Broker& broker) {
    if (fired_ == 0) return;
    std::ranges::move(end_superseded_sessions(broker), std::back_inserter(result_.healing));
    for (const std::string& client : clients_) {
      if (broker.clients.has_crashed(client) && restarts_.begin(*cluster_, client))
        result_.healing.push_back("restarted " + client);
    }
  }

  void end_stall() {
    // Until a fault has struck there is nothing to heal, and a stall is only a slow machine.
    if (fired_ == 0 || *cluster_->options().debug) return;
    const auto advanced =
        advances_ < most_advances ? advance_to_blocking_timer(*cluster_) : std::nullopt;
    if (advanced) {
      ++advances_;
      result_.healing.push_back(*advanced);
      return quiet_timer_.restart();
    }
    // A replay has no patience of its own to go by, but minutes of virtual time are plain enough.
    if (!supervision_.ends_hangs && !(is_virtual_ && quiet_timer_.quiet() >= hang_horizon)) return;
    const Micros quiet = is_virtual_ ? quiet_timer_.quiet() : supervision_.patience;
    Failure stall = Runtime::of(*cluster_)
                        .run(find_refused_commit)
                        .value_or(Failure{"The run hung.", {}, FailureKind::hang});
    stall.message += fmt::format(
        "\n{} got no further for {} ms.{}", stall.kind == FailureKind::hang ? "It" : "The run",
        std::chrono::duration_cast<Millis>(quiet).count(), blocker_lines(cluster_->diagnose()));
    give_up(Outcome::failed, std::move(stall));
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
      return {};
    });
    if (!stalled.empty()) diverge(stalled);
    return !stalled.empty();
  }

  void diverge(const std::string& reason) {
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
    while (cluster_failures_ < failures.size()) take(std::move(failures[cluster_failures_++]));
  }

  void take(Failure failure) {
    if (std::ranges::count(rules_, failure.rule, &Rule::id) > 0)
      return give_up(Outcome::diverged, std::move(failure));
    if (given_up_) return place_hang(failure);
    if (diverges_at_ceiling()) return;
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
  Restarts restarts_;
  std::atomic<bool> postpones_waits_ = true;
  bool is_virtual_ = false;
  std::promise<void> watching_;

  std::mutex mutex_;
  Cluster* cluster_ = nullptr;  // Only while `run` lasts.
  std::vector<Rule> rules_;
  std::map<std::string, Rule> counters_;
  RunResult result_;
  Observation seen_;
  std::vector<Failure> unreached_;
  QuietTimer quiet_timer_;
  std::set<std::string> clients_;
  std::int64_t read_through_ = 0;
  std::size_t cluster_failures_ = 0;
  int fired_ = 0;
  int advances_ = 0;
  bool ran_ = false;
  bool reached_ = false;
  bool given_up_ = false;
  bool hang_placed_ = false;
  bool has_evidence_ = false;
};

}  // namespace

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
  return exploring::attempt(runner, std::move(schedule), supervision).result;
}

}  // namespace mini_broker
