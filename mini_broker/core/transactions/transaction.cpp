// The producer's epochs, and what Kafka answers in each state. completion.cpp has the markers.
#include "mini_broker/core/transactions/transaction.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "mini_broker/core/broker.hpp"

namespace mini_broker {
namespace {

// The epoch above this one is kept for the marker that fences it.
constexpr std::int16_t last_usable_epoch = std::numeric_limits<std::int16_t>::max() - 1;

}  // namespace

std::string_view name_of(TransactionState state) {
  constexpr std::string_view names[] = {"Empty",        "Ongoing",        "PrepareCommit",
                                        "PrepareAbort", "CompleteCommit", "CompleteAbort"};
  return names[static_cast<int>(state)];
}

TopicPartition offsets_partition_of(const std::string& group) {
  return {"__consumer_offsets", internal_partition_for(group)};
}

Transaction::Transaction(Broker& broker, std::string id)
    : id(std::move(id)), coordinator(coordinator_for_key(broker, this->id)), broker_(broker) {}

void Transaction::note_change() const {
  if (broker_.storage != nullptr) broker_.storage->transaction_changed(id);
}

// An illegal move is our bug. A client's mistake gets an error code before it comes to this.
void Transaction::move_to(TransactionState next) {
  using enum TransactionState;
  constexpr std::pair<TransactionState, TransactionState> legal[] = {
      // It begins.
      {empty, ongoing},
      {complete_commit, ongoing},
      {complete_abort, ongoing},
      // It is decided, and then its markers are replicated.
      {ongoing, prepare_commit},
      {ongoing, prepare_abort},
      {prepare_commit, complete_commit},
      {prepare_abort, complete_abort},
      // A producer starts, or the id expires.
      {empty, empty},
      {complete_commit, empty},
      {complete_abort, empty},
  };
  invariant(std::ranges::count(legal, std::pair(state_, next)) == 1,
            "transaction {} cannot move from {} to {}", id, name_of(state_), name_of(next));
  state_ = next;
  overdue_ = false;
  note_change();
}

Pause Transaction::move_coordinator(int node) {
  coordinator = node;
  ++coordinator_epoch;
  // Kafka stores a producer's former id, but not its former epoch.
  if (last_ && last_->id == producer_.id) last_.reset();
  note_change();
  Pause pause = broker_.steps.add_after_pause([this] {
    if (overdue_) time_out();
    proceed();
  });
  loading = pause;
  return pause;
}

void Transaction::time_out() {
  overdue_ = true;
  if (is_coordinated()) abort();
}

Transaction::Saved Transaction::saved() const {
  return {state_,  producer_, last_,          marked_as_,   coordinator_epoch,
          client_, timeout_,  started_at_ms_, partitions(), groups_};
}

void Transaction::restore(Saved saved) {
  state_ = saved.state;
  producer_ = saved.producer;
  last_ = saved.last;
  marked_as_ = saved.marked_as;
  coordinator_epoch = saved.coordinator_epoch;
  client_ = std::move(saved.client);
  timeout_ = saved.timeout;
  started_at_ms_ = saved.started_at_ms;
  for (const TopicPartition& partition : saved.partitions) partitions_.try_emplace(partition);
  groups_ = std::move(saved.groups);
  if (state_ == TransactionState::ongoing) {
    const Millis age =
        std::clamp(Millis{broker_.clock.now_ms() - started_at_ms_}, Millis{}, timeout_);
    limit_ = broker_.clock.after(timeout_ - age, [this] { time_out(); });
  } else if (is_completing()) {
    proceed();
  } else {
    expire_when_idle();
  }
}

bool Transaction::is_completing() const {
  return state_ == TransactionState::prepare_commit || state_ == TransactionState::prepare_abort;
}

std::vector<TopicPartition> Transaction::partitions() const {
  std::vector<TopicPartition> held;
  held.reserve(partitions_.size());
  for (const auto& [partition, marker] : partitions_) held.push_back(partition);
  return held;
}

void Transaction::next_epoch() {
  note_change();
  last_ = producer_;
  if (exists() && producer_.epoch < last_usable_epoch) {
    ++producer_.epoch;
  } else {
    producer_ = {broker_.ids.new_producer_id(), 0};
  }
}

ErrorCode Transaction::initialise(std::optional<ProducerEpoch> expected, Millis timeout) {
  if (!exists()) expected.reset();
  const bool is_retry = expected && expected == last_;
  if (expected && expected->id != producer_.id && !is_retry) return ErrorCode::producer_fenced;
  if (is_completing()) return ErrorCode::concurrent_transactions;
  if (state_ == TransactionState::ongoing) {
    abort();
    return ErrorCode::concurrent_transactions;
  }
  if (expected && expected != producer_ && !is_retry) return ErrorCode::producer_fenced;
  if (!is_retry) next_epoch();
  if (!expected) last_.reset();
  move_to(TransactionState::empty);
  timeout_ = timeout;
  started_at_ms_ = -1;
  expire_when_idle();
  return ErrorCode::none;
}

ErrorCode Transaction::check_add(ProducerEpoch producer) const {
  if (producer.id != producer_.id) return ErrorCode::invalid_producer_id_mapping;
  if (producer.epoch != producer_.epoch) return ErrorCode::producer_fenced;
  return is_completing() ? ErrorCode::concurrent_transactions : ErrorCode::none;
}

ErrorCode Transaction::check_holds(ProducerEpoch producer, const TopicPartition& partition) const {
  if (const ErrorCode error = check_add(producer); error != ErrorCode::none) return error;
  return holds(partition) ? ErrorCode::none : ErrorCode::transaction_abortable;
}

Event Transaction::event(EventKind kind, ProducerEpoch producer) const {
  return {.kind = kind,
          .node = coordinator,
          .client = client_,
          .producer_id = producer.id,
          .transactional_id = id};
}

void Transaction::begin(const std::string& client) {
  if (state_ == TransactionState::ongoing) return;
  move_to(TransactionState::ongoing);
  client_ = client;
  started_at_ms_ = broker_.clock.now_ms();
  limit_ = broker_.clock.after(timeout_, [this] { time_out(); });
  broker_.journal.add(event(EventKind::transaction_began, producer_));
}

void Transaction::add(const TopicPartition& partition) {
  if (partitions_.try_emplace(partition).second) note_change();
}

void Transaction::add_group(const std::string& group) {
  if (groups_.insert(group).second) note_change();
}

bool Transaction::holds_last_epoch(ProducerEpoch producer) const {
  return producer == last_ ||
         (producer.id == producer_.id && producer.epoch + 1 == producer_.epoch);
}

bool Transaction::repeats(const Ending& ending) const {
  return ending.bumps_epoch ? ending.producer != producer_ : state_ != TransactionState::ongoing;
}

ErrorCode Transaction::check_end(const Ending& ending) const {
  using enum TransactionState;
  const bool decided = state_ != empty && state_ != ongoing;
  const bool late = ending.bumps_epoch && decided && holds_last_epoch(ending.producer);
  if (!late) {
    if (ending.producer.id != producer_.id) return ErrorCode::invalid_producer_id_mapping;
    if (ending.producer != producer_ || (ending.bumps_epoch && is_completing())) {
      return ErrorCode::producer_fenced;
    }
  }
  if (state_ == ongoing) return ErrorCode::none;
  // On the second protocol a producer may abort when it cannot tell whether it has begun.
  if (!repeats(ending)) return ending.commit ? ErrorCode::invalid_txn_state : ErrorCode::none;
  const bool committed = state_ == prepare_commit || state_ == complete_commit;
  if (!decided || committed != ending.commit) return ErrorCode::invalid_txn_state;
  return is_completing() ? ErrorCode::concurrent_transactions : ErrorCode::none;
}

void Transaction::end(const Ending& ending, const std::shared_ptr<Call>& call, const Pause& reply) {
  if (repeats(ending)) return;
  begin(call->origin.client);
  decide(ending.commit, ending.bumps_epoch, {call, reply});
}

void Transaction::abort() {
  decide(false, true, {});
  // Only the second protocol lets the producer come back from this.
  if (broker_.config.number("transaction.version") < 2) last_.reset();
}

void Transaction::fence() {
  if (state_ == TransactionState::ongoing) abort();
  next_epoch();
  last_.reset();
  if (is_completing()) return;
  move_to(TransactionState::empty);
  started_at_ms_ = -1;
  expire_when_idle();
}

void Transaction::expire_when_idle() {
  limit_ =
      broker_.clock.after(Millis{broker_.config.number("transactional.id.expiration.ms")}, [this] {
        producer_ = {};
        last_.reset();
        move_to(TransactionState::empty);
        broker_.transactions.note_expired(id);
      });
}

}  // namespace mini_broker
