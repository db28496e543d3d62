#pragma once

#include <librdkafka/rdkafka.h>

#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <mini_broker/values.hpp>

#include "tests/support/handle.hpp"

namespace support {

using PartitionList = std::vector<TopicPartition>;
using Positions = std::map<TopicPartition, Offset>;

struct Received {
  TopicPartition partition;
  std::int64_t offset = -1;
  std::optional<std::string> key;
  std::optional<std::string> value;
  std::vector<mini_broker::Header> headers;
  std::int64_t timestamp = -1;

  [[nodiscard]] mini_broker::Record record() const { return {offset}; }
  // What to commit or store once this record is done.
  [[nodiscard]] Positions done() const { return {{partition, Offset{offset + 1}}}; }
};

// Callbacks, which run inside `poll` and the destructor. Under the cooperative protocol the lists
// hold only the partitions that change hands. An exception in one comes out of that `poll`.
struct Listener {
  // After the partitions are assigned.
  std::function<void(const PartitionList&)> assigned;
  // Before the partitions are given up.
  std::function<void(const PartitionList&)> revoked;
  // In place of `revoked` when the member has already lost them. Without it, `revoked` is called.
  std::function<void(const PartitionList&)> lost;
  // The result of an automatic commit.
  std::function<void(Error, const Positions&)> committed;
  // Where to start a newly assigned partition, in place of its committed offset.
  std::function<std::optional<Offset>(const TopicPartition&)> start_at;
};

// A librdkafka consumer. Calls that a broker can refuse return the error, and misuse throws.
class Consumer {
 public:
  explicit Consumer(const Settings& settings, Listener listener = {});
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  // Revokes, makes the last automatic commit and leaves the group.
  ~Consumer();

  void subscribe(const std::vector<std::string>& topics);
  // Reads these partitions without joining the group. RD_KAFKA_OFFSET_* are valid offsets.
  void assign(const Positions& positions);
  // In `revoked`, gives the partitions up before the callback returns.
  void unassign();
  [[nodiscard]] PartitionList assignment() const;

  // Nothing at the timeout, or if an error came instead. See `errors`.
  std::optional<Received> poll(std::chrono::milliseconds timeout);
  // Waits for a record. Nothing means that a stop was requested.
  std::optional<Received> poll(const std::stop_token& stop);
  // Waits for this many records, and throws at the timeout.
  std::vector<Received> take(std::size_t count,
                             std::chrono::milliseconds timeout = std::chrono::seconds{30});
  // The errors that polls have met. Read it on the polling thread.
  [[nodiscard]] const std::vector<Error>& errors() const { return errors_; }

  // Without an argument, it commits the stored offsets.
  Error commit();
  Error commit(const Received& record) { return commit(record.done()); }
  Error commit(const Positions& positions);
  // For enable.auto.offset.store=false.
  Error store(const Received& record) { return store(record.done()); }
  Error store(const Positions& positions);

  Error seek(const TopicPartition& partition, Offset offset);
  void pause(const PartitionList& partitions);
  void resume(const PartitionList& partitions);

  [[nodiscard]] rd_kafka_t* handle() const { return handle_.get(); }

 private:
  [[nodiscard]] bool group_ends_without(Error event) const;
  void rebalance(Error event, rd_kafka_topic_partition_list_t* partitions);
  // Keeps an exception from crossing librdkafka's C frames.
  void call_listener(const std::function<void()>& call);
  void rethrow_from_listener();

  Listener listener_;
  std::vector<Error> errors_;
  std::exception_ptr thrown_;
  bool closed_ = false;
  bool closed_with_backlog_ = false;
  bool unassigned_ = false;
  Handle handle_;
};

}  // namespace support
