#pragma once

#include <functional>
#include <mutex>

#include "mini_broker/runtime/http/server.hpp"

namespace mini_broker {
class Runtime;
struct RegistryCall;
}  // namespace mini_broker

namespace mini_broker::registry {

// Takes each HTTP call past the rules of the registry's cluster, and into its history.
class CallFaults {
 public:
  using Answer = std::function<http::Response(const http::Request&)>;

  // `to_server` reaches the thread that calls `serve`. With no cluster, calls are answered at once.
  void attach(Runtime* cluster, http::Server::Poster to_server = {});
  // `answer` runs on this thread, now or once no rule holds the call.
  void serve(const http::Request& request, const http::Reply& reply, Answer answer);

 private:
  void record(const RegistryCall& call);

  // Taken before the broker's lock, and never under it.
  std::mutex mutex_;
  Runtime* cluster_ = nullptr;
  http::Server::Poster to_server_;
};

}  // namespace mini_broker::registry
