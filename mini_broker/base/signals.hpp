#pragma once

#include <pthread.h>

#include <csignal>
#include <initializer_list>

namespace mini_broker {

// Blocks signals on this thread while it lives.
class BlockedSignals {
 public:
  explicit BlockedSignals(const sigset_t& signals) {
    pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// Returns what `start` returns: a thread, or the future of one. That thread takes no signal but
// those of a crash or a profiler, since the others are meant for the host.
template <class Start>
auto without_signals(const Start& start) {
  sigset_t signals;
  sigfillset(&signals);
  for (const int kept : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP})
    sigdelset(&signals, kept);
  const BlockedSignals blocked(signals);
  return start();
}

}  // namespace mini_broker
