#include "mini_broker/cli/runs/job.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <memory>
#include <mutex>
#include <thread>

#include <fmt/format.h>

#include "mini_broker/base/temporary_folder.hpp"
#include "mini_broker/cli/runs/child.hpp"
#include "mini_broker/control/server.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker::cli {
namespace {

using JobClock = std::chrono::steady_clock;

std::string blocker_lines(const Cluster& cluster) {
  constexpr std::size_t most_blockers = 10;
  std::vector<std::string> blockers = cluster.blockers();
  blockers.resize(std::min(blockers.size(), most_blockers));
  std::string lines;
  for (const std::string& blocker : blockers) lines += "\nBlocked by: " + blocker;
  return lines;
}

bool moves_records(const Event& event) {
  return event.kind == EventKind::delivered ||
         (event.kind == EventKind::appended && !event.client.empty());
}

// A shell or a JVM reports death by a signal as 128 and its number.
bool obeyed_sigterm(const mini_broker::ExitStatus& status) {
  return status.success() || status.signal == SIGTERM || status.code == 128 + SIGTERM;
}

class JobRun {
 public:
  JobRun(const Job& job, const ClusterPlan& plan, Trial& trial)
      : job_(job),
        trial_(trial),
        cluster_(start_cluster(plan)),
        control_(*cluster_, 0),
        contracts_(plan.contracts.bind(*cluster_)) {
    std::filesystem::create_directory(folder_.path() / "run");
  }

  std::string run() {
    std::exception_ptr cannot_start;
    trial_.run(*cluster_, [&] {
      try {
        start();
      } catch (const UsageError&) {
        cannot_start = std::current_exception();
        return;
      }
      attend();
    });
    if (cannot_start) std::rethrow_exception(cannot_start);
    // Outside Trial::run, so that its traffic is neither explored nor struck by a fault.
    if (!job_.verify.empty() && is_sound() && cluster_->unfired_rules().empty()) verify();
    return note_;
  }

 private:
  std::unique_ptr<Child> launch(const std::vector<std::string>& command) {
    return std::make_unique<Child>(
        command, ProcessOptions{.environment = {{"KAFKA_BOOTSTRAP_SERVERS", cluster_->bootstrap()},
                                                {"MINI_BROKER_CONTROL", control_.url()},
                                                {"SCHEMA_REGISTRY_URL", control_.registry_url()},
                                                {"MINI_BROKER_RUN_DIR", folder_.path() / "run"}},
                                .output_file = job_.quiet ? folder_.path() / "output" : ""});
  }

  void start() {
    const std::lock_guard lock(mutex_);
    if (!child_) child_ = launch(job_.command);
  }

  void kill() {
    const std::lock_guard lock(mutex_);
    if (child_) output_ = child_->last_output();
    child_.reset();
  }

  std::optional<mini_broker::ExitStatus> status() {
    const std::lock_guard lock(mutex_);
    const auto ended = child_ ? child_->status() : std::nullopt;
    return ended && !awaits_restart() ? ended : std::nullopt;
  }

  // A command may notice the crash and exit, in the moment before it is killed.
  bool awaits_restart() {
    return Runtime::of(*cluster_).run([this](Broker& broker) {
      for (const RuleSpec& rule : trial_.schedule().rules) {
        for (const Action& action : rule.then) {
          const auto client = action.fields.find("client");
          if (client != action.fields.end() &&
              broker.clients.has_crashed(std::get<std::string>(client->second))) {
            return true;
          }
        }
      }
      return false;
    });
  }

  void attend() {
    Scope restarts = trial_.restart_after_crash(
        "", [this] { kill(); }, [this] { start(); });
    std::optional<std::string> failure = job_.until.empty() ? await_exit() : await_conditions();
    restarts.end();
    if (!failure) failure = stop();
    kill();
    if (trial_.abandoned().stop_requested()) return;
    if (failure) fail(*failure + output_);
    const History history = cluster_->history();
    if (!job_.allow_idle) require_traffic(history);
    if (job_.checks.chosen.empty() || !is_sound()) return;
    Judgement judgement = judge(history, job_.checks);
    for (Failure& found : judgement.failures) fail(std::move(found.message));
    note_ = std::move(judgement.note);
  }

  // False if the time ran out first. An abandoned trial counts as done.
  template <class Done>
  bool await(JobClock::time_point since, std::optional<Millis> limit, const Done& done) {
    while (!done() && !trial_.abandoned().stop_requested()) {
      if (limit && !*cluster_->options().debug && JobClock::now() - since >= *limit) return false;
      std::this_thread::sleep_for(Millis{2});
    }
    return true;
  }

