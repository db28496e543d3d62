#include "protocol/messages/list_config_resources.hpp"

#include <algorithm>
#include <set>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/config_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::ListConfigResourcesRequest;
using protocol::ListConfigResourcesResponse;

ListConfigResourcesResponse list_config_resources(Broker& broker, const Call& call,
                                                  const ListConfigResourcesRequest& request) {
  if (!may(call, AclOperation::describe_configs, on_cluster()))
    return error_response(request, ErrorCode::cluster_authorization_failed);
  ListConfigResourcesResponse reply;
  if (call.version() == 0) return reply;
  const std::set<std::int8_t> known{topic_resource, broker_resource, logger_resource,
                                    metrics_resource, group_resource};
  std::set<std::int8_t> types(request.resource_types.begin(), request.resource_types.end());
  if (types.empty()) types = known;
  if (!std::ranges::includes(known, types))
    return error_response(request, ErrorCode::unsupported_version);

  auto& listed = reply.config_resources;
  if (types.contains(group_resource)) {
    for (const auto& [id, settings] : broker.config.altered_groups())
      listed.push_back({id, group_resource});
  }
  if (types.contains(broker_resource)) {
    for (const int node : broker.nodes.running())
      listed.push_back({std::to_string(node), broker_resource});
  }
  if (types.contains(topic_resource)) {
    for (const auto& [name, topic] : broker.topics.all()) listed.push_back({name, topic_resource});
  }
  return reply;
}

}  // namespace

Api list_config_resources_api() {
  return api_of<ListConfigResourcesRequest, list_config_resources>();
}

}  // namespace mini_broker
