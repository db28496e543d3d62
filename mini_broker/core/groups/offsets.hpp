#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mini_broker/event.hpp>
#include <mini_broker/values.hpp>

namespace mini_broker {

class Broker;

struct CommittedOffset {
  std::int64_t offset = -1;
  int leader_epoch = -1;
  std::string metadata;
  std::int64_t committed_at_ms = 0;  // On the cluster clock.
  // Up to OffsetCommit v4, a client can ask for a retention of its own.
  std::optional<std::int64_t> own_retention_ms;
};

// An offset that waits for the outcome of a transaction.
struct StagedOffset {
  std::int64_t producer_id = 0;
  TopicPartition partition;
  CommittedOffset offset;
  Event event;
  // A commit that came later has been stored, and Kafka keeps the later of the two.
  bool overtaken = false;
};

// The committed offsets of one group, and enough of their past to lose some.
class Offsets {
 public:
  Offsets(Broker& broker, std::string group) : broker_(broker), group_(std::move(group)) {}

  [[nodiscard]] const std::map<TopicPartition, CommittedOffset>& all() const { return offsets_; }
  [[nodiscard]] const CommittedOffset* find(const TopicPartition& partition) const;

  // None is committed, and none waits for a transaction.
  [[nodiscard]] bool empty() const { return offsets_.empty() && staged_.empty(); }

  // The stores that follow belong to one request, and are lost together.
  void begin_request() { ++request_; }
  // `event` says who commits. The rest of it is filled in here.
  void store(const TopicPartition& partition, CommittedOffset offset, Event event);

  // A share group's offset follows from its acknowledgements, so this leaves no event and no past.
  void move_share_start(const TopicPartition& partition, CommittedOffset offset);
  [[nodiscard]] bool has_had_client() const { return has_had_client_; }

  void stage(StagedOffset staged);
  [[nodiscard]] bool is_staged(const TopicPartition& partition) const;
  // In order of arrival.
  [[nodiscard]] std::span<const StagedOffset> staged(const TopicPartition& partition) const;
  // Stores or drops what the producer has staged. Returns what it stored.
  std::vector<StagedOffset> end_transaction(std::int64_t producer_id, bool commit);

  // How many of the latest requests must go to undo the first commit that covered this record.
  [[nodiscard]] std::optional<int> requests_since_covering(const TopicPartition& partition,
                                                           std::int64_t record) const;
  // Throws UsageError if fewer are remembered.
  void lose_requests(int count);

  using Filter = std::function<bool(const TopicPartition&, const CommittedOffset&)>;
  // `why` has the reason, and who asked if a client did.
  void remove_if(const Filter& goes, const Event& why);

  // If set, hears of each offset that is set, lost or removed, but for move_share_start.
  std::function<void(const TopicPartition&)> on_replaced;

 private:
  struct Change {
    std::int64_t request = 0;
    TopicPartition partition;
    std::int64_t offset = 0;
    std::optional<CommittedOffset> before;
  };

  void write(const TopicPartition& partition, CommittedOffset offset, Event event);
  void set(const TopicPartition& partition, CommittedOffset offset);
  void note_change(const TopicPartition& partition) const;
  [[nodiscard]] int requests_from(std::deque<Change>::const_iterator first) const;

  Broker& broker_;
  std::string group_;
  std::map<TopicPartition, CommittedOffset> offsets_;
  std::deque<Change> changes_;
  std::map<TopicPartition, std::vector<StagedOffset>> staged_;  // Each in order of arrival.
  std::int64_t request_ = 0;
  bool has_had_client_ = false;
};

}  // namespace mini_broker
