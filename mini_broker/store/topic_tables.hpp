#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "mini_broker/core/topology/topics.hpp"
#include "mini_broker/store/database.hpp"

namespace mini_broker::store {

// The rows of broker settings, topics, partitions and batches.
class TopicTables {
 public:
  explicit TopicTables(Database& database) : database_(database) {}

  void restore(Broker& broker);

  void save_broker_settings(const Broker& broker);
  // Before its partitions and their batches.
  void save_topic(Broker& broker, const std::string& name);
  void save_partition(const Partition& partition);
  // The batches before that offset are as they were last saved, unless they are trimmed.
  void save_batches(const Partition& partition, std::int64_t from);

 private:
  // The table of batches has no index, so that an append writes as few pages as it can.
  struct BatchRow {
    std::int64_t last_offset = 0;
    std::int64_t id = 0;
  };
  struct SavedTopic {
    protocol::Uuid id;
    std::vector<std::vector<BatchRow>> partitions;
  };

  void restore_topics(Broker& broker);
  std::map<TopicPartition, std::vector<StoredBatch>> read_batches();
  void save_settings(const std::string& topic, int node, const Settings& settings);
  void delete_topic(const std::string& name);
  void delete_batch(const BatchRow& row);
  std::vector<BatchRow>& rows_of(const TopicPartition& partition);

  Database& database_;
  std::map<std::string, SavedTopic> saved_;
  std::int64_t last_batch_id_ = 0;
};

}  // namespace mini_broker::store
