#include "mini_broker/registry/call_faults.hpp"

#include <memory>
#include <string>
#include <utility>

#include "mini_broker/core/faults/registry_calls.hpp"
#include "mini_broker/registry/rest.hpp"
#include "mini_broker/runtime/net/pollers.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker::registry {

void CallFaults::attach(Runtime* cluster, http::Server::Poster to_server) {
  const std::scoped_lock lock(mutex_);
  cluster_ = cluster;
  to_server_ = std::move(to_server);
}

void CallFaults::serve(const http::Request& request, const http::Reply& reply, Answer answer) {
  const std::scoped_lock lock(mutex_);
  if (cluster_ == nullptr) return reply(answer(request));
  const auto call = std::make_shared<RegistryCall>(
      RegistryCall{.method = std::string(request.method), .path = std::string(request.path)});
  // Not under the broker's lock, since a change is saved and may take long to check.
  auto finish = [this, call, reply, answer = std::move(answer), query = std::string(request.query),
                 body = std::string(request.body)] {
    http::Response response;
    if (call->is_dropped) {
      response.is_dropped = true;
      call->status = 0;
    } else if (call->status != 0) {
      response = error_response(static_cast<unsigned>(call->status), "A rule failed this call");
    } else {
      response = answer({call->method, call->path, query, body});
      call->status = static_cast<int>(response.status);
    }
    record(*call);
    reply(std::move(response));
  };
  cluster_->run([&](Broker& broker) {
    begin_registry_call(broker, call,
                        Pause(nullptr, [&polling = cluster_->pollers(), post = to_server_,
                                        finish = std::move(finish)](const void*) mutable {
                          post(std::move(finish));
                          polling.add_news();
                        }));
  });
}

void CallFaults::record(const RegistryCall& call) {
  const std::scoped_lock lock(mutex_);
  if (cluster_ != nullptr)
    cluster_->run([&](Broker& broker) { record_registry_call(broker, call); });
}

}  // namespace mini_broker::registry
