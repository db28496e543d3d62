#include "protocol/messages/init_producer_id.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::InitProducerIdRequest;
using protocol::InitProducerIdResponse;

// A producer without transactions needs only some topic that it may write to.
ErrorCode authorize_producer(const Call& call, const InitProducerIdRequest& request) {
  if (request.transactional_id)
    return authorize(call, AclOperation::write, on_transactional_id(*request.transactional_id));
  const bool writes = call.broker.authorizer.allows_any({call.origin.principal, call.origin.host},
                                                        AclOperation::write, ResourceType::topic);
  return writes ? ErrorCode::none : authorize(call, AclOperation::idempotent_write, on_cluster());
}

InitProducerIdResponse init_producer_id(Broker& broker, const Call& call,
                                        const InitProducerIdRequest& request) {
  const auto refused = [&](ErrorCode error) -> InitProducerIdResponse {
    return {.error_code = fenced_as_known(error, call.version() >= 4), .producer_epoch = -1};
  };
  if (const ErrorCode denied = authorize_producer(call, request); denied != ErrorCode::none)
    return refused(denied);
  const bool resumes = request.producer_id != -1;
  if (resumes != (request.producer_epoch != -1)) return refused(ErrorCode::invalid_request);
  if (!request.transactional_id) return {.producer_id = broker.ids.new_producer_id()};
  const std::string& id = *request.transactional_id;
  if (id.empty()) return refused(ErrorCode::invalid_request);
  if (request.transaction_timeout_ms <= 0 ||
      request.transaction_timeout_ms > broker.config.number("transaction.max.timeout.ms")) {
    return refused(ErrorCode::invalid_transaction_timeout);
  }
  ErrorCode error = broker.transactions.check_coordinator(id, call.origin.node);
  if (error != ErrorCode::none) return refused(error);

  Transaction& transaction = broker.transactions.prepare(id);
  if (transaction.client() != call.origin.client && !resumes)
    broker.instances.note_takeover(transaction.client(), call.origin.client);
  transaction.proceed();
  const ProducerEpoch held{request.producer_id, request.producer_epoch};
  error = transaction.initialise(resumes ? std::optional(held) : std::nullopt,
                                 Millis{request.transaction_timeout_ms});
  if (error != ErrorCode::none) return refused(error);
  return {.producer_id = transaction.producer().id, .producer_epoch = transaction.producer().epoch};
}

}  // namespace

Api init_producer_id_api() { return api_of<InitProducerIdRequest, init_producer_id>(); }

}  // namespace mini_broker
