#include "protocol/messages/add_partitions_to_txn.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"

namespace mini_broker {
namespace {

using protocol::AddPartitionsToTxnRequest;
using protocol::AddPartitionsToTxnResponse;

ErrorCode check_added_partition(const Call& call, const TopicPartition& partition) {
  if (const ErrorCode error = call.injected_error(partition); error != ErrorCode::none)
    return error;
  if (call.version() < 4 && !may(call, AclOperation::write, on_topic(partition.topic)))
    return ErrorCode::topic_authorization_failed;
  return call.broker.topics.find(partition) == nullptr ? ErrorCode::unknown_topic_or_partition
                                                       : ErrorCode::none;
}

// One unknown or forbidden partition keeps all the others out.
std::vector<AddPartitionsToTxnResponse::Topic> add_to_transaction(
    Broker& broker, const Call& call, const AddPartitionsToTxnRequest::Transaction& wanted) {
  const ProducerEpoch producer{wanted.producer_id, wanted.producer_epoch};
  auto [transaction, error] = broker.transactions.find(wanted.transactional_id, call.origin.node);
  if (transaction != nullptr) error = transaction->check_add(producer);
  for (const auto& topic : wanted.topics) {
    for (const int index : topic.partitions) {
      if (check_added_partition(call, {topic.name, index}) != ErrorCode::none)
        error = ErrorCode::operation_not_attempted;
    }
  }
  const bool accepted = transaction != nullptr && error == ErrorCode::none;
  if (accepted && !wanted.verify_only) transaction->begin(call.origin.client);

  std::vector<AddPartitionsToTxnResponse::Topic> topics;
  for (const auto& topic : wanted.topics) {
    auto& answers =
        topics.emplace_back(AddPartitionsToTxnResponse::Topic{topic.name}).results_by_partition;
    for (const int index : topic.partitions) {
      const TopicPartition partition{topic.name, index};
      ErrorCode answer = fenced_as_known(error, call.version() >= 2);
      if (const ErrorCode own = check_added_partition(call, partition); own != ErrorCode::none) {
        answer = own;
      } else if (accepted && wanted.verify_only) {
        answer = transaction->check_holds(producer, partition);
      } else if (accepted) {
        transaction->add(partition);
      }
      answers.push_back({index, answer});
    }
  }
  return topics;
}

AddPartitionsToTxnResponse add_partitions_to_txn(Broker& broker, const Call& call,
                                                 const AddPartitionsToTxnRequest& request) {
  // From v4 the request is one that nodes send each other.
  const ErrorCode denied =
      call.version() >= 4 ? authorize(call, AclOperation::cluster_action, on_cluster())
                          : authorize(call, AclOperation::write,
                                      on_transactional_id(request.v3_and_below_transactional_id));
  if (denied != ErrorCode::none) return error_response(request, denied);
  AddPartitionsToTxnResponse reply;
  if (call.version() < 4) {
    reply.results_by_topic_v3_and_below = add_to_transaction(
        broker, call,
        {request.v3_and_below_transactional_id, request.v3_and_below_producer_id,
         request.v3_and_below_producer_epoch, false, request.v3_and_below_topics});
  }
  for (const auto& wanted : request.transactions) {
    reply.results_by_transaction.push_back(
        {wanted.transactional_id, add_to_transaction(broker, call, wanted)});
  }
  return reply;
}

}  // namespace

Api add_partitions_to_txn_api() {
  return api_of<AddPartitionsToTxnRequest, add_partitions_to_txn>().failing_by_topic();
}

}  // namespace mini_broker
