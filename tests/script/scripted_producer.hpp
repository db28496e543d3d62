#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tests/script/script.hpp"

namespace mini_broker {

enum class TransactionProtocol { first, second };

// A transactional producer that sends exactly what it is told to, and retries nothing.
class ScriptedProducer {
 public:
  ScriptedProducer(Script& script, std::string id,
                   TransactionProtocol protocol = TransactionProtocol::first)
      : id(std::move(id)), script_(script), second_(protocol == TransactionProtocol::second) {}

  [[nodiscard]] From coordinator() const {
    return to(script_.broker.transactions.coordinator_of(id));
  }

  // With `resume`, it names the epoch that it holds.
  ErrorCode init(bool resume = false, int timeout_ms = 60'000);
  ErrorCode add(const TopicPartition& partition, int version = 3);
  Reply<protocol::ProduceRequest> produce(const TopicPartition& partition,
                                          const std::vector<std::string>& values, int version);
  // These two add the partition or the group first, if the protocol asks for that.
  ErrorCode write(const TopicPartition& partition, const std::vector<std::string>& values);
  ErrorCode send_offset(const std::string& group, const TopicPartition& partition,
                        std::int64_t offset, const Identity& member = {.generation = -1});
  Reply<protocol::EndTxnRequest> send_end(bool commit);
  ErrorCode commit() { return end(true); }
  ErrorCode abort() { return end(false); }
  [[nodiscard]] protocol::DescribeTransactionsResponse::Transaction describe() const;
  [[nodiscard]] std::string state() const { return describe().transaction_state; }

  const std::string id;
  ProducerEpoch held;
  // A client.id that others have too. Without one, it is "p-" and the id.
  std::string shared_name;

 private:
  [[nodiscard]] From to(int node) const {
    return shared_name.empty() ? From{"p-" + id, node} : From{shared_name, node, id};
  }
  ErrorCode end(bool commit);
  void take(ProducerEpoch next);

  Script& script_;
  bool second_;
  std::map<TopicPartition, int> sequences_;
};

// A Fetch that does not wait.
protocol::FetchResponse::Partition fetch_now(Script& script, const TopicPartition& partition,
                                             std::int64_t offset, bool read_committed,
                                             int max_bytes = 1 << 20);

// What a read_committed consumer makes of its Fetch replies, until one brings nothing new.
std::vector<std::string> read_committed(Script& script, const TopicPartition& partition,
                                        std::int64_t offset = 0, int max_bytes = 1 << 20);

}  // namespace mini_broker
