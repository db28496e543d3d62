#include "mini_broker/cli/runs/command_run.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include "mini_broker/control/server.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/diagnosis.hpp"
#include "mini_broker/runs/deployment.hpp"
#include "mini_broker/runs/explore/attempt.hpp"
#include "mini_broker/runs/virtual_clock.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker::cli {
namespace {

bool moves_records(const Event& event) {
  return event.kind == EventKind::delivered ||
         (event.kind == EventKind::appended && !event.client.empty());
}

class CommandRun {
 public:
  CommandRun(const CommandPlan& plan, const ClusterPlan& cluster, Trial& trial)
      : plan_(plan),
        trial_(trial),
        cluster_(start_cluster(cluster)),
        control_(*cluster_, 0),
        contracts_(cluster.contracts.bind(*cluster_)),
        context_(*cluster_, control_.url()) {
    cluster.schemas.apply(control_.registry());
    runs::adopt_orphans();
  }

  RunNotes run() {
    virtual_time::start(*cluster_);
    const Polling time_stands(Runtime::of(*cluster_), Polling::Role::watches_news);
    std::exception_ptr cannot_start;
    trial_.run(*cluster_, [&] {
      std::optional<runs::Deployment> service;
      try {
        service.emplace(*cluster_, deployment());
      } catch (const UsageError&) {
        cannot_start = std::current_exception();
        return;
      }
      supervise(*service);
      if (!trial_.abandoned().stop_requested()) judge_history();
    });
    if (cannot_start) std::rethrow_exception(cannot_start);
    notes_.clock = virtual_time::why_real_time(*cluster_);
    notes_.was_all_in_real_time = virtual_time::has_reached_nobody(*cluster_);
    // Outside Trial::run, so that its traffic is neither explored nor struck by a fault.
    if (!plan_.verify.empty() && is_sound() && cluster_->unfired_rules().empty()) verify();
    return notes_;
  }

 private:
  [[nodiscard]] runs::JobSpec spec_of(std::vector<std::string> command, std::string label) const {
    return {.command = std::move(command),
            .label = std::move(label),
            .captures_output = plan_.quiet,
            .reports_failure = false};
  }

  runs::DeploymentSpec deployment() {
    ServiceTraits traits = runs::numbered_instances("instance", plan_.instances);
    traits.restarts_on_exit = plan_.restart_on_exit;
    // A command that ends by itself may be a whole test, which cannot be stopped or run twice.
    traits.only_crashes = plan_.until.empty();
    if (traits.only_crashes) traits.grows_as.clear();
    // The clients of a lone instance keep their own names.
    const std::string lone = plan_.instances == 1 ? traits.instances.front() : "";
    if (!lone.empty() && (!traits.only_crashes || plan_.may_crash || plan_.restart_on_exit))
      traits.other_clients = ServiceTraits::Clients::common_address;
    return {.traits = traits,
            .launch = runs::launch_program(context_, spec_of(plan_.command, "command"), lone),
            .stop_timeout = plan_.stop_timeout,
            .reports_failure = false};
  }

  void supervise(runs::Deployment& service) {
    std::optional<Failure> failure =
        plan_.until.empty() ? await_exit(service) : await_conditions(service);
    if (failure) failure->message += service.last_output();
    if (!failure && !service.failure() && !plan_.until.empty()) {
      if (has_faults() && is_sound()) runs::let_rebalances_end(*cluster_);
      failure = service.stop(Gates::open, plan_.stop_timeout, trial_.abandoned());
    }
    service.end();
    if (service.failure()) failure = service.failure();
    if (failure && !trial_.abandoned().stop_requested()) fail(std::move(*failure));
  }

  // False if the run's time ran out first.
  bool await(const std::function<bool()>& done) {
    if (!plan_.timeout) return runs::poll_until(*cluster_, {}, trial_.abandoned(), done);
    while (true) {
      const Millis left =
          *plan_.timeout + extra_time_ -
          std::chrono::duration_cast<Millis>(std::chrono::steady_clock::now() - started_);
      TimeLimit limit{.real_bound = left, .otherwise = left};
      // After a fault it may have to sit out Kafka's timeouts, and the explorer finds hangs.
      if (!has_faults()) limit.virtual_time = *plan_.virtual_timeout - virtual_now();
      if (runs::poll_until(*cluster_, limit, trial_.abandoned(), done)) return true;
      if (!grant_extra_time()) return false;
    }
  }

  // On a busy machine, the usual limit would come before a run with faults has ended or hung.
  bool grant_extra_time() {
    constexpr std::chrono::seconds step{20};
    constexpr std::chrono::minutes most{4};
    const Micros jumped = virtual_time::progress_of(*cluster_).jumped;
    const bool is_advancing = jumped - std::exchange(jumped_, jumped) >= std::chrono::seconds{1};
    const bool is_users_limit = plan_.timeout == plan_.virtual_timeout;
    if (!has_faults() || is_users_limit || !is_advancing || extra_time_ >= most) return false;
    extra_time_ += step;
    return true;
  }

  [[nodiscard]] bool has_faults() const { return !trial_.schedule().rules.empty(); }

  [[nodiscard]] Millis virtual_now() const {
    return std::chrono::duration_cast<Millis>(virtual_time::progress_of(*cluster_).now);
  }

