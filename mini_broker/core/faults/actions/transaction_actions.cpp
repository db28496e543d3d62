#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/actions/action_functions.hpp"

namespace mini_broker {

void do_abort_transaction(Broker& broker, const ActionArguments& given) {
  Transaction& transaction = broker.transactions.require(given.text("transactional_id"));
  auto hanging = broker.transactions.hanging();
  std::erase_if(hanging, [&](const auto& lost) { return lost.id != transaction.id; });
  const bool open = transaction.state() == TransactionState::ongoing;
  if (!open && hanging.empty()) {
    refuse("{} has no open transaction; its state is {}", transaction.id,
           name_of(transaction.state()));
  }
  for (const auto& lost : hanging) {
    if (lost.partition->leader == no_leader) refuse("{} has no leader", lost.partition->id);
  }
  for (const auto& lost : hanging) {
    write_marker(broker, *lost.partition, lost.producer, false, transaction.coordinator_epoch);
  }
  if (open) transaction.abort();
}

void do_fence_producer(Broker& broker, const ActionArguments& given) {
  broker.transactions.require(given.text("transactional_id")).fence();
}

void do_move_transaction_coordinator(Broker& broker, const ActionArguments& given) {
  const std::string id = given.text("transactional_id");
  Transactions& transactions = broker.transactions;
  const int node = next_coordinator(broker, transactions.coordinator_of(id), given.small("to"));
  Pause loading = transactions.prepare(id).move_coordinator(node);
  if (given.has("gate")) {
    broker.gates.hold(given.text("gate"), std::move(loading),
                      fmt::format("the loading of transaction {}", id));
  }
}

}  // namespace mini_broker
