// ConsumerGroupHeartbeat v0-1. v1 adds patterns, and member ids that the client makes up.
#include "protocol/messages/consumer_group_heartbeat.hpp"

#include <algorithm>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/consumer_protocol.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/handlers/reconciling_exchange.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::ConsumerGroupHeartbeatRequest;

constexpr std::string_view interval_setting = "consumer.heartbeat.interval.ms";
// A client cannot report a new subscription while its heartbeat is parked.
constexpr Millis longest_parking{100};
// librdkafka confirms new partitions unasked. If they are taken back while it is still looking up
// their names, it confirms nothing and the revocation never ends, so it must not ask too soon.
constexpr Millis time_to_take_up{500};
// librdkafka also takes the interval as the heartbeat's timeout, and drops the connection over it.
constexpr Millis librdkafka_interval{100};
// If librdkafka unsubscribes while it gives up partitions, it stalls at a later subscribe. Kafka is
// slow enough that quick changes of subscription seldom get so far, and so must we be.
constexpr Millis time_to_change_again{40};

// What is wrong with a heartbeat whatever the state of its group, or null.
const char* flaw_in(const ConsumerGroupHeartbeatRequest& request, int version) {
  const int epoch = request.member_epoch;
  if ((version >= 1 || epoch > 0 || epoch == leaving_epoch) && is_blank(request.member_id)) {
    return "the member id is empty";
  }
  if (is_blank(request.group_id)) return "the group id is empty";
  if (is_blank(request.instance_id)) return "the instance id is empty";
  if (is_blank(request.rack_id)) return "the rack id is empty";
  if (epoch < static_leaving_epoch) return "the member epoch is below -2";
  if (epoch == static_leaving_epoch && !request.instance_id) {
    return "only a member with an instance id can leave with epoch -2";
  }
  if (epoch != joining_epoch) return nullptr;
  if (request.rebalance_timeout_ms == -1) return "a join needs a rebalance timeout";
  if (!request.topic_partitions || !request.topic_partitions->empty()) {
    return "a join needs an empty list of owned partitions";
  }
  return request.subscribed_topic_names || request.subscribed_topic_regex
             ? nullptr
             : "a join needs topic names or a pattern";
}

class ConsumerHeartbeatCall final : public ReconcilingExchange<ConsumerGroupHeartbeatRequest> {
 public:
  using ReconcilingExchange::ReconcilingExchange;

  std::optional<Moment> moment_before() override {
    if (request.member_epoch != joining_epoch || check()) return std::nullopt;
    return member_moment(*this, PointKind::member_joining, request.group_id, request.member_id);
  }

  void handle() override {
    if (const Refusal refusal = check()) return refuse_with(refusal);
    Group& group = broker.groups.prepare(request.group_id);
    if (ConsumerProtocol::of(&group) == nullptr) ConsumerProtocol::take_over(group);
    std::string member_id = ConsumerProtocol::of(&group)->hear(*this, request);
    if (request.member_epoch < joining_epoch) {
      return reply({.member_id = member_id, .member_epoch = request.member_epoch});
    }
    answer_after_rules(std::move(member_id));
  }

 private:
  [[nodiscard]] Refusal check() const {
    if (Refusal denied = check_permission(*this, AclOperation::read, on_group(request.group_id)))
      return denied;
    if (const auto& topics = request.subscribed_topic_names) {
      for (const std::string& topic : *topics) {
        if (Refusal denied = check_permission(*this, AclOperation::describe, on_topic(topic)))
          return denied;
      }
    }
    if (!broker.config.has_consumer_protocol()) {
      return {
          ErrorCode::unsupported_version,
          "group.coordinator.rebalance.protocols lacks consumer, as by default before Kafka 4.0"};
    }
    if (const char* flaw = flaw_in(request, version())) return {ErrorCode::invalid_request, flaw};
    if (const auto& name = request.server_assignor; name && name != "uniform" && name != "range") {
      return {ErrorCode::unsupported_assignor, "the server's assignors are uniform and range"};
    }
    const ErrorCode error = broker.groups.check_coordinator(request.group_id, origin.node);
    if (error != ErrorCode::none) return {error};
    Group* group = broker.groups.find(request.group_id);
    if (const ConsumerProtocol* consumer = ConsumerProtocol::of(group)) {
      if (Refusal refusal = consumer->check_heartbeat(request)) return refusal;
    } else if (request.member_epoch != joining_epoch) {
      return {ErrorCode::group_id_not_found, "there is no consumer group with this id"};
    } else if (group != nullptr) {
      if (Refusal refusal = ConsumerProtocol::check_upgrade(*group)) return refusal;
    }
    if (request.member_epoch < joining_epoch) return {};
    return ConsumerProtocol::check_pattern(request.subscribed_topic_regex);
  }

  void refuse_with(const Refusal& refusal) override {
    reply({.error_code = refusal.code, .error_message = refusal.message()});
  }

  void answer(Group& group, ConsumerProtocol& consumer, Member& member) override {
    // A member that fell silent while this waited makes no progress.
    if (group.is_live(member)) consumer.reconcile(member, request);
    if (may_park() && consumer.is_up_to_date(member, request)) {
      consumer.review();
      was_parked_ = true;
      return group.changed.add(park(arrived_at + longest_parking,
                                    [this, id = member.id](Wake) { answer_after_rules(id); }));
    }
    response = consumer.tell(member, request);
    response.heartbeat_interval_ms = static_cast<std::int32_t>(interval(consumer, member).count());
    consumer.review([call = share(), lag = lag_of_reply()] {
      if (lag == Millis{}) return call->send_reply();
      call->broker.pacing.after(lag, [call] { call->send_reply(); }).detach();
    });
  }

  [[nodiscard]] Millis lag_of_reply() const {
    const bool resubscribes = request.member_epoch > joining_epoch &&
                              (request.subscribed_topic_names || request.subscribed_topic_regex);
    if (!resubscribes || !response.assignment || !is_librdkafka(*this)) return {};
    return std::min(time_to_change_again, Millis{response.heartbeat_interval_ms / 2});
  }

  [[nodiscard]] bool has_fixed_interval() const {
    return broker.config.group_is_set(request.group_id, interval_setting);
  }

  [[nodiscard]] bool may_park() const {
    return tolerates_parked_heartbeats(*this) && !is_librdkafka(*this) && !has_fixed_interval() &&
           broker.pacing.now() < arrived_at + longest_parking &&
           !broker.connections.has_waiting(origin.connection);
  }

  // Short while things happen, and longer as the group stays quiet.
  [[nodiscard]] Millis interval(const ConsumerProtocol& consumer, const Member& member) const {
    if (has_fixed_interval())
      return Millis{broker.config.group_number(request.group_id, interval_setting)};
    if (is_librdkafka(*this))
      return consumer.is_gaining(member) ? time_to_take_up : librdkafka_interval;
    if (was_parked_) return Millis{1};
    const Millis longest{broker.options.clock == ClockMode::manual ? 10 : 100};
    return std::clamp(std::chrono::duration_cast<Millis>(consumer.quiet_for() / 4), Millis{1},
                      longest);
  }

  bool was_parked_ = false;
};

}  // namespace

Api consumer_group_heartbeat_api() { return api_of<ConsumerHeartbeatCall>(); }

}  // namespace mini_broker
