#include "protocol/messages/alter_configs.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/config_requests.hpp"
#include "mini_broker/core/handlers/handlers.hpp"

namespace mini_broker {
namespace {

using protocol::AlterConfigsRequest;
using protocol::AlterConfigsResponse;

AlterConfigsResponse alter_configs(Broker& /*broker*/, const Call& call,
                                   const AlterConfigsRequest& request) {
  return alter_resources(call, request, /*replaces=*/true);
}

}  // namespace

Api alter_configs_api() { return api_of<AlterConfigsRequest, alter_configs>().failing_by_topic(); }

}  // namespace mini_broker
