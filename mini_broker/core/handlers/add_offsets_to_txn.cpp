#include "protocol/messages/add_offsets_to_txn.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::AddOffsetsToTxnRequest;
using protocol::AddOffsetsToTxnResponse;

AddOffsetsToTxnResponse add_offsets_to_txn(Broker& broker, const Call& call,
                                           const AddOffsetsToTxnRequest& request) {
  if (!may(call, AclOperation::write, on_transactional_id(request.transactional_id)))
    return {.error_code = ErrorCode::transactional_id_authorization_failed};
  if (!may(call, AclOperation::read, on_group(request.group_id)))
    return {.error_code = ErrorCode::group_authorization_failed};
  auto [transaction, error] = broker.transactions.find(request.transactional_id, call.origin.node);
  if (transaction == nullptr) return {.error_code = error};
  error = transaction->check_add({request.producer_id, request.producer_epoch});
  if (error == ErrorCode::none) {
    transaction->begin(call.origin.client);
    transaction->add(offsets_partition_of(request.group_id));
  }
  return {.error_code = fenced_as_known(error, call.version() >= 2)};
}

}  // namespace

Api add_offsets_to_txn_api() { return api_of<AddOffsetsToTxnRequest, add_offsets_to_txn>(); }

}  // namespace mini_broker
