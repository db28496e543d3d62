#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <mini_broker/blocker.hpp>
#include <mini_broker/snapshot.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/faults/moment.hpp"
#include "mini_broker/core/share/in_flight.hpp"
#include "protocol/messages/share_acknowledge.hpp"

namespace mini_broker {

class Group;
struct Partition;

// By Kafka's numbers. A gap is an offset at which the client found no record.
enum class AcknowledgeType : std::int8_t { gap, accept, release, reject, renew };

using Acknowledgements = std::span<const protocol::AcknowledgementBatch>;

// One share group's reading of one partition. The offset of its first unfinished record is kept as
// the group's committed offset, from the first time that Kafka would store it.
class SharePartition {
 public:
  // It starts at the group's offset, if there is one. The partition must outlive it.
  SharePartition(Group& group, Partition& partition);
  SharePartition(const SharePartition&) = delete;
  SharePartition& operator=(const SharePartition&) = delete;

  [[nodiscard]] const TopicId& topic_id() const { return topic_id_; }
  // Drops all that it knows, and starts at the group's offset.
  void reset();

  // For a fetch on the leader. Applies share.auto.offset.reset if there is no start yet.
  Refusal load(const Call& call);
  // Whether this node has served a fetch, and has led the partition ever since.
  [[nodiscard]] bool is_loaded_on(int node);
  // The node forgets its locks, and the deliveries that they stand for, which Kafka does not store.
  void unload(Reason reason);

  // These need it to be loaded.
  [[nodiscard]] const InFlight& records() const { return *records_; }
  // Passes over what retention or compaction has taken. Says whether the log's start was past it.
  bool skip_missing(const Call& call);
  // Returns what is left of the offer once aborted records are set aside.
  std::vector<RecordRun> acquire(const Call& call, const std::string& member_id, const Offer& offer,
                                 bool read_committed);
  [[nodiscard]] Refusal check(const std::string& member_id, Acknowledgements batches) const;
  // For batches that passed the check. Adds what they accept or reject to `finished`.
  void acknowledge(const Call& call, const std::string& member_id, Acknowledgements batches,
                   Moment& finished);

  // Ends the locks that pass the test, on the records from `first` to `last`.
  void release(const std::function<bool(const RecordLock&)>& ends, Reason reason,
               std::int64_t first = 0, std::int64_t last = INT64_MAX);

  // Null if the record is not acquired.
  [[nodiscard]] const RecordLock* lock_on(std::int64_t offset) const;
  // How many records past the start are finished.
  [[nodiscard]] std::int64_t count_finished() const;
  // The leader epoch in which it was last loaded.
  [[nodiscard]] int leader_epoch() const { return leader_epoch_; }
  [[nodiscard]] std::vector<SharedRecords> snapshot() const;
  // Takes back one entry of an earlier process's snapshot. They must come in order.
  void restore(const SharedRecords& saved);
  [[nodiscard]] Blockers blockers() const;

 private:
  // `base` with the group, the partition, the records and the member filled in.
  [[nodiscard]] Event event_about(Event base, std::int64_t first, std::int64_t last,
                                  const std::string& member_id) const;
  [[nodiscard]] std::shared_ptr<RecordLock> new_lock(const Call& call, const std::string& member_id,
                                                     std::int64_t first, std::int64_t last);
  void apply(const Call& call, const std::string& member_id, AcknowledgeType type,
             std::int64_t first, std::int64_t last, Moment& finished);
  // For acquired records. Those that have had their last attempt are finished instead.
  void unlock(std::int64_t first, std::int64_t last, Event cause);
  // Follows each change that Kafka would store.
  void store();

  Group& group_;
  Partition& partition_;
  const TopicId topic_id_;
  std::optional<InFlight> records_;
  int loaded_on_ = 0;
  int leader_epoch_ = 0;
};

}  // namespace mini_broker
