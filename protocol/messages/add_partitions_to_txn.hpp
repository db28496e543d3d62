#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/error_code.hpp"
#include "protocol/field.hpp"

namespace mini_broker::protocol {

struct AddPartitionsToTxnResponse;

// Adds partitions to a transaction. Clients send up to v3; later versions pass between brokers.
struct AddPartitionsToTxnRequest {
  using Response = AddPartitionsToTxnResponse;
  static constexpr ApiKey key = ApiKey::add_partitions_to_txn;
  static constexpr int16_t min_version = 0, max_version = 5, first_flexible_version = 3;

  struct Topic {
    std::string name;
    std::vector<int32_t> partitions;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name, names(Subject::topic));
      visit("partitions", self.partitions, names(Subject::partition));
    }
  };

  struct Transaction {
    std::string transactional_id;
    int64_t producer_id = 0;
    int16_t producer_epoch = 0;
    bool verify_only = false;
    std::vector<Topic> topics;

    static void fields(auto& self, auto& visit) {
      visit("transactional_id", self.transactional_id, names(Subject::transaction));
      visit("producer_id", self.producer_id);
      visit("producer_epoch", self.producer_epoch);
      visit("verify_only", self.verify_only);
      visit("topics", self.topics);
    }
  };

  std::vector<Transaction> transactions;
  std::string v3_and_below_transactional_id;
  int64_t v3_and_below_producer_id = 0;
  int16_t v3_and_below_producer_epoch = 0;
  std::vector<Topic> v3_and_below_topics;

  static void fields(auto& self, auto& visit) {
    visit("transactions", self.transactions, since(4));
    visit("v3_and_below_transactional_id", self.v3_and_below_transactional_id,
          until(3).names(Subject::transaction));
    visit("v3_and_below_producer_id", self.v3_and_below_producer_id, until(3));
    visit("v3_and_below_producer_epoch", self.v3_and_below_producer_epoch, until(3));
    visit("v3_and_below_topics", self.v3_and_below_topics, until(3));
  }
};

struct AddPartitionsToTxnResponse {
  struct Partition {
    int32_t partition_index = 0;
    ErrorCode partition_error_code = ErrorCode::none;

    static void fields(auto& self, auto& visit) {
      visit("partition_index", self.partition_index);
      visit("partition_error_code", self.partition_error_code);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> results_by_partition;

    static void fields(auto& self, auto& visit) {
      visit("name", self.name);
      visit("results_by_partition", self.results_by_partition);
    }
  };

  struct Transaction {
    std::string transactional_id;
    std::vector<Topic> topic_results;

    static void fields(auto& self, auto& visit) {
      visit("transactional_id", self.transactional_id);
      visit("topic_results", self.topic_results);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Transaction> results_by_transaction;
  std::vector<Topic> results_by_topic_v3_and_below;

  static void fields(auto& self, auto& visit) {
    visit("throttle_time_ms", self.throttle_time_ms);
    visit("error_code", self.error_code, since(4));
    visit("results_by_transaction", self.results_by_transaction, since(4));
    visit("results_by_topic_v3_and_below", self.results_by_topic_v3_and_below, until(3));
  }
};

AddPartitionsToTxnResponse error_response(const AddPartitionsToTxnRequest& request,
                                          ErrorCode error);

}  // namespace mini_broker::protocol
