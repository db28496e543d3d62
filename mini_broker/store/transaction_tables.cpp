#include "mini_broker/store/transaction_tables.hpp"

#include <map>
#include <utility>

#include "mini_broker/core/broker.hpp"

namespace mini_broker::store {
namespace {

// In place of a partition's number.
constexpr int part_is_group = -1;

TransactionState state_named(std::string_view name) {
  using enum TransactionState;
  for (const TransactionState state :
       {empty, ongoing, prepare_commit, prepare_abort, complete_commit, complete_abort}) {
    if (name_of(state) == name) return state;
  }
  throw Damage("a transaction has an unknown state");
}

ProducerEpoch producer_at(const Row& row, int column) {
  return {row.number(column), row.as<std::int16_t>(column + 1)};
}

}  // namespace

void restore_transactions(Database& database, Broker& broker) {
  std::map<std::string, Transaction::Saved> all;
  database.each_row("transactions", "id", [&](const Row& row) {
    const ProducerEpoch last = producer_at(row, 4);
    all[row.text(0)] = {.state = state_named(row.bytes(1)),
                        .producer = producer_at(row, 2),
                        .last = last.id < 0 ? std::nullopt : std::optional(last),
                        .marked_as = producer_at(row, 6),
                        .coordinator_epoch = row.as(8),
                        .client = row.text(9),
                        .timeout = Millis{row.number(10)},
                        .started_at_ms = row.number(11)};
  });
  database.each_row("transaction_parts", "id", [&](const Row& row) {
    Transaction::Saved& saved = all.at(row.text(0));
    if (row.as(2) == part_is_group) {
      saved.groups.insert(row.text(1));
    } else {
      saved.partitions.push_back({row.text(1), row.as(2)});
    }
  });
  for (auto& [id, saved] : all) broker.transactions.prepare(id).restore(std::move(saved));
}

void save_transaction(Database& database, const Transaction& transaction) {
  const std::string& id = transaction.id;
  database.run("DELETE FROM transaction_parts WHERE id = ?", {id});
  if (!transaction.exists()) return database.run("DELETE FROM transactions WHERE id = ?", {id});
  const Transaction::Saved saved = transaction.saved();
  const ProducerEpoch last = saved.last.value_or(ProducerEpoch{});
  database.put("transactions",
               {id, std::string(name_of(saved.state)), saved.producer.id, saved.producer.epoch,
                last.id, last.epoch, saved.marked_as.id, saved.marked_as.epoch,
                saved.coordinator_epoch, saved.client, saved.timeout.count(), saved.started_at_ms});
  for (const TopicPartition& partition : saved.partitions)
    database.put("transaction_parts", {id, partition.topic, partition.partition});
  for (const std::string& group : saved.groups)
    database.put("transaction_parts", {id, group, part_is_group});
}

}  // namespace mini_broker::store
