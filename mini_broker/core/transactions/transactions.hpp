#pragma once

#include <map>
#include <string>
#include <vector>

#include "mini_broker/core/transactions/transaction.hpp"

namespace mini_broker {

// The transactional ids of a cluster, and which node coordinates each.
class Transactions {
 public:
  // The transaction that a request names, or Kafka's answer if this node cannot serve it.
  struct Found {
    Transaction* transaction = nullptr;
    ErrorCode error = ErrorCode::none;
  };
  // How the version of a Produce or TxnOffsetCommit takes part in a transaction.
  enum class WriteProtocol {
    original,
    abortable,  // It knows TRANSACTION_ABORTABLE.
    implicit,   // It also adds its partitions by itself (KIP-890).
  };

  explicit Transactions(Broker& broker) : broker_(broker) {}

  // Includes those that do not exist for Kafka.
  [[nodiscard]] std::map<std::string, Transaction>& all() { return transactions_; }
  // Throws UsageError with the valid choices.
  Transaction& require(const std::string& id);
  // Makes a place for the id if it has none, without making it exist.
  Transaction& prepare(const std::string& id);
  [[nodiscard]] Found find(const std::string& id, int node);

  // -1 if no node is running.
  [[nodiscard]] int coordinator_of(const std::string& id) const;
  [[nodiscard]] ErrorCode check_coordinator(const std::string& id, int node) const;
  void nodes_changed();

  void note_expired(const std::string& id) { expired_.push_back(id); }
  // Frees the ids that have expired. It must follow a save, which reads them.
  void erase_expired();

  // What the leader of a partition hears when it asks whether the producer may write there.
  [[nodiscard]] ErrorCode check_write(const std::string& id, ProducerEpoch producer,
                                      const TopicPartition& partition,
                                      WriteProtocol write_protocol);
  // For a write that has passed that check.
  Transaction& add_write(const std::string& id, const TopicPartition& partition,
                         const std::string& client);

  // Open transactions of a partition that no coordinator will end, because their marker was lost.
  struct Hanging {
    Partition* partition = nullptr;
    std::int64_t first = 0;
    ProducerEpoch producer;
    std::string id;  // Empty if the producer id no longer belongs to one.
  };
  [[nodiscard]] std::vector<Hanging> hanging();
  [[nodiscard]] Blockers blockers();

 private:
  Broker& broker_;
  std::map<std::string, Transaction> transactions_;
  std::vector<std::string> expired_;
};

// PRODUCER_FENCED for a version that knows it, else INVALID_PRODUCER_EPOCH.
ErrorCode fenced_as_known(ErrorCode error, bool knows_producer_fenced);

}  // namespace mini_broker
