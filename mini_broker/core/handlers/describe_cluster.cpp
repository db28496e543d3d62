#include "protocol/messages/describe_cluster.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/topology/racks.hpp"

namespace mini_broker {
namespace {

using protocol::DescribeClusterRequest;
using protocol::DescribeClusterResponse;

DescribeClusterResponse describe_cluster(Broker& broker, const Call& call,
                                         const DescribeClusterRequest& request) {
  constexpr int brokers = 1;
  constexpr int controllers = 2;
  if (request.endpoint_type != brokers) {
    return {.error_code = request.endpoint_type == controllers
                              ? ErrorCode::mismatched_endpoint_type
                              : ErrorCode::unsupported_endpoint_type,
            .error_message = "this is a broker's endpoint"};
  }
  DescribeClusterResponse reply{.cluster_id = broker.ids.cluster_id()};
  for (const int node : broker.nodes.all()) {
    const bool running = broker.nodes.is_running(node);
    if (running && reply.controller_id == -1) reply.controller_id = node;
    if (!running && !request.include_fenced_brokers) continue;
    reply.brokers.push_back({.broker_id = node,
                             .host = broker.nodes.host(call.origin),
                             .port = broker.nodes.port(call.origin, node),
                             .rack = rack_of(broker.config, node),
                             .is_fenced = !running});
  }
  if (request.include_cluster_authorized_operations)
    reply.cluster_authorized_operations = authorized_cluster_operations(call);
  return reply;
}

}  // namespace

Api describe_cluster_api() { return api_of<DescribeClusterRequest, describe_cluster>(); }

}  // namespace mini_broker
