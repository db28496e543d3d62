#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <mini_broker/cluster.hpp>

#include "mini_broker/core/faults/instances.hpp"
#include "mini_broker/runs/job.hpp"

namespace mini_broker::runs {

// One start of one instance: a process, a thread, or something that a fixture runs. Destroying it
// ends what is left.
class Started {
 public:
  Started() = default;
  Started(const Started&) = delete;
  Started& operator=(const Started&) = delete;
  virtual ~Started() = default;

  virtual void request_stop() = 0;
  // Also waits. The result says if that took longer than the limit.
  virtual std::optional<Failure> stop(Gates gates, Millis limit,
                                      const std::stop_token& abandoned) = 0;
  // Ends it as abruptly as can be, and waits.
  virtual void kill() = 0;
  virtual void set_frozen(bool /*is_frozen*/) {}
  [[nodiscard]] virtual std::string last_output() const { return {}; }
};

// Each start calls this once, when it has ended, with the failure if that was an error.
using Ended = std::function<void(std::optional<Failure>)>;
using Launch = std::function<std::unique_ptr<Started>(const std::string& instance, Ended)>;

struct DeploymentSpec {
  ServiceTraits traits;
  Launch launch;
  // For a stop that an action asks for.
  Millis stop_timeout = std::chrono::seconds{10};
  // If false, only `failure` tells of an error, and the cluster does not hear of it.
  bool reports_failure = true;
  SourceLine where{};
};

// Instances called NAME-1 to NAME-COUNT, to which more can be added. Throws UsageError.
ServiceTraits numbered_instances(const std::string& name, int count);
// Each instance is this program, with its own name in MINI_BROKER_INSTANCE. It has an address of
// its own too, unless it is called `on_common_address`.
Launch launch_program(JobContext& context, JobSpec spec, std::string on_common_address = {});

// The instances of one service. It stops and starts them as the cluster's actions say, and is
// thread-safe. The cluster must outlive it.
class Deployment {
 public:
  // Starts them. Throws UsageError if one cannot start.
  Deployment(Cluster& cluster, DeploymentSpec spec);
  Deployment(const Deployment&) = delete;
  Deployment& operator=(const Deployment&) = delete;
  ~Deployment();

  // How many have ended by themselves, and will not start again.
  [[nodiscard]] int ended() const { return ended_; }
  // The first error that no supervisor made up for.
  [[nodiscard]] std::optional<Failure> failure() const;
  [[nodiscard]] std::string last_output();

  // Each lets a fault that is under way end first, and is for good.
  void request_stop(const std::stop_token& abandoned = {});
  [[nodiscard]] std::optional<Failure> stop(Gates gates, Millis limit,
                                            const std::stop_token& abandoned = {});
  // Does not wait for a fault.
  void end();

 private:
  struct Slot {
    // Held for a whole change.
    std::mutex mutex;
    std::unique_ptr<Started> started;
    std::atomic<bool> is_alive = false;
    std::atomic<bool> is_being_stopped = false;
  };

  void hand_on(InstanceChange change, const std::string& name, int ticket);
  void carry_out(InstanceChange change, const std::string& name);
  void start(const std::string& name, Slot& slot);
  void note_end(const std::string& name, Slot& slot, std::optional<Failure> failure);
  void fail(Failure failure);
  // No action reaches it afterwards.
  void close();
  Slot& slot_of(const std::string& name);
  std::vector<Slot*> slots();

  Cluster& cluster_;
  const DeploymentSpec spec_;
  int number_ = 0;
  std::atomic<int> ended_ = 0;
  std::atomic<int> changes_ = 0;
  std::stop_source closing_;
  std::once_flag closed_;
  std::atomic<bool> is_supervised_ = false;

  // Never held while the broker is called.
  mutable std::mutex mutex_;
  std::optional<Failure> failure_;
  std::map<std::string, Slot> slots_;
  std::list<std::future<void>> workers_;
};

}  // namespace mini_broker::runs
