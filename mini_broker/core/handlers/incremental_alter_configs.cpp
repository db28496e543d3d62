#include "protocol/messages/incremental_alter_configs.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/config_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"

namespace mini_broker {
namespace {

using protocol::IncrementalAlterConfigsRequest;
using protocol::IncrementalAlterConfigsResponse;

IncrementalAlterConfigsResponse incremental_alter_configs(
    Broker& /*broker*/, const Call& call, const IncrementalAlterConfigsRequest& request) {
  return alter_resources(call, request, /*replaces=*/false);
}

}  // namespace

Api incremental_alter_configs_api() {
  return api_of<IncrementalAlterConfigsRequest, incremental_alter_configs>().failing_by_topic();
}

}  // namespace mini_broker
