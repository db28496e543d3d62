#include "protocol/messages/find_coordinator.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::FindCoordinatorRequest;
using protocol::FindCoordinatorResponse;

FindCoordinatorResponse::Coordinator coordinator_entry(Broker& broker, const Call& call,
                                                       int key_type, const std::string& key) {
  constexpr int group_key = 0;
  constexpr int transaction_key = 1;
  constexpr int share_key = 2;
  const int last_key_type = call.version() >= 6 ? share_key : transaction_key;
  if (key_type < group_key || key_type > last_key_type) {
    return {.key = key, .node_id = -1, .port = -1, .error_code = ErrorCode::invalid_request};
  }
  const ErrorCode refused =
      key_type == share_key
          ? authorize(call, AclOperation::cluster_action, on_cluster())
          : authorize(call, AclOperation::describe,
                      key_type == group_key ? on_group(key) : on_transactional_id(key));
  if (refused != ErrorCode::none)
    return {.key = key, .node_id = -1, .port = -1, .error_code = refused};
  int node = -1;
  if (key_type == group_key) node = broker.groups.coordinator_of(key);
  if (key_type == transaction_key) node = broker.transactions.coordinator_of(key);
  if (const ErrorCode denied = call.injected_group_error(key); denied != ErrorCode::none) {
    return {.key = key, .node_id = -1, .port = -1, .error_code = denied};
  }
  if (!broker.nodes.is_running(node)) {
    return {
        .key = key, .node_id = -1, .port = -1, .error_code = ErrorCode::coordinator_not_available};
  }
  return {key, node, broker.nodes.host(call.origin), broker.nodes.port(call.origin, node)};
}

FindCoordinatorResponse find_coordinator(Broker& broker, const Call& call,
                                         const FindCoordinatorRequest& request) {
  if (call.version() < 4) {
    auto found = coordinator_entry(broker, call, request.key_type, request.coordinator_key);
    return {.error_code = found.error_code,
            .node_id = found.node_id,
            .host = std::move(found.host),
            .port = found.port};
  }
  FindCoordinatorResponse reply;
  for (const std::string& key : request.coordinator_keys) {
    reply.coordinators.push_back(coordinator_entry(broker, call, request.key_type, key));
  }
  return reply;
}

}  // namespace

Api find_coordinator_api() {
  return api_of<FindCoordinatorRequest, find_coordinator>().failing_by_group();
}

}  // namespace mini_broker
