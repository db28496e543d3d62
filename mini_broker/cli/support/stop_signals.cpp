#include "mini_broker/cli/support/stop_signals.hpp"

#include <cstdlib>

#include "mini_broker/cli/commands.hpp"

namespace mini_broker::cli {

StopSignals::StopSignals() {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  const bool under_nohup = hangup.sa_handler == SIG_IGN;
  if (!under_nohup) sigaddset(&signals_, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  thread_ = std::thread([this] { watch(); });
}

StopSignals::~StopSignals() {
  closing_ = true;
  // The signal is blocked, and only ends that thread's sigwait.
  pthread_kill(thread_.native_handle(), SIGTERM);  // NOLINT(bugprone-bad-signal-to-kill-thread)
  thread_.join();
}

void StopSignals::watch() {
  for (int signal = 0; sigwait(&signals_, &signal) == 0 && !closing_;) {
    if (received_.exchange(true) && signal == SIGINT)
      std::_Exit(static_cast<int>(ExitStatus::interrupted));
    stop_.request_stop();
  }
}

}  // namespace mini_broker::cli
