#include "mini_broker/runtime/net/io_thread.hpp"

#include <chrono>

#include <boost/asio/executor_work_guard.hpp>

#include "mini_broker/base/signals.hpp"

namespace mini_broker {

IoThread::IoThread(boost::asio::io_context& io, Failed failed)
    : io_(&io),
      failed_(std::move(failed)),
      thread_(without_signals([this] { return std::thread([this] { run(); }); })) {}

IoThread::~IoThread() {
  io_->stop();
  thread_.join();
}

void IoThread::run() {
  const auto work = boost::asio::make_work_guard(*io_);
  while (!io_->stopped()) {
    try {
      io_->run();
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