  // Each of these three returns the failure, if there is one.
  std::optional<std::string> await_exit() {
    std::optional<mini_broker::ExitStatus> ended;
    if (!await(started_, job_.timeout, [&] { return (ended = status()).has_value(); })) {
      return timeout_message(*cluster_, *job_.timeout, "the command to exit") +
             "\nIf it is a service that never exits, say with --until when a run is over.";
    }
    if (!ended || ended->success()) return {};
    return fmt::format("The command {}.", to_string(*ended));
  }

  std::optional<std::string> await_conditions() {
    for (const Condition& condition : job_.until) {
      const auto over = std::make_shared<std::atomic<bool>>();
      Runtime::of(*cluster_).wait(condition, Millis::max(), [over](const auto&) { *over = true; });
      std::optional<mini_broker::ExitStatus> ended;
      const bool in_time = await(started_, job_.timeout, [&] {
        ended = status();
        return ended || *over;
      });
      if (ended && !ended->success()) return fmt::format("The command {}.", to_string(*ended));
      const auto unmet = *over ? std::nullopt : cluster_->why_not(condition);
      if (!unmet) continue;
      return (in_time ? fmt::format("The command exited before {} held.", to_string(condition))
                      : timeout_message(*cluster_, *job_.timeout, to_string(condition))) +
             "\nNow: " + *unmet;
    }
    return {};
  }

  std::optional<std::string> stop() {
    if (job_.until.empty() || !child_) return {};
    const Shutdown closing = cluster_->let_clients_stop(Gates::open);
    child_->terminate();
    std::optional<mini_broker::ExitStatus> ended;
    if (!await(JobClock::now(), job_.stop_timeout,
               [&] { return (ended = status()) && !child_->has_orphans(); })) {
      return timeout_message(*cluster_, job_.stop_timeout, "the command to stop after SIGTERM");
    }
    if (!ended || obeyed_sigterm(*ended)) return {};
    return fmt::format("The command {}.", to_string(*ended));
  }

  void require_traffic(const History& history) {
    const bool connected =
        Runtime::of(*cluster_).run([](Broker& broker) { return broker.connections.ever_opened(); });
    if (!connected) {
      fail(
          "The command never connected to the cluster.\nIt must take the address from "
          "KAFKA_BOOTSTRAP_SERVERS, since each run has ports of its own.");
    } else if (history.dropped == 0 && std::ranges::none_of(history.events, moves_records)) {
      fail("The command connected, but never consumed or produced a record." +
           blocker_lines(*cluster_));
    }
  }

  void verify() {
    const std::unique_ptr<Child> judge = launch({"/bin/sh", "-c", job_.verify});
    std::optional<mini_broker::ExitStatus> ended;
    if (!await(JobClock::now(), job_.timeout,
               [&] { return (ended = judge->status()).has_value(); })) {
      fail(timeout_message(*cluster_, *job_.timeout, "--verify to exit") + judge->last_output());
    } else if (ended && !ended->success()) {
      fail(fmt::format("The command of --verify {}.{}", to_string(*ended), judge->last_output()));
    }
  }

  void fail(std::string message) {
    failed_ = true;
    trial_.fail({std::move(message)});
  }

  bool is_sound() {
    return !failed_ && !trial_.abandoned().stop_requested() && cluster_->failures().empty();
  }

  const Job& job_;
  Trial& trial_;
  const TemporaryFolder folder_;
  const std::unique_ptr<Cluster> cluster_;
  const control::Server control_;
  const std::vector<pact::TopicContract> contracts_;
  const JobClock::time_point started_ = JobClock::now();
  bool failed_ = false;
  std::string note_;

  // A crash replaces the child from another thread.
  std::mutex mutex_;
  std::unique_ptr<Child> child_;
  std::string output_;
};

}  // namespace

std::string run_job(const Job& job, const ClusterPlan& plan, Trial& trial) {
  return JobRun(job, plan, trial).run();
}

std::string timeout_message(const Cluster& cluster, std::chrono::milliseconds limit,
                            const std::string& what) {
  return fmt::format("Timed out after {:g} s waiting for {}.{}",
                     std::chrono::duration<double>(limit).count(), what, blocker_lines(cluster));
}

}  // namespace mini_broker::cli
