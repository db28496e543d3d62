#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/event.hpp>
#include <mini_broker/points.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/groups/reader.hpp"
#include "mini_broker/core/log/log.hpp"
#include "mini_broker/core/log/producer_states.hpp"
#include "mini_broker/core/log/retry_detector.hpp"
#include "mini_broker/core/tasks.hpp"
#include "mini_broker/core/timers.hpp"

namespace mini_broker {

constexpr int no_leader = -1;

// The settings of a topic that take effect, parsed.
struct TopicPolicy {
  std::int64_t min_in_sync = 1;
  std::int64_t max_batch_bytes = 0;
  std::int64_t retention_ms = -1;
  bool retention_ms_is_set = false;
  std::int64_t retention_bytes = -1;
  bool deletes = true;
  bool compacts = false;
  bool log_append_time = false;
  bool unclean_election = false;
  std::int64_t tombstone_retention_ms = 0;
  std::int64_t min_compaction_lag_ms = 0;
  // When compaction runs by itself.
  std::int64_t max_compaction_lag_ms = 0;
  std::int64_t segment_ms = 0;
  std::int64_t segment_bytes = 0;
  double min_dirty_ratio = 0;
  std::int64_t cleaner_backoff_ms = 0;
  bool is_offsets_topic = false;
  std::int64_t timestamp_before_max_ms = 0;
  std::int64_t timestamp_after_max_ms = 0;
  // Unset, batches keep their producer's.
  std::optional<protocol::Compression> compression;
};

// Replication is modelled: a replica is how much of the one log it has.
struct Replica {
  int node = 0;
  bool in_sync = true;
  std::int64_t end = 0;
  bool lagging = false;
  // Runs while an in-sync replica is behind.
  Timer lag_limit;
};

struct Reassignment {
  std::vector<int> target;
  std::vector<int> adding;
  std::vector<int> removing;
  Stage stage = Stage::replicas_added;
  std::optional<Stage> stop_at;
  // Alive while a rule holds the stage that was reached last.
  std::weak_ptr<const void> pause;
  bool moved_leader = false;

  [[nodiscard]] bool only_reorders() const { return adding.empty() && removing.empty(); }
};

struct Partition {
  TopicPartition id;
  TopicId topic_id{};
  const TopicPolicy* policy = nullptr;
  Log log;
  // How much of the log `Topics` has counted towards the storage limit.
  std::size_t counted_bytes = 0;
  ProducerStates producers;
  RetryDetector retries;
  std::vector<Replica> replicas;
  int leader = no_leader;
  int leader_epoch = 0;
  std::int64_t high_watermark = 0;
  std::optional<Reassignment> reassignment;
  // The clients that read it, by name.
  std::map<std::string, Reader> readers;
  // The high watermark, the leader or the log start moved.
  Signal changed;
  // Runs until the cleaner next looks at the log.
  Timer cleaning;

  // The event, with this partition filled in.
  [[nodiscard]] Event about(Event event) const;
  // The same in place, for what happens to every batch: an Event is dear to move.
  void name_in(Event& event) const;
  [[nodiscard]] Replica* replica_on(int node);
  [[nodiscard]] const Replica* replica_on(int node) const;
  [[nodiscard]] std::vector<int> replica_nodes() const;
  [[nodiscard]] std::vector<int> in_sync_nodes() const;
  // During a reassignment, that of its target.
  [[nodiscard]] int replication_factor() const;
  [[nodiscard]] bool has_enough_in_sync() const;
  // Where the log ends for a reader: the high watermark, or the last stable offset.
  [[nodiscard]] std::int64_t visible_end(bool read_committed) const;
  // The nearest records that are neither markers nor aborted. The first falls back on the log's
  // end.
  [[nodiscard]] std::int64_t first_shown_from(std::int64_t offset, bool read_committed) const;
  [[nodiscard]] std::optional<std::int64_t> last_shown() const;

  // Kafka's answer to a request on this node that needs the leader, or with `any_replica` any
  // replica. An epoch of -1 is not checked.
  [[nodiscard]] ErrorCode check_access(int node, int epoch, bool any_replica = false) const;
};

}  // namespace mini_broker
