#include "protocol/messages/describe_transactions.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/wire/excess.hpp"

namespace mini_broker {
namespace {

using protocol::DescribeTransactionsRequest;
using protocol::DescribeTransactionsResponse;

DescribeTransactionsResponse::Transaction transaction_entry(Broker& broker, const Call& call,
                                                            const std::string& id) {
  if (!may(call, AclOperation::describe, on_transactional_id(id)))
    return {ErrorCode::transactional_id_authorization_failed, id};
  const auto [transaction, error] = broker.transactions.find(id, call.origin.node);
  if (transaction == nullptr) {
    return {error == ErrorCode::invalid_producer_id_mapping ? ErrorCode::transactional_id_not_found
                                                            : error,
            id};
  }
  DescribeTransactionsResponse::Transaction entry{
      .transactional_id = id,
      .transaction_state = std::string(name_of(transaction->state())),
      .transaction_timeout_ms = static_cast<std::int32_t>(transaction->timeout().count()),
      .transaction_start_time_ms = transaction->started_at_ms(),
      .producer_id = transaction->producer().id,
      .producer_epoch = transaction->producer().epoch};
  for (const TopicPartition& partition : transaction->partitions()) {
    if (!has_permission(call, AclOperation::describe, on_topic(partition.topic))) continue;
    if (entry.topics.empty() || entry.topics.back().topic != partition.topic)
      entry.topics.push_back({partition.topic});
    entry.topics.back().partitions.push_back(partition.partition);
  }
  return entry;
}

DescribeTransactionsResponse describe_transactions(Broker& broker, const Call& call,
                                                   const DescribeTransactionsRequest& request) {
  DescribeTransactionsResponse reply;
  Mentions mentions;
  for (const std::string& id : request.transactional_ids) {
    mentions.count(id);
    reply.transaction_states.push_back(transaction_entry(broker, call, id));
  }
  return reply;
}

}  // namespace

Api describe_transactions_api() {
  return api_of<DescribeTransactionsRequest, describe_transactions>();
}

}  // namespace mini_broker
