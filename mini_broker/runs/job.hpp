#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <mini_broker/cluster.hpp>
#include <mini_broker/process.hpp>

#include "mini_broker/base/temporary_folder.hpp"
#include "mini_broker/runs/child.hpp"
#include "mini_broker/runtime/polling.hpp"

// Programs under test. Every front end starts, watches and stops them through this file.
namespace mini_broker::runs {

// What the programs of one test share. It is thread-safe.
class JobContext {
 public:
  // `control_url` is empty if the cluster takes no HTTP calls.
  explicit JobContext(Cluster& cluster, std::string control_url = {})
      : cluster_(cluster), control_url_(std::move(control_url)) {}

  [[nodiscard]] Cluster& cluster() const { return cluster_; }
  // What a program is told. With a name, it gets an address of its own.
  [[nodiscard]] Settings variables(const std::string& name);
  [[nodiscard]] std::filesystem::path new_output_file();

 private:
  // Most tests start no program, so it is made at the first use.
  const std::filesystem::path& folder();

  Cluster& cluster_;
  std::string control_url_;
  std::once_flag folder_made_;
  std::optional<TemporaryFolder> folder_;
  std::atomic<int> output_files_ = 0;
};

struct JobSpec {
  std::vector<std::string> command;
  // The name by which events and rules know its clients. If empty, they go by their `client.id`.
  std::string name{};
  // What a failure calls it. The default is "process NAME".
  std::string label{};
  // Its variables take precedence over those of the context.
  ProcessOptions process{};
  // Variables beneath those of the context.
  Settings inherited{};
  // False for a client of some other cluster, which gets none of the context's variables.
  bool uses_cluster = true;
  // Keeps its output, and shows the last lines in a failure.
  bool captures_output = false;
  // Gets captured output as it comes, on another thread.
  std::function<void(std::string_view)> on_output{};
  // If false, an unexpected end is only told by `failure`, and not to the cluster.
  bool reports_failure = true;
  SourceLine where{};
  // Hears of its end on another thread, with the failure if it was an error.
  std::function<void(std::optional<Failure>)> on_end{};
};

// One instance of a program, which can be killed and started again. It is thread-safe. Destroying
// it kills what is left of the program.
class Job {
 public:
  // Starts it. Throws UsageError if it cannot start.
  Job(JobContext& context, JobSpec spec);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  [[nodiscard]] int pid() const { return pid_; }
  // Nothing while it runs, or is down after a crash that the explorer will restart it from.
  [[nodiscard]] std::optional<ExitStatus> status() const;
  // Blocks until there is a status, or `abandoned` is set.
  std::optional<ExitStatus> wait(const std::stop_token& abandoned);
  // Set if it has ended with an error, other than by a signal that was asked for.
  [[nodiscard]] std::optional<Failure> failure() const;
  // Its last captured lines, each after a newline.
  [[nodiscard]] std::string last_output() const;

  void send_signal(int signal);
  // Sends SIGTERM, and does not wait.
  void request_stop();
  // Also waits, and lets its clients close. Past the limit it is killed, and the result says so.
  [[nodiscard]] std::optional<Failure> stop(Gates gates, std::chrono::milliseconds limit,
                                            const std::stop_token& abandoned = {});
  // Sends SIGKILL, and waits.
  void kill();

  // The two halves of Trial::restart_after_crash. A job that has ended or was told to stop stays
  // so.
  void crash();
  void restart();

 private:
  // One start of the program.
  struct State {
    std::optional<ExitStatus> status;
    std::optional<Failure> failure;
    bool stop_requested = false;
    bool killed = false;
    bool crashed = false;
  };

  void start();
  void end_child();
  void watch(Child& child);
  void note_end(const ExitStatus& status);
  [[nodiscard]] bool has_stopped();

  JobContext& context_;
  JobSpec spec_;
  std::atomic<int> pid_ = 0;

  mutable std::mutex state_mutex_;
  std::condition_variable_any changed_;
  State state_;

  // Taken before `state_mutex_`, and never by the watcher.
  std::mutex child_mutex_;
  std::unique_ptr<Child> child_;
  std::jthread watcher_;
};

// Polls until `done`. False if the limit passed first; in debug mode it never does. An abandoned
// run counts as done.
bool poll_until(const Cluster& cluster, const TimeLimit& limit, const std::stop_token& abandoned,
                const std::function<bool()>& done, Polling::Role role = Polling::Role::awaits_news);

// "Timed out after 60 s waiting for WHAT.", and on further lines what is in the way.
Failure timeout_failure(const Cluster& cluster, std::chrono::milliseconds limit,
                        const std::string& what, SourceLine where = {});

// A further line for a limit in real time, since the timeline shows the virtual clock.
std::string note_on_real_limit(std::chrono::microseconds virtual_time);

// Waits for the faults that are under way, unless the test has failed.
void let_faults_end(const Cluster& cluster, const std::stop_token& abandoned = {});

// Waits up to a second. A schedule's last rebalance may be under way when a test ends, and
// librdkafka 2.0.2 can block for ever if it is closed with a rebalance callback queued.
void let_rebalances_end(const Cluster& cluster);

}  // namespace mini_broker::runs
