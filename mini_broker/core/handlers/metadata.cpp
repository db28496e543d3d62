#include "protocol/messages/metadata.hpp"

#include <algorithm>
#include <set>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/groups/offsets_topic.hpp"
#include "mini_broker/core/handlers/group_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/topology/racks.hpp"

namespace mini_broker {
namespace {

using protocol::MetadataRequest;
using protocol::MetadataResponse;

MetadataResponse::Topic topic_metadata(TopicView view) {
  MetadataResponse::Topic topic{.name = std::move(view.name), .topic_id = view.id};
  topic.is_internal = topic.name == offsets_topic_name;
  topic.partitions.reserve(view.partitions.size());
  for (PartitionView& partition : view.partitions) {
    topic.partitions.push_back(
        {.error_code =
             partition.leader == no_leader ? ErrorCode::leader_not_available : ErrorCode::none,
         .partition_index = static_cast<std::int32_t>(topic.partitions.size()),
         .leader_id = partition.leader,
         .leader_epoch = partition.leader_epoch,
         .replica_nodes = std::move(partition.replicas),
         .isr_nodes = std::move(partition.in_sync),
         .offline_replicas = std::move(partition.offline)});
  }
  return topic;
}

MetadataResponse::Topic named_metadata(Broker& broker, const Call& call, const std::string& name,
                                       bool may_create) {
  if (const ErrorCode denied = call.injected_topic_error(name); denied != ErrorCode::none) {
    return {.error_code = denied, .name = name};
  }
  if (!may(call, AclOperation::describe, on_topic(name)))
    return {.error_code = ErrorCode::topic_authorization_failed, .name = name};
  if (auto view = broker.metadata.topic(call.origin.client, name)) {
    return topic_metadata(std::move(*view));
  }
  const Config& config = broker.config;
  const bool creates = may_create && config.flag("auto.create.topics.enable");
  if (name == offsets_topic_name) {
    // Kafka has it since the first group.
    const auto exists = [](const auto& entry) { return entry.second.exists; };
    if ((creates || std::ranges::any_of(broker.groups.all(), exists)) &&
        create_offsets_topic(broker))
      return named_metadata(broker, call, name, false);
    return {.error_code = ErrorCode::unknown_topic_or_partition, .name = name};
  }
  if (creates && !has_permission(call, AclOperation::create, on_cluster()) &&
      !may(call, AclOperation::create, on_topic(name))) {
    return {.error_code = ErrorCode::topic_authorization_failed, .name = name};
  }
  const ErrorCode naming = broker.topics.check_new_name(name).code;
  if (naming == ErrorCode::invalid_topic_exception) return {.error_code = naming, .name = name};
  // Kafka would report the topic as unknown once more while it is created. Answering at once is
  // what a client that asked a moment later would see, and spares every client its retry delay.
  // After a deletion, though, the client may be looking for just that answer.
  if (creates && !broker.topics.stays_deleted(name) &&
      !broker.topics.try_create(name, static_cast<int>(config.number("num.partitions")),
                                static_cast<int>(config.number("default.replication.factor")),
                                {})) {
    return named_metadata(broker, call, name, false);
  }
  return {.error_code = ErrorCode::unknown_topic_or_partition, .name = name};
}

void add_all_topics(Broker& broker, const Call& call, MetadataResponse& reply) {
  for (const std::string& name : broker.metadata.topic_names(call.origin.client)) {
    if (!has_permission(call, AclOperation::describe, on_topic(name))) continue;
    if (auto view = broker.metadata.topic(call.origin.client, name)) {
      reply.topics.push_back(topic_metadata(std::move(*view)));
    }
  }
}

MetadataResponse cluster_metadata(Broker& broker, const Call& call,
                                  const MetadataRequest& request) {
  MetadataResponse reply{.cluster_id = broker.ids.cluster_id()};
  for (const int node : broker.metadata.nodes(call.origin.client)) {
    // Kafka names any node that it lists, so a client soon finds one that runs.
    if (!broker.nodes.is_running(reply.controller_id)) reply.controller_id = node;
    reply.brokers.push_back({node, broker.nodes.host(call.origin),
                             broker.metadata.port(call.origin, node),
                             rack_of(broker.config, node)});
  }

  if (!request.topics || (call.version() == 0 && request.topics->empty())) {
    add_all_topics(broker, call, reply);
    return reply;
  }
  const bool any_by_id = std::ranges::any_of(
      *request.topics, [](const auto& wanted) { return !wanted.topic_id.is_zero(); });
  std::set<std::string> answered;
  for (const auto& wanted : *request.topics) {
    const bool by_id = !wanted.topic_id.is_zero();
    if (call.version() < 12 && (by_id || !wanted.name)) {
      return error_response(request, ErrorCode::invalid_request);
    }
    if (any_by_id && !by_id) continue;  // Kafka then ignores the names.
    const auto known =
        by_id ? broker.metadata.topic_name(call.origin.client, wanted.topic_id) : std::nullopt;
    if (by_id && !(known && may(call, AclOperation::describe, on_topic(*known)))) {
      reply.topics.push_back({.error_code = known ? ErrorCode::topic_authorization_failed
                                                  : ErrorCode::unknown_topic_id,
                              .name = std::nullopt,
                              .topic_id = wanted.topic_id});
      continue;
    }
    const std::string name = by_id ? *known : wanted.name.value_or("");
    if (!answered.insert(name).second) continue;
    reply.topics.push_back(named_metadata(broker, call, name, request.allow_auto_topic_creation));
  }
  return reply;
}

MetadataResponse metadata(Broker& broker, const Call& call, const MetadataRequest& request) {
  MetadataResponse reply = cluster_metadata(broker, call, request);
  if (request.include_cluster_authorized_operations)
    reply.cluster_authorized_operations = authorized_cluster_operations(call);
  for (auto& topic : reply.topics) {
    if (request.include_topic_authorized_operations &&
        topic.error_code != ErrorCode::topic_authorization_failed &&
        topic.error_code != ErrorCode::unknown_topic_id) {
      topic.topic_authorized_operations =
          authorized_operations(call, on_topic(topic.name.value_or("")));
    }
  }
  return reply;
}

// The leader of a cooperative librdkafka group asks for metadata on its coordinator's connection
// before it assigns. If the reply to a periodic refresh comes first, it joins again a second later,
// and with client_config's frequent refreshes that could go on for ever. So those replies wait.
class MetadataCall final : public Exchange<MetadataRequest> {
 public:
  using Exchange::Exchange;

  void handle() override {
    // A backlog is answered at once, so that it cannot grow while the group is stuck.
    if (!is_librdkafka(*this) || broker.connections.has_waiting(origin.connection)) return answer();
    answer_once_assigned();
  }

 private:
  static constexpr Millis longest_wait{100};

  void answer() { reply(metadata(broker, *this, request)); }

  void answer_once_assigned() {
    Group* group = group_being_assigned();
    if (group == nullptr || broker.pacing.now() >= arrived_at + longest_wait) return answer();
    group->changed.add(park(arrived_at + longest_wait, [this](Wake) { answer_once_assigned(); }));
  }

  // Null on a member's own connection, since the assignment waits for that reply.
  [[nodiscard]] Group* group_being_assigned() const {
    Group* found = nullptr;
    for (const std::string& name : broker.groups.completing()) {
      Group& group = broker.groups.all().at(name);
      if (!group.has_client(origin.client)) continue;
      for (const auto& [id, member] : group.members()) {
        if (member.connection == origin.connection) return nullptr;
      }
      if (group.protocol->assignor() == "cooperative-sticky") found = &group;
    }
    return found;
  }
};

}  // namespace

Api metadata_api() { return api_of<MetadataCall>().failing_by_topic(); }

}  // namespace mini_broker
