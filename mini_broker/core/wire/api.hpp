#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "mini_broker/core/release.hpp"
#include "mini_broker/core/wire/call.hpp"
#include "protocol/api_key.hpp"

namespace mini_broker {

// One API that the broker serves.
struct Api {
  protocol::ApiKey key;
  int min_version;
  int max_version;
  // The handler asks Call::injected_error for each partition, so `fail` goes through it.
  bool fails_by_partition;
  std::shared_ptr<Call> (*decode)(Broker&, const Api&, Origin, protocol::RequestHeader,
                                  const protocol::Bytes& frame);
  // `fail` goes through the handler only if its rule names a topic, or a group.
  bool fails_by_topic = false;
  bool fails_by_group = false;

  // Less than min_version if that release lacked the API.
  [[nodiscard]] int max_version_in(const Release& release) const {
    return release.is_newest() ? max_version : std::min(max_version, release.max_version(key));
  }
  [[nodiscard]] Api failing_by_topic() const {
    Api api = *this;
    api.fails_by_topic = true;
    return api;
  }
  [[nodiscard]] Api failing_by_group() const {
    Api api = *this;
    api.fails_by_group = true;
    return api;
  }
};

// Every API, in order of key.
std::span<const Api> served_apis();
const Api* find_api(protocol::ApiKey key);

// Makes an Api of a class that derives from Exchange.
template <class Handler>
Api api_of(bool fails_by_partition = false) {
  using Request = decltype(Handler::request);
  return {Request::key, Request::min_version, Request::max_version, fails_by_partition,
          [](Broker& broker, const Api& api, Origin origin, protocol::RequestHeader header,
             const protocol::Bytes& frame) -> std::shared_ptr<Call> {
            return std::make_shared<Handler>(broker, api, std::move(origin), std::move(header),
                                             frame);
          }};
}

// Makes an Api of a function that answers at once.
template <class Request, typename Request::Response (*Answer)(Broker&, const Call&, const Request&)>
Api api_of(bool fails_by_partition = false) {
  struct Handler final : Exchange<Request> {
    using Exchange<Request>::Exchange;
    void handle() override { this->reply(Answer(this->broker, *this, this->request)); }
  };
  return api_of<Handler>(fails_by_partition);
}

}  // namespace mini_broker
