#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/event.hpp>

#include <mini_broker/blocker.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/tasks.hpp"
#include "mini_broker/core/timers.hpp"

namespace mini_broker {

class Broker;
class Call;

struct Moment;

struct Partition;

enum class TransactionState {
  empty,
  ongoing,
  prepare_commit,
  prepare_abort,
  complete_commit,
  complete_abort
};

// Kafka's name: "PrepareCommit".
std::string_view name_of(TransactionState state);

struct ProducerEpoch {
  std::int64_t id = -1;
  std::int16_t epoch = -1;

  friend bool operator==(const ProducerEpoch&, const ProducerEpoch&) = default;
};

// What a transaction holds in place of a group: the partition that stores the group's offsets.
TopicPartition offsets_partition_of(const std::string& group);

void write_marker(Broker& broker, Partition& partition, ProducerEpoch producer, bool commit,
                  int coordinator_epoch);

// What the coordinator keeps for one transactional id. A `check_` method gives Kafka's answer to a
// request and changes nothing.
class Transaction {
 public:
  // An EndTxn. On the second protocol (KIP-890) it moves the producer to a new epoch.
  struct Ending {
    ProducerEpoch producer;
    bool commit = false;
    bool bumps_epoch = false;
  };

  // What outlasts a restart.
  struct Saved {
    TransactionState state = TransactionState::empty;
    ProducerEpoch producer;
    std::optional<ProducerEpoch> last;
    ProducerEpoch marked_as;
    int coordinator_epoch = 0;
    std::string client;
    Millis timeout{};
    std::int64_t started_at_ms = -1;
    std::vector<TopicPartition> partitions;
    std::set<std::string> groups;
  };

  Transaction(Broker& broker, std::string id);

  [[nodiscard]] Saved saved() const;
  // A decided one then writes the markers that it is not known to have.
  void restore(Saved saved);

  // Kafka would know of it. A test can move its coordinator before that.
  [[nodiscard]] bool exists() const { return producer_.id >= 0; }
  [[nodiscard]] TransactionState state() const { return state_; }
  // Decided, with markers still to be written or replicated.
  [[nodiscard]] bool is_completing() const;
  [[nodiscard]] ProducerEpoch producer() const { return producer_; }
  [[nodiscard]] const std::string& client() const { return client_; }
  [[nodiscard]] Millis timeout() const { return timeout_; }
  [[nodiscard]] std::int64_t started_at_ms() const { return started_at_ms_; }
  // While it completes, only those that still lack their marker.
  [[nodiscard]] std::vector<TopicPartition> partitions() const;
  [[nodiscard]] bool holds(const TopicPartition& partition) const {
    return partitions_.contains(partition);
  }

  // InitProducerId. `expected` is what a running producer holds, when it asks for a new epoch.
  ErrorCode initialise(std::optional<ProducerEpoch> expected, Millis timeout);

  [[nodiscard]] ErrorCode check_add(ProducerEpoch producer) const;
  [[nodiscard]] ErrorCode check_holds(ProducerEpoch producer,
                                      const TopicPartition& partition) const;
  // Does nothing if one is open.
  void begin(const std::string& client);
  void add(const TopicPartition& partition);
  // The group has offsets that wait for the outcome.
  void add_group(const std::string& group);

  [[nodiscard]] ErrorCode check_end(const Ending& ending) const;
  // Whether it asks for the outcome that the last transaction has already.
  [[nodiscard]] bool repeats(const Ending& ending) const;
  // Rules at the points that this raises can act on `call`, and hold `reply`.
  void end(const Ending& ending, const std::shared_ptr<Call>& call, const Pause& reply);
  // The coordinator's own abort of an open transaction, which also ends the producer's epoch.
  void abort();
  // What a new instance of the producer does to the old one.
  void fence();
  // Writes the markers that can be written now.
  void proceed();

  // The new coordinator is loading for as long as the result is kept.
  Pause move_coordinator(int node);

  // Why readers have to wait for it, if they do.
  [[nodiscard]] std::optional<Blocker> blocker() const;

  const std::string id;
  int coordinator = -1;
  int coordinator_epoch = 0;
  // Alive while the coordinator is loading.
  std::weak_ptr<const void> loading;

 private:
  struct Marker {
    std::int64_t offset = 0;
    int leader_epoch = 0;
  };

  // The EndTxn that waits for the outcome. Empty if the coordinator acts by itself.
  struct Requester {
    std::shared_ptr<Call> call;
    Pause reply;
  };

  [[nodiscard]] Event event(EventKind kind, ProducerEpoch producer) const;
  void raise(Moment moment, const Requester& requester);
  [[nodiscard]] bool holds_last_epoch(ProducerEpoch producer) const;
  // A coordinator runs, and has loaded.
  [[nodiscard]] bool is_coordinated() const { return coordinator != -1 && loading.expired(); }
  void move_to(TransactionState next);
  void time_out();
  void note_change() const;
  void next_epoch();
  void decide(bool commit, bool bumps_epoch, const Requester& requester);
  void end_offsets(bool commit, const Requester& requester);
  void complete_if_marked(const Requester& requester);
  bool mark(Partition& partition, std::optional<Marker>& marker);
  void expire_when_idle();

  Broker& broker_;
  TransactionState state_ = TransactionState::empty;
  ProducerEpoch producer_;
  // What the producer held before its latest epoch, in case the reply that told it was lost.
  std::optional<ProducerEpoch> last_;
  ProducerEpoch marked_as_;
  std::string client_;
  Millis timeout_{};
  std::int64_t started_at_ms_ = -1;
  std::map<TopicPartition, std::optional<Marker>> partitions_;
  std::set<std::string> groups_;
  // The timeout of an open transaction, or the expiry of an idle id.
  Timer limit_;
  // The timeout passed while there was no coordinator to act on it.
  bool overdue_ = false;
  std::shared_ptr<Waker> waker_;
};

}  // namespace mini_broker
