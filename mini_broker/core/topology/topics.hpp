#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mini_broker/core/topology/partition.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker {

class Broker;

constexpr std::size_t max_replicas = 5'000'000;

// The nodes of each partition's replicas, the preferred leader first.
using Placement = std::vector<std::vector<int>>;

struct TopicState {
  std::string name;
  protocol::Uuid id;
  Settings settings;
  TopicPolicy policy;
  std::vector<std::unique_ptr<Partition>> partitions;
  // As many as its partitions were created with.
  std::size_t counted_replicas = 0;
  // Clients and assignors are not told of the last partition yet.
  bool withholds_last = false;

  [[nodiscard]] std::size_t shown_partitions() const {
    return partitions.size() - (withholds_last ? 1 : 0);
  }
};

// A partition that a request names, or Kafka's error for the name.
struct Located {
  Partition* partition = nullptr;
  ErrorCode error = ErrorCode::none;
};

// The topics of a cluster. Keep names, not pointers, across inputs.
class Topics {
 public:
  explicit Topics(Broker& broker) : broker_(broker) {}

  [[nodiscard]] std::map<std::string, TopicState, std::less<>>& all() { return topics_; }
  [[nodiscard]] TopicState* find(std::string_view name);
  [[nodiscard]] TopicState* find(const protocol::Uuid& id);
  [[nodiscard]] Partition* find(const TopicPartition& partition);
  // Versions that carry an id leave the name empty.
  [[nodiscard]] Located locate(std::string_view name, const protocol::Uuid& id, bool by_id,
                               int partition);
  // These throw UsageError with the valid choices.
  TopicState& require(std::string_view name);
  Partition& require(const TopicPartition& partition);

  template <class Visit>
  void each_partition(const Visit& visit) {
    for (auto& [name, topic] : topics_) {
      for (const auto& partition : topic.partitions) visit(*partition);
    }
  }

  // Tells an illegal name from one that no topic has.
  [[nodiscard]] Refusal check_known(const std::string& name) const;
  [[nodiscard]] Refusal check_new_name(const std::string& name) const;
  [[nodiscard]] Refusal check_shape(int partitions, int replicas) const;
  [[nodiscard]] Refusal check_room(std::size_t partitions, std::size_t replicas_each) const;
  // Whether the storage limit leaves room for these bytes of records.
  [[nodiscard]] Refusal check_storage(std::size_t bytes);
  [[nodiscard]] std::int64_t storage_refusals() const { return storage_refusals_; }
  [[nodiscard]] Refusal check_replicas(const std::vector<int>& nodes) const;
  // Spreads partitions over the running nodes: partition 0 prefers the first of them.
  [[nodiscard]] Placement place(int first_partition, int count, int replicas) const;

  // Each needs its checks to have passed.
  TopicState& create(const std::string& name, const Placement& placement, Settings settings,
                     std::optional<protocol::Uuid> former_id = {});
  void grow(TopicState& topic, const Placement& placement);
  void configure(TopicState& topic, Settings settings);
  // Its committed offsets go too, and requests that are parked on it are answered.
  void remove(TopicState& topic);

  // Follows each change of a log. Its batches before that offset are the same, unless trimmed.
  void log_changed(Partition& partition, std::int64_t from);
  // Follows each change of a partition but an append.
  void partition_changed(const Partition& partition) const;

  // Checks, and creates the topic if all is well.
  Refusal try_create(const std::string& name, int partitions, int replicas, Settings settings);

  // Whether a request that would create a deleted topic again is to hear that it is unknown.
  [[nodiscard]] bool stays_deleted(const std::string& name);

  // __consumer_offsets, or null.
  TopicState* offsets_topic = nullptr;
  // Alive while every write is refused.
  std::weak_ptr<const void> outage;
  // Fuzzing lowers it, since a cluster that is merely large takes seconds to make.
  std::size_t max_partitions = 1'000'000;

 private:
  void add_partitions(TopicState& topic, const Placement& placement);

  Broker& broker_;
  std::map<std::string, TopicState, std::less<>> topics_;
  std::map<protocol::Uuid, TopicState*> by_id_;
  std::map<std::string, std::string> by_metric_name_;
  // Each with the real time at which a client first asked for it again.
  std::map<std::string, std::optional<Micros>> just_deleted_;
  std::size_t partition_count_ = 0;
  std::size_t replica_count_ = 0;
  std::size_t stored_bytes_ = 0;
  std::int64_t storage_refusals_ = 0;
};

}  // namespace mini_broker
