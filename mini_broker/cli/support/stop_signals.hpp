#pragma once

#include <atomic>
#include <csignal>
#include <stop_token>
#include <thread>

namespace mini_broker::cli {

// Turns Ctrl-C, SIGTERM and a closed terminal into a request to stop. A second Ctrl-C exits at
// once. Threads inherit what it blocks, so make it before any other thread.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  [[nodiscard]] std::stop_source source() const { return stop_; }
  [[nodiscard]] std::stop_token token() const { return stop_.get_token(); }
  [[nodiscard]] bool received() const { return received_; }

 private:
  void watch();

  sigset_t signals_{};
  std::stop_source stop_;
  std::atomic<bool> received_ = false;
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

}  // namespace mini_broker::cli
