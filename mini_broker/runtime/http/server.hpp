#pragma once

#include <functional>
#include <memory>
#include <string>

#include "mini_broker/runtime/http/site.hpp"

namespace mini_broker::http {

// Serves a site at the address of its Access, from a thread of its own.
class Server {
 public:
  // Port 0 means any free port. Throws std::runtime_error if the port cannot be had.
  Server(Site site, int port);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // "http://127.0.0.1:40123"
  [[nodiscard]] std::string url() const;
  [[nodiscard]] int port() const;
  // See IoThread::system_id.
  [[nodiscard]] int thread() const;
  // Hands a task to that thread. It never blocks, and does nothing once the server is gone.
  using Poster = std::function<void(std::function<void()>)>;
  [[nodiscard]] Poster poster() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace mini_broker::http
