#pragma once

#include <utility>

#include <boost/asio/io_context.hpp>
#include <exception>
#include <functional>
#include <thread>

namespace mini_broker {

// Runs an io_context until it is destroyed. No exception and no signal of the host ends it.
class IoThread {
 public:
  // Hears what a handler threw. If it throws too, as when memory is out, it is called again.
  using Failed = std::function<void(const std::exception&)>;

  IoThread(boost::asio::io_context& io, Failed failed);
  IoThread(const IoThread&) = delete;
  IoThread& operator=(const IoThread&) = delete;
  ~IoThread();

 private:
  void run();
  void report(const std::exception& error);

  boost::asio::io_context* io_;
  Failed failed_;
  std::thread thread_;
};

}  // namespace mini_broker
