#include "protocol/messages/create_topics.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

using protocol::CreateTopicsRequest;
using protocol::CreateTopicsResponse;

Refusal explicit_placement(Broker& broker, const CreateTopicsRequest::Topic& topic,
                           Placement& placement) {
  if (topic.num_partitions != -1 || topic.replication_factor != -1) {
    return {ErrorCode::invalid_request,
            "with an assignment, the partition count and replication factor must be -1"};
  }
  placement.resize(topic.assignments.size());
  for (const auto& assignment : topic.assignments) {
    const auto index = static_cast<std::size_t>(assignment.partition_index);
    if (index >= placement.size() || !placement[index].empty()) {
      return {ErrorCode::invalid_replica_assignment,
              "partitions must be numbered from 0, once each"};
    }
    if (Refusal refusal = broker.topics.check_replicas(assignment.broker_ids)) return refusal;
    if (assignment.broker_ids.size() != topic.assignments.front().broker_ids.size()) {
      return {ErrorCode::invalid_replica_assignment, "every partition needs as many replicas"};
    }
    placement[index] = assignment.broker_ids;
  }
  return broker.topics.check_shape(static_cast<int>(placement.size()), 1);
}

Refusal plan_topic(Broker& broker, const CreateTopicsRequest::Topic& topic, Placement& placement,
                   Settings& settings) {
  if (Refusal refusal = broker.topics.check_new_name(topic.name)) return refusal;
  for (const auto& config : topic.configs) {
    if (!config.value)
      return {ErrorCode::invalid_config, fmt::format("{} has no value", config.name)};
    settings[config.name] = *config.value;
  }
  if (Refusal refusal = check_topic_settings(settings)) return refusal;
  if (!topic.assignments.empty()) return explicit_placement(broker, topic, placement);

  const auto or_default = [&](int given, std::string_view setting) {
    return given == -1 ? static_cast<int>(broker.config.number(setting)) : given;
  };
  const int partitions = or_default(topic.num_partitions, "num.partitions");
  const int replicas = or_default(topic.replication_factor, "default.replication.factor");
  // Kafka looks for a replication factor below 1 before it looks at the partitions.
  if (Refusal refusal = broker.topics.check_shape(replicas < 1 ? 1 : partitions, replicas))
    return refusal;
  placement = broker.topics.place(0, partitions, replicas);
  return {};
}

CreateTopicsResponse create_topics(Broker& broker, const Call& call,
                                   const CreateTopicsRequest& request) {
  limit_count(request.topics.size(), 10'000, "topics");
  std::map<std::string_view, int> mentions;
  for (const auto& topic : request.topics) ++mentions[topic.name];
  CreateTopicsResponse reply;
  std::size_t planned = 0;
  for (const auto& topic : request.topics) {
    const int count = std::exchange(mentions[topic.name], 0);
    if (count == 0) continue;
    auto& answer = reply.topics.emplace_back(CreateTopicsResponse::Topic{topic.name});
    Placement placement;
    Settings settings;
    Refusal refusal{call.injected_topic_error(topic.name)};
    if (count > 1) refusal = {ErrorCode::invalid_request, "the topic is named twice"};
    if (!refusal && !has_permission(call, AclOperation::create, on_cluster()))
      refusal = check_permission(call, AclOperation::create, on_topic(topic.name));
    if (!refusal) refusal = plan_topic(broker, topic, placement, settings);
    if (refusal) {
      answer.error_code = refusal.code;
      answer.error_message = refusal.reason;
      continue;
    }
    limit_planned_replicas(planned, placement);
    answer.num_partitions = static_cast<std::int32_t>(placement.size());
    answer.replication_factor = static_cast<std::int16_t>(placement.front().size());
    for (const Setting& setting : topic_settings()) {
      answer.configs->push_back(
          {.name = std::string(setting.name),
           .value = broker.config.topic_value(settings, setting),
           .config_source = static_cast<std::int8_t>(broker.config.source_of(settings, setting))});
    }
    answer.topic_id = request.validate_only
                          ? broker.ids.new_topic_id()
                          : broker.topics.create(topic.name, placement, std::move(settings)).id;
    if (!has_permission(call, AclOperation::describe_configs, on_topic(topic.name))) {
      answer = {.name = topic.name,
                .topic_id = answer.topic_id,
                .topic_config_error_code = ErrorCode::topic_authorization_failed};
    }
  }
  return reply;
}

}  // namespace

Api create_topics_api() { return api_of<CreateTopicsRequest, create_topics>().failing_by_topic(); }

}  // namespace mini_broker
