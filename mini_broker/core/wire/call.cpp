#include "mini_broker/core/wire/call.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/wire/api.hpp"
#include "mini_broker/core/wire/pipeline.hpp"

namespace mini_broker {

Call::Call(Broker& broker, const Api& api, Origin origin, protocol::RequestHeader header)
    : broker(broker),
      api(api),
      origin(std::move(origin)),
      header(std::move(header)),
      arrived_at(broker.pacing.now()) {}

ErrorCode Call::injected_error(const TopicPartition& partition) const {
  const auto found = interference.partition_errors.find(partition);
  return found != interference.partition_errors.end()
             ? found->second
             : interference.error.value_or(ErrorCode::none);
}

ErrorCode Call::injected_group_error(const std::string& group) const {
  const auto found = interference.group_errors.find(group);
  return found != interference.group_errors.end() ? found->second : ErrorCode::none;
}

Event Call::event(EventKind kind, Reason reason) const {
  return {.kind = kind,
          .node = origin.node,
          .client = origin.client,
          .reason = reason,
          .connection = origin.connection,
          .api = name_of(api.key)};
}

const std::shared_ptr<Waker>& Call::park(std::optional<Micros> deadline, Waker look_again) {
  waker_ = std::make_shared<Waker>([this, look_again = std::move(look_again)](Wake why) {
    const auto alive = shared_from_this();
    waker_.reset();
    park_limit_.cancel();
    look_again(why);
  });
  if (deadline) park_limit_ = broker.pacing.at(*deadline, [this] { hurry(); });
  return waker_;
}

void Call::hurry() {
  if (const auto waker = waker_) (*waker)(Wake::hurry);
}

void Call::send_reply() {
  invariant(phase <= Phase::handling, "{} was answered twice", name_of(api.key));
  phase = Phase::replying;
  waker_.reset();
  park_limit_.cancel();
  timeout.cancel();
  broker.traffic.add([call = shared_from_this()] { finish_call(call); });
}

}  // namespace mini_broker
