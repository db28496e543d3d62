#include "mini_broker/runtime/net/io_thread.hpp"

#ifdef __linux__
#include <sys/syscall.h>
#include <unistd.h>
#endif

#include <chrono>

#include <boost/asio/executor_work_guard.hpp>

#include "mini_broker/base/signals.hpp"

namespace mini_broker {

IoThread::IoThread(boost::asio::io_context& io, Failed failed, std::function<void()> turn)
    : io_(&io),
      failed_(std::move(failed)),
      turn_(std::move(turn)),
      thread_(without_signals([this] { return std::thread([this] { run(); }); })) {}

IoThread::~IoThread() {
  io_->stop();
  thread_.join();
}

void IoThread::run() {
#ifdef __linux__
  started_.set_value(static_cast<int>(::syscall(SYS_gettid)));
#else
  started_.set_value(0);
#endif
  const auto work = boost::asio::make_work_guard(*io_);
  while (!io_->stopped()) {
    try {
      turn_ ? turn_() : static_cast<void>(io_->run());
    } catch (const std::exception& error) {
      report(error);
    }
  }
}

void IoThread::report(const std::exception& error) {
  constexpr int most_tries = 100;
  for (int tries = 0; tries < most_tries && !io_->stopped(); ++tries) {
    try {
      return failed_(error);
    } catch (const std::exception&) {
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
  }
}

}  // namespace mini_broker
