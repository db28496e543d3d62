#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/faults/moment.hpp"
#include "mini_broker/core/timers.hpp"
#include "protocol/codec.hpp"

namespace mini_broker {

class Broker;
struct Api;

using ConnectionId = std::uint64_t;

// Who sent a request, and where to.
struct Origin {
  ConnectionId connection = 0;
  int node = 0;
  // The name of the client's own address, else its client.id.
  std::string client;
  // Empty unless it came to a client's own address.
  std::string address_owner;
  std::string host;
  // Its place among Nodes::listeners.
  std::size_t listener = 0;
  // Whom ACLs and quotas take the client for. A login or a client certificate replaces it.
  std::string principal = "User:ANONYMOUS";
};

// What rules have decided about a request.
struct Interference {
  std::optional<ErrorCode> error;
  // Errors for single partitions, in APIs that answer each on its own.
  std::map<TopicPartition, ErrorCode> partition_errors;
  std::map<std::string, ErrorCode> group_errors;
  // In a Fetch reply, the record of each partition whose batch is damaged.
  std::map<TopicPartition, std::int64_t> corrupt_records;
  // Its connection was cut first, so it is never applied, unless it was also held.
  bool cut = false;
  bool held = false;
  Millis throttle{};
};

// One request on its way through the broker. Exchange gives it a type.
class Call : public std::enable_shared_from_this<Call> {
 public:
  enum class Phase { arriving, handling, replying, answered };

  Call(Broker& broker, const Api& api, Origin origin, protocol::RequestHeader header);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  virtual ~Call() = default;

  [[nodiscard]] int version() const { return header.api_version; }
  // The error that a rule wants for this partition, or none.
  [[nodiscard]] ErrorCode injected_error(const TopicPartition& partition) const;
  [[nodiscard]] ErrorCode injected_topic_error(const std::string& topic) const {
    return injected_error({topic, -1});
  }
  [[nodiscard]] ErrorCode injected_group_error(const std::string& group) const;
  // The start of an event that this request causes: who sent it, and where to.
  [[nodiscard]] Event event(EventKind kind = {}, Reason reason = Reason::none) const;
  [[nodiscard]] Moment moment(PointKind point) const { return {point, event()}; }

  // Puts the answer off. `look_again` runs once: when a signal that was given the result fires, or
  // with Wake::hurry at the deadline in real time or when another request arrives behind this one.
  // It must not own the call.
  const std::shared_ptr<Waker>& park(std::optional<Micros> deadline, Waker look_again);
  void hurry();

  // The steps that depend on the API.
  [[nodiscard]] virtual protocol::Subjects subjects() const = 0;
  [[nodiscard]] virtual std::optional<Moment> moment_before() { return std::nullopt; }
  virtual void handle() = 0;
  virtual void set_reply_to_error(ErrorCode error) = 0;
  [[nodiscard]] virtual ErrorCode reply_error() const = 0;
  [[nodiscard]] virtual std::vector<protocol::Bytes> encode_reply() = 0;

  // Sends the reply on its way, past the rules.
  void send_reply();

  Broker& broker;
  const Api& api;
  const Origin origin;
  const protocol::RequestHeader header;
  const Micros arrived_at;

  Phase phase = Phase::arriving;
  Interference interference;
  // A handler sets these before it replies.
  bool wants_reply = true;
  bool closes_connection = false;
  // On the cluster clock, unlike the throttle of a rule.
  Millis quota_throttle{};
  std::optional<Moment> moment_after;
  // Runs once the handler's own reply is written, with none, or else with what became of it. It may
  // return a moment that follows the write. It must not own the call.
  std::function<std::optional<Moment>(ErrorCode outcome)> on_outcome;
  // For a handler's own timeout.
  Timer timeout;

 private:
  std::shared_ptr<Waker> waker_;
  Timer park_limit_;
};

template <class Request>
class Exchange : public Call {
 public:
  using Response = typename Request::Response;

  Exchange(Broker& broker, const Api& api, Origin origin, protocol::RequestHeader header,
           const protocol::Bytes& frame)
      : Call(broker, api, std::move(origin), std::move(header)),
        request(protocol::read_request<Request>(frame, this->header)) {}

  void reply(Response answer) {
    response = std::move(answer);
    send_reply();
  }
  void reply(ErrorCode error) {
    set_reply_to_error(error);
    send_reply();
  }
  // For keeping the request until it can be answered.
  std::shared_ptr<Exchange> share() {
    return std::static_pointer_cast<Exchange>(shared_from_this());
  }

  [[nodiscard]] protocol::Subjects subjects() const final { return protocol::subjects_of(request); }
  void set_reply_to_error(ErrorCode error) final { response = error_response(request, error); }
  [[nodiscard]] ErrorCode reply_error() const final { return protocol::first_error(response); }
  [[nodiscard]] std::vector<protocol::Bytes> encode_reply() override {
    if constexpr (requires { response.throttle_time_ms; }) {
      response.throttle_time_ms =
          static_cast<std::int32_t>(std::max(interference.throttle, quota_throttle).count());
    }
    return protocol::write_response<Request>(response, header.api_version, header.correlation_id);
  }

  Request request;
  Response response;
};

}  // namespace mini_broker