  [[nodiscard]] Failure timeout_failure(const std::string& what) const {
    if (!has_faults()) return timeout_failure(what, virtual_now());
    return exploring::at_real_limit(
        runs::timeout_failure(*cluster_, *plan_.timeout + extra_time_, what));
  }

  [[nodiscard]] Failure timeout_failure(const std::string& what, Millis virtual_time_used) const {
    if (virtual_time_used < *plan_.virtual_timeout) {
      Failure failure = runs::timeout_failure(*cluster_, *plan_.timeout, what);
      if (virtual_now() > Millis{}) failure.message += runs::note_on_real_limit(virtual_now());
      return failure;
    }
    Failure failure = runs::timeout_failure(*cluster_, *plan_.virtual_timeout, what);
    failure.message += "\nThat is virtual time, with all sleeps and timers. --timeout sets it.";
    return failure;
  }

  std::optional<Failure> await_exit(const runs::Deployment& service) {
    if (await([&] { return service.ended() == plan_.instances || service.failure(); })) return {};
    Failure failure = timeout_failure("the command to exit");
    failure.message +=
        "\nIf it is a service that never exits, say with --until when a run is over.";
    return failure;
  }

  std::optional<Failure> await_conditions(const runs::Deployment& service) {
    for (const Condition& condition : plan_.until) {
      const auto over = std::make_shared<std::atomic<bool>>();
      Runtime::of(*cluster_).wait(condition, Millis::max(), [over](const auto&) { *over = true; });
      const bool in_time = await([&] { return service.ended() > 0 || service.failure() || *over; });
      const auto unmet = *over ? std::nullopt : cluster_->why_not(condition);
      if (!unmet && !in_time && !*over) return timeout_failure("the fault to end");
      if (!unmet) continue;
      const std::string what = to_string(condition);
      Failure failure = in_time ? Failure{fmt::format("The command exited before {} held.", what),
                                          {},
                                          FailureKind::exit_status,
                                          "before " + what}
                                : timeout_failure(what);
      failure.message += "\nNow: " + *unmet;
      return failure;
    }
    return {};
  }

  void judge_history() {
    const History history = cluster_->history();
    if (!plan_.allow_idle) require_traffic(history);
    if (!plan_.allow_idle && is_sound()) require_contracts_checked();
    if (plan_.checks.chosen.empty() || !is_sound()) return;
    runs::Judgement judgement = runs::judge(history, plan_.checks);
    for (Failure& found : judgement.failures) fail(std::move(found));
    notes_.checks = std::move(judgement.note);
  }

  void require_traffic(const History& history) {
    const bool connected =
        Runtime::of(*cluster_).run([](Broker& broker) { return broker.connections.ever_opened(); });
    if (!connected) {
      fail(
          {"The command never connected to the cluster.\nIt must take the address from "
           "KAFKA_BOOTSTRAP_SERVERS, since each run has ports of its own.",
           {},
           FailureKind::idle,
           "connection"});
    } else if (history.dropped == 0 && std::ranges::none_of(history.events, moves_records)) {
      fail({"The command connected, but never consumed or produced a record." +
                (timed_out_ ? "" : blocker_lines(cluster_->diagnose())),
            {},
            FailureKind::idle,
            "records"});
    }
  }

  void require_contracts_checked() {
    const auto saw_nothing = [](const pact::TopicContract& one) {
      return one.report().checked == 0;
    };
    if (contracts_.empty() || !std::ranges::all_of(contracts_, saw_nothing)) return;
    fail({"The command produced no record to a topic of --contract, so nothing was checked.",
          {},
          FailureKind::idle,
          "contracts"});
  }

  void verify() {
    const Millis began = virtual_now();
    const runs::Job job(context_, spec_of({"/bin/sh", "-c", plan_.verify}, "command of --verify"));
    if (!runs::poll_until(
            *cluster_,
            {plan_.timeout ? plan_.virtual_timeout : std::nullopt, plan_.timeout, plan_.timeout},
            trial_.abandoned(), [&] { return job.status().has_value(); })) {
      Failure failure = timeout_failure("--verify to exit", virtual_now() - began);
      failure.message += job.last_output();
      fail(std::move(failure));
    } else if (std::optional<Failure> failure = job.failure()) {
      failure->kind = FailureKind::verify;
      fail(std::move(*failure));
    }
  }

  void fail(Failure failure) {
    failed_ = true;
    timed_out_ = timed_out_ || failure.kind == FailureKind::timeout;
    trial_.fail(std::move(failure));
  }

  bool is_sound() {
    return !failed_ && !trial_.abandoned().stop_requested() && cluster_->failures().empty();
  }

  const CommandPlan& plan_;
  Trial& trial_;
  const std::unique_ptr<Cluster> cluster_;
  control::Server control_;
  const std::vector<pact::TopicContract> contracts_;
  runs::JobContext context_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  Millis extra_time_{};
  // How far the virtual clock had jumped when extra time was last considered.
  Micros jumped_{};
  bool failed_ = false;
  // A timeout's message has the blockers already.
  bool timed_out_ = false;
  RunNotes notes_;
};

}  // namespace

RunNotes run_planned(const CommandPlan& job, const ClusterPlan& plan, Trial& trial) {
  return CommandRun(job, plan, trial).run();
}

}  // namespace mini_broker::cli
