#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <mini_broker/event.hpp>
#include <mini_broker/options.hpp>
#include <mini_broker/term.hpp>

namespace mini_broker {

class AttachedRegistry;
class Broker;
class ClockDriver;
class Cluster;
class Pollers;
struct ListenerPlan;

// Runs a Broker on a thread of its own, and moves bytes between it and the sockets.
class Runtime {
 public:
  // Throws UsageError for bad options, and std::runtime_error if a port cannot be had.
  explicit Runtime(ClusterOptions options);
  ~Runtime();

  static Runtime& of(const Cluster& cluster);

  [[nodiscard]] const ClusterOptions& options() const;
  [[nodiscard]] const std::vector<ListenerPlan>& listeners() const;
  // Throws UsageError if TLS is off.
  [[nodiscard]] const Certificates& certificates() const;

  // Gives `use` the broker as one input, on this thread. Returns once its outputs are carried out.
  template <class Use>
  auto run(Use&& use) {
    using Result = std::invoke_result_t<Use, Broker&>;
    if constexpr (std::is_void_v<Result>) {
      input(use);
    } else {
      std::optional<Result> result;
      input([&](Broker& broker) { result.emplace(use(broker)); });
      return std::move(*result);
    }
  }

  // Opens ports for this client alone, if it has none yet.
  void listen_for(const std::string& client);

  // How long a wait may really take: for ever in debug mode.
  [[nodiscard]] std::optional<std::chrono::milliseconds> limit_for(
      std::optional<std::chrono::milliseconds> timeout) const;

  // The forms of Cluster's blocking calls that return at once. Unless they throw, `done` is called
  // once, on any thread and with the broker locked: it must only hand the result on.
  using WaitDone = std::function<void(std::optional<Failure> failure)>;
  // The wait is dropped without that call if a `caller` is given and expires.
  void wait(const Condition& condition, std::optional<std::chrono::milliseconds> timeout,
            WaitDone done, std::optional<std::weak_ptr<const void>> caller = {});
  // `kind` is processing, processed or processing_abandoned.
  void report_work(EventKind kind, const std::string& group, const TopicPartition& partition,
                   Record record, const std::string& client, std::function<void()> done);

  // The rest is for the virtual clock. Until that has a driver, the cluster follows real time.
  // `make` is given the time since the start, and the start since 1970. Later calls do nothing.
  using MakeDriver = std::function<std::unique_ptr<ClockDriver>(std::chrono::microseconds now,
                                                                std::chrono::microseconds start)>;
  void drive(const MakeDriver& make);
  // Null if there is none.
  [[nodiscard]] ClockDriver* driver() const;
  [[nodiscard]] Pollers& pollers();
  // An HTTP port that belongs to the cluster, and the thread that serves it.
  void add_server(int port, int thread);
  // Lets through what is still held of connections that their clients have closed.
  void release_last_requests();
  // Whether a client that is not on the clock has sent a request, and whether one that is.
  [[nodiscard]] bool has_heard_strangers() const;
  [[nodiscard]] bool has_heard_members() const;

  // Guarded by the broker's lock.
  std::shared_ptr<AttachedRegistry> registry;

 private:
  void input(const std::function<void(Broker&)>& use);

  class Shell;  // NOLINT(cppcoreguidelines-virtual-class-destructor): it is final.
  std::unique_ptr<Shell> shell_;
};

}  // namespace mini_broker
