#include "mini_broker/core/wire/pipeline.hpp"

#include <algorithm>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/wire/api.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

using CallPtr = std::shared_ptr<Call>;
using CallStep = void (*)(const CallPtr&);

// Lets the rules see the moment, if there is one, and then takes the next step.
void pass_moment(const CallPtr& call, std::optional<Moment> moment, CallStep next) {
  if (!moment || !call->broker.rules.watching(moment->point)) return next(call);
  moment->call = call;
  call->broker.rules.pass(std::move(*moment), [call, next] { next(call); });
}

std::optional<Moment> wire_moment(Call& call, PointKind point) {
  Broker& broker = call.broker;
  if (!broker.rules.watching(point)) return std::nullopt;
  Moment moment = call.moment(point);
  protocol::Subjects subjects = call.subjects();
  moment.groups = std::move(subjects.groups);
  moment.transactional_id = std::move(subjects.transactional_id);
  for (auto& named : subjects.partitions) {
    if (const TopicState* topic = broker.topics.find(named.topic_id)) named.topic = topic->name;
    moment.targets.push_back({{std::move(named.topic), named.partition}});
  }
  if (moment.groups.empty()) {
    if (call.api.key != protocol::ApiKey::produce) attribute_reader(broker, moment);
  } else if (const Group* group = broker.groups.find(moment.groups.front())) {
    group->describe_member(subjects.member_id, moment);
  }
  return moment;
}

// Errors that are a step of the protocol rather than something that went wrong.
bool is_routine(const Call& call, ErrorCode error) {
  using protocol::ApiKey;
  const Interference& injected = call.interference;
  if (injected.error || !injected.partition_errors.empty() || !injected.group_errors.empty()) {
    return false;
  }
  // A failed login records its cause itself.
  return error == ErrorCode::member_id_required || error == ErrorCode::sasl_authentication_failed ||
         error == ErrorCode::unsupported_sasl_mechanism ||
         (error == ErrorCode::rebalance_in_progress && call.api.key == ApiKey::heartbeat) ||
         // These record commit_refused themselves.
         call.api.key == ApiKey::offset_commit || call.api.key == ApiKey::txn_offset_commit;
}

void record_failure(Call& call, ErrorCode error) {
  Event failure = call.event(EventKind::request_failed);
  failure.error = name_of(error);
  const protocol::Subjects subjects = call.subjects();
  const bool names_member = subjects.groups.size() == 1 && !subjects.member_id.empty();
  if (const Group* group = names_member ? call.broker.groups.find(subjects.groups[0]) : nullptr) {
    const Member* member = group->find_member(subjects.member_id);
    member != nullptr ? group->name_in(failure, *member) : group->name_former_member(failure);
    failure.extra = std::make_shared<EventExtra>(EventExtra{.member_id = subjects.member_id});
  }
  call.broker.journal.add_or_count(std::move(failure));
}

void release_connection(const CallPtr& call) {
  Broker& broker = call->broker;
  const ConnectionId id = call->origin.connection;
  if (call->closes_connection) return broker.connections.close(id);
  if (call->quota_throttle > Millis{}) {
    return broker.quotas.mute(*call, [call] {
      call->quota_throttle = {};
      release_connection(call);
    });
  }
  if (call->interference.throttle == Millis{}) return broker.connections.serve_next(id);
  // Kafka answers at once, and then leaves the connection unread for the throttle time.
  broker.pacing
      .after(call->interference.throttle, [&broker, id] { broker.connections.serve_next(id); })
      .detach();
}

void write_reply(const CallPtr& call) {
  Broker& broker = call->broker;
  if (broker.clients.keeps_back(call, write_reply)) return;
  const auto replacement = call->interference.error;
  if (replacement) call->set_reply_to_error(*replacement);
  const bool open = broker.connections.is_open(call->origin.connection);
  if (open && call->wants_reply) {
    broker.connections.send(call->origin.connection, call->encode_reply());
    const ErrorCode error = call->reply_error();
    if (error != ErrorCode::none && !is_routine(*call, error)) record_failure(*call, error);
  }
  call->phase = Call::Phase::answered;
  std::optional<Moment> written;
  if (call->on_outcome) {
    written = std::exchange(call->on_outcome, nullptr)(open ? replacement.value_or(ErrorCode::none)
                                                            : ErrorCode::network_exception);
  }
  pass_moment(call, std::move(written), release_connection);
}

void pass_reply_point(const CallPtr& call) {
  pass_moment(call, call->wants_reply ? wire_moment(*call, PointKind::reply) : std::nullopt,
              write_reply);
}

bool is_lost(const Call& call) { return call.interference.cut && !call.interference.held; }

void apply_call(const CallPtr& call) {
  if (is_lost(*call) || call->broker.clients.keeps_back(call, apply_call)) return;
  call->phase = Call::Phase::handling;
  if (call->interference.error && !call->api.fails_by_partition) return call->send_reply();
  try {
    call->handle();
  } catch (const ExcessiveRequest& excess) {
    call->broker.connections.reject(
        call->origin.connection,
        fmt::format("it sent {} with {}", name_of(call->api.key), excess.what()));
  } catch (const std::exception& error) {
    call->broker.connections.close(call->origin.connection);
    call->broker.report_bug(error);
  }
}

void pass_point_before(const CallPtr& call) {
  if (is_lost(*call) || call->broker.clients.keeps_back(call, pass_point_before)) return;
  const bool looks = !call->interference.error && call->broker.rules.watching_any();
  pass_moment(call, looks ? call->moment_before() : std::nullopt, apply_call);
}

}  // namespace

void begin_call(const CallPtr& call) {
  if (call->broker.clients.keeps_back(call, begin_call)) return;
  pass_moment(call, wire_moment(*call, PointKind::request), pass_point_before);
}

void finish_call(const CallPtr& call) {
  // Such a handler has put the error in its reply already.
  if (call->api.fails_by_partition) call->interference.error.reset();
  pass_moment(call, std::exchange(call->moment_after, std::nullopt), pass_reply_point);
}

}  // namespace mini_broker
