#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include <mini_broker/cluster.hpp>

namespace mini_broker::exploring {

// Brings crashed clients back. It is thread-safe.
class Restarts {
 public:
  // See Trial::restart_after_crash.
  [[nodiscard]] Scope add(std::string client, std::function<void()> stop,
                          std::function<void()> start);
  // Starts to restart a crashed client. Returns false if it cannot be, or is being, restarted.
  bool begin(Cluster& cluster, const std::string& client);
  [[nodiscard]] bool is_busy() const { return unfinished_ > 0; }
  // Waits for those under way.
  void finish();
  [[nodiscard]] std::set<std::string> clients();

 private:
  struct Service {
    std::string client;
    std::function<void()> stop;
    std::function<void()> start;
    // Held for a whole restart.
    std::mutex restarting;
    bool ended = false;
  };

  void restart(Cluster& cluster, Service& service, const std::string& client);

  std::atomic<int> unfinished_ = 0;
  std::mutex mutex_;
  std::list<std::shared_ptr<Service>> services_;
  std::set<std::string> under_way_;
  std::list<std::jthread> threads_;
};

}  // namespace mini_broker::exploring
