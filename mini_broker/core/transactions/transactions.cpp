#include "mini_broker/core/transactions/transactions.hpp"

#include <utility>

#include <mini_broker/actions.hpp>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {

ErrorCode fenced_as_known(ErrorCode error, bool knows_producer_fenced) {
  return error == ErrorCode::producer_fenced && !knows_producer_fenced
             ? ErrorCode::invalid_producer_epoch
             : error;
}

Transaction& Transactions::require(const std::string& id) {
  const auto found = transactions_.find(id);
  if (found != transactions_.end() && found->second.exists()) return found->second;
  std::vector<std::string> ids;
  for (const auto& [known, transaction] : transactions_) {
    if (transaction.exists()) ids.push_back(known);
  }
  refuse("there is no transactional id \"{}\"; the ids are {}", id, list_of(ids, 40));
}

Transaction& Transactions::prepare(const std::string& id) {
  return transactions_.try_emplace(id, broker_, id).first->second;
}

Transactions::Found Transactions::find(const std::string& id, int node) {
  if (const ErrorCode error = check_coordinator(id, node); error != ErrorCode::none) {
    return {.error = error};
  }
  const auto found = transactions_.find(id);
  if (found == transactions_.end() || !found->second.exists()) {
    return {.error = ErrorCode::invalid_producer_id_mapping};
  }
  found->second.proceed();
  return {&found->second};
}

int Transactions::coordinator_of(const std::string& id) const {
  const auto found = transactions_.find(id);
  return found == transactions_.end() ? coordinator_for_key(broker_, id)
                                      : found->second.coordinator;
}

ErrorCode Transactions::check_coordinator(const std::string& id, int node) const {
  if (id.empty()) return ErrorCode::invalid_request;
  if (coordinator_of(id) != node) return ErrorCode::not_coordinator;
  const auto found = transactions_.find(id);
  return found != transactions_.end() && !found->second.loading.expired()
             ? ErrorCode::coordinator_load_in_progress
             : ErrorCode::none;
}

void Transactions::nodes_changed() {
  for (auto& [id, transaction] : transactions_) {
    if (!broker_.nodes.is_running(transaction.coordinator)) {
      transaction.move_coordinator(coordinator_for_key(broker_, id));
    }
    transaction.proceed();
  }
}

void Transactions::erase_expired() {
  // A cluster that is still being set up puts its saving off until a client connects.
  if (expired_.empty() || !broker_.connections.ever_opened()) return;
  for (const std::string& id : std::exchange(expired_, {})) {
    const auto found = transactions_.find(id);
    if (found != transactions_.end() && !found->second.exists() && found->second.loading.expired())
      transactions_.erase(found);
  }
}

ErrorCode Transactions::check_write(const std::string& id, ProducerEpoch producer,
                                    const TopicPartition& partition, WriteProtocol write_protocol) {
  const auto [transaction, missing] = find(id, coordinator_of(id));
  if (transaction == nullptr) return missing;
  const ErrorCode error = write_protocol == WriteProtocol::implicit
                              ? transaction->check_add(producer)
                              : transaction->check_holds(producer, partition);
  if (error == ErrorCode::transaction_abortable && write_protocol == WriteProtocol::original) {
    return ErrorCode::invalid_txn_state;
  }
  return fenced_as_known(error, false);
}

Transaction& Transactions::add_write(const std::string& id, const TopicPartition& partition,
                                     const std::string& client) {
  Transaction& transaction = transactions_.at(id);
  transaction.begin(client);
  transaction.add(partition);
  return transaction;
}

std::vector<Transactions::Hanging> Transactions::hanging() {
  std::map<std::int64_t, const Transaction*> by_producer;
  for (const auto& [id, transaction] : transactions_) {
    by_producer[transaction.producer().id] = &transaction;
  }
  std::vector<Hanging> found;
  broker_.topics.each_partition([&](Partition& partition) {
    for (const auto& [first, producer_id] : partition.producers.open()) {
      const Transaction* owner = by_producer[producer_id];
      if (owner != nullptr && owner->holds(partition.id)) continue;
      found.push_back({&partition,
                       first,
                       {producer_id, partition.producers.find(producer_id)->epoch},
                       owner == nullptr ? "" : owner->id});
    }
  });
  return found;
}

Blockers Transactions::blockers() {
  Blockers found;
  for (const auto& [id, transaction] : transactions_) {
    if (auto blocker = transaction.blocker()) found.push_back(std::move(*blocker));
  }
  for (const Hanging& lost : hanging()) {
    found.push_back({fmt::format(
        "a transaction of {} lost its marker on {} and holds read_committed readers at offset {}; "
        "no timeout ends that{}",
        lost.id.empty() ? fmt::format("producer {}", lost.producer.id) : lost.id,
        lost.partition->id, lost.first, lost.id.empty() ? "" : ", but abort_transaction does")});
    if (!lost.id.empty()) found.back().remedy = abort_transaction(lost.id);
  }
  return found;
}

}  // namespace mini_broker
