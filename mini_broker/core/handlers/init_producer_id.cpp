#include "protocol/messages/init_producer_id.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"

namespace mini_broker {
namespace {

using protocol::InitProducerIdRequest;
using protocol::InitProducerIdResponse;

InitProducerIdResponse init_producer_id(Broker& broker, const Call& /*call*/,
                                        const InitProducerIdRequest& request) {
  if (!request.transactional_id) return {.producer_id = broker.ids.new_producer_id()};
  return error_response(request, request.transactional_id->empty() ? ErrorCode::invalid_request
                                                                   : ErrorCode::not_coordinator);
}

}  // namespace

Api init_producer_id_api() { return api_of<InitProducerIdRequest, init_producer_id>(); }

}  // namespace mini_broker
