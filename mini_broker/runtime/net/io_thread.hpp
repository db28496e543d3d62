#pragma once

#include <utility>

#include <boost/asio/io_context.hpp>
#include <exception>
#include <functional>
#include <future>
#include <thread>

namespace mini_broker {

// Runs an io_context until it is destroyed. No exception and no signal of the host ends it.
class IoThread {
 public:
  // Hears what a handler threw. If it throws too, as when memory is out, it is called again.
  using Failed = std::function<void(const std::exception&)>;

  // If `turn` is given, the thread calls that again and again, and it must serve `io`.
  IoThread(boost::asio::io_context& io, Failed failed, std::function<void()> turn = nullptr);
  IoThread(const IoThread&) = delete;
  IoThread& operator=(const IoThread&) = delete;
  ~IoThread();

  // The number that Linux has for the thread, or 0 on other systems.
  [[nodiscard]] int system_id() const { return system_id_.get(); }

 private:
  void run();
  void report(const std::exception& error);

  boost::asio::io_context* io_;
  Failed failed_;
  std::function<void()> turn_;
  std::promise<int> started_;
  std::shared_future<int> system_id_ = started_.get_future();
  std::thread thread_;
};

}  // namespace mini_broker
