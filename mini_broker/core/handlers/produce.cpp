#include "protocol/messages/produce.hpp"

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/handlers/leader_hints.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/topology/batch_policy.hpp"
#include "mini_broker/core/topology/inspection.hpp"
#include "mini_broker/core/topology/replication.hpp"

namespace mini_broker {
namespace {

using protocol::ProduceRequest;
using protocol::ProduceResponse;

// For all the batches of one request, so that a small one cannot keep the broker busy for minutes.
constexpr std::size_t max_expanded_request_bytes = 4 * protocol::max_decompressed_bytes;

bool is_transactional(const protocol::Bytes& batch) {
  try {
    return protocol::read_batch_header(batch).transactional;
  } catch (const protocol::DecodeError&) {
    return false;  // It is refused later, as malformed.
  }
}

class ProduceCall final : public Exchange<ProduceRequest> {
 public:
  ProduceCall(Broker& broker, const Api& api, Origin origin, protocol::RequestHeader header,
              const protocol::Bytes& frame)
      : Exchange(broker, api, std::move(origin), std::move(header), frame),
        request_bytes_(frame.size()) {}

  std::optional<Moment> moment_before() override {
    if (!broker.rules.watching(PointKind::about_to_append) || is_transaction_denied())
      return std::nullopt;
    Moment before(PointKind::about_to_append, producer_event({}));
    for (const auto& topic : request.topic_data) {
      for (const auto& data : topic.partition_data) {
        const Partition* partition = locate(topic, data).partition;
        if (partition == nullptr || injected_error(partition->id) != ErrorCode::none) continue;
        protocol::BatchHeader batch;
        ProduceResponse::Partition unsent;
        if (check(*partition, data, batch, unsent) || check_sequence(*partition, batch) ||
            partition->producers.duplicate_of(batch)) {
          continue;
        }
        const std::int64_t first = partition->log.end();
        before.targets.push_back({partition->id, first, first + batch.last_offset_delta});
      }
    }
    if (before.targets.empty()) return std::nullopt;
    return before;
  }

  void handle() override {
    wants_reply = request.acks != 0;
    if (is_transaction_denied()) {
      closes_connection = !wants_reply;
      return reply(ErrorCode::transactional_id_authorization_failed);
    }
    if (broker.quotas.any()) broker.quotas.charge(*this, producer_byte_rate, request_bytes_);
    expanded_bytes_ = 0;
    // Writes point into the reply, so it must not grow afterwards.
    response.responses.reserve(request.topic_data.size());
    for (auto& topic : request.topic_data) {
      auto& answers =
          response.responses.emplace_back(ProduceResponse::Topic{topic.name, topic.topic_id})
              .partition_responses;
      answers.reserve(topic.partition_data.size());
      for (auto& data : topic.partition_data) {
        produce(locate(topic, data), data,
                answers.emplace_back(ProduceResponse::Partition{.index = data.index}));
      }
    }
    // Closing is all that a producer with acks=0 can be told.
    closes_connection = !wants_reply && reply_error() != ErrorCode::none;
    on_outcome = [this](ErrorCode outcome) {
      note_unacknowledged(outcome);
      return std::nullopt;
    };
    if (broker.rules.watching(PointKind::appended)) announce_appends();
    await_replicas(false);
  }

 private:
  struct Write {
    TopicPartition partition;
    int leader_epoch = 0;
    Appended stored;  // Its event is 0 if an idempotent producer had stored it before.
    protocol::Bytes batch;
    ProduceResponse::Partition* answer = nullptr;
    bool settled = false;
  };

  [[nodiscard]] Event producer_event(EventKind kind) const {
    Event made = event(kind);
    if (request.transactional_id) made.transactional_id = *request.transactional_id;
    return made;
  }

  Located locate(const ProduceRequest::Topic& topic, const ProduceRequest::Partition& data) {
    return locate_for(*this, AclOperation::write, topic.name, topic.topic_id, version() >= 13,
                      data.index);
  }

  // One transactional batch fails the whole request.
  [[nodiscard]] bool is_transaction_denied() const {
    if (!request.transactional_id) return false;
    const Resource transaction = on_transactional_id(*request.transactional_id);
    if (has_permission(*this, AclOperation::write, transaction)) return false;
    for (const auto& topic : request.topic_data) {
      for (const auto& data : topic.partition_data) {
        if (data.records && is_transactional(*data.records)) {
          return !may(*this, AclOperation::write, transaction);
        }
      }
    }
    return false;
  }

  // Whether the batch would get as far as the log. Fills in its header, and a refusal's details.
  Refusal check(const Partition& partition, const ProduceRequest::Partition& data,
                protocol::BatchHeader& header_out, ProduceResponse::Partition& answer) {
    if (request.acks < -1 || request.acks > 1) return {ErrorCode::invalid_required_acks};
    if (partition.policy->is_offsets_topic)
      return {ErrorCode::invalid_topic_exception, "only the broker writes to this topic"};
    if (const ErrorCode error = partition.check_access(origin.node, -1); error != ErrorCode::none) {
      return {error};
    }
    const protocol::Bytes batch = data.records.value_or(protocol::Bytes{});
    const bool in_outage = !broker.topics.outage.expired();
    // Only a write that waits for replicas can lack them.
    if (in_outage && request.acks != -1) return {ErrorCode::not_leader_or_follower};
    if (request.acks == -1 && (in_outage || !partition.has_enough_in_sync())) {
      answer.log_start_offset = partition.log.start();
      return {ErrorCode::not_enough_replicas};
    }
    if (std::cmp_greater(batch.size(), partition.policy->max_batch_bytes)) {
      return {ErrorCode::message_too_large};
    }
    protocol::BatchCheck checked = protocol::check_batch(
        batch,
        std::min(protocol::max_decompressed_bytes, max_expanded_request_bytes - expanded_bytes_));
    expanded_bytes_ += checked.expanded_bytes;
    // Kafka tells where the log starts if the fault is inside one whole batch, which has a header.
    if (checked.error == ErrorCode::invalid_record && checked.header != protocol::BatchHeader{}) {
      answer.log_start_offset = partition.log.start();
    }
    if (checked.error != ErrorCode::none) return {checked.error, std::move(checked.reason)};
    header_out = checked.header;
    if (header_out.compression == protocol::Compression::zstd && version() < 7) {
      return {ErrorCode::unsupported_compression_type};
    }
    if (checked.has_null_key && partition.policy->compacts) {
      std::vector<int> places;
      for (const protocol::Record& keyed : protocol::read_records(batch)) {
        if (!keyed.key) places.push_back(static_cast<int>(keyed.offset));
      }
      return blame(partition, places, answer,
                   {ErrorCode::invalid_record, "a compacted topic takes no record without a key"});
    }
    if (header_out.transactional) {
      if (Refusal refusal = check_transaction(partition, header_out)) return refusal;
    }
    if (partition.producers.duplicate_of(header_out)) return {};
    return broker.topics.check_storage(batch.size());
  }

  static Refusal blame(const Partition& partition, const std::vector<int>& places,
                       ProduceResponse::Partition& answer, Refusal refusal) {
    answer.log_start_offset = partition.log.start();
    for (const int place : places) answer.record_errors.push_back({place, refusal.reason});
    return refusal;
  }

  [[nodiscard]] Refusal check_sequence(const Partition& partition,
                                       const protocol::BatchHeader& batch) const {
    if (partition.producers.duplicate_of(batch)) return {};
    return partition.producers.check(batch, version() >= 12);
  }

  [[nodiscard]] static bool continues_transaction(const Partition& partition,
                                                  const protocol::BatchHeader& batch) {
    const auto* known = partition.producers.find(batch.producer_id);
    return known != nullptr && known->open_since && known->epoch == batch.producer_epoch;
  }

  // As in Kafka, the leader asks the coordinator only about a transaction's first write here.
  [[nodiscard]] Refusal check_transaction(const Partition& partition,
                                          const protocol::BatchHeader& batch) const {
    using enum Transactions::WriteProtocol;
    if (!request.transactional_id) return {ErrorCode::transactional_id_authorization_failed};
    if (continues_transaction(partition, batch)) return {};
    const auto* known = partition.producers.find(batch.producer_id);
    if (known != nullptr && batch.producer_epoch < known->epoch)
      return partition.producers.check(batch);
    const auto older = version() == 11 ? abortable : original;
    const auto write_protocol = version() >= 12 ? implicit : older;
    const ErrorCode error = broker.transactions.check_write(
        *request.transactional_id, {batch.producer_id, batch.producer_epoch}, partition.id,
        write_protocol);
    if (error == ErrorCode::coordinator_load_in_progress ||
        (error == ErrorCode::concurrent_transactions && write_protocol != implicit)) {
      // The one error that every producer retries without looking for another leader.
      return {ErrorCode::not_enough_replicas,
              fmt::format("the transaction's coordinator answered {}", name_of(error))};
    }
    if (error == ErrorCode::invalid_txn_state)
      return {error, "the partition was not added to the transaction"};
    return {error};
  }

  void produce(Located found, ProduceRequest::Partition& data, ProduceResponse::Partition& answer) {
    if (found.partition == nullptr) return refuse_write(answer, nullptr, {found.error});
    Partition& partition = *found.partition;
    protocol::BatchHeader batch;
    Refusal refusal{injected_error(partition.id)};
    if (!refusal) refusal = check(partition, data, batch, answer);
    if (batch.transactional && !continues_transaction(partition, batch)) {
      partition.producers.note_first_write(batch, version() >= 12);
    }
    if (!refusal) refusal = apply_policy(partition, *data.records, batch, answer);
    if (refusal) return refuse_write(answer, &partition, std::move(refusal));
    // The partition joins the transaction even if its log then refuses the batch.
    if (batch.transactional && !continues_transaction(partition, batch)) {
      broker.transactions.add_write(*request.transactional_id, partition.id, origin.client);
    }
    answer.log_start_offset = partition.log.start();
    refusal = check_sequence(partition, batch);
    // Last, so that a contract sees only what would be stored, and sees it once.
    if (!refusal && !broker.inspectors.empty() && !partition.producers.duplicate_of(batch))
      refusal = inspect(partition, *data.records, answer);
    if (refusal) return refuse_write(answer, &partition, std::move(refusal));

    Write write{
        .partition = partition.id, .leader_epoch = partition.leader_epoch, .answer = &answer};
    if (const auto earlier = partition.producers.duplicate_of(batch)) {
      write.stored = {earlier->first_offset, earlier->last_offset};
      // Kafka reports this whatever the topic's timestamp type.
      answer.log_append_time_ms = earlier->timestamp;
    } else {
      write.batch = std::move(*data.records);
      write.stored = store(partition, write.batch, batch);
      if (partition.policy->log_append_time) answer.log_append_time_ms = batch.max_timestamp;
    }
    answer.base_offset = write.stored.first;
    writes_.push_back(std::move(write));
  }

  Refusal apply_policy(const Partition& partition, protocol::Bytes& bytes,
                       protocol::BatchHeader& batch, ProduceResponse::Partition& answer) const {
    const TopicPolicy& policy = *partition.policy;
    if (const auto places = untimely_records(broker, policy, bytes, batch); !places.empty()) {
      return blame(partition, places, answer,
                   {ErrorCode::invalid_timestamp,
                    "the timestamp is outside what the topic's message.timestamp settings allow"});
    }
    apply_codec(policy, bytes, batch);
    if (std::cmp_greater(bytes.size(), policy.max_batch_bytes))
      return {ErrorCode::message_too_large};
    return {};
  }

  Refusal inspect(const Partition& partition, const protocol::Bytes& bytes,
                  ProduceResponse::Partition& answer) const {
    const auto rejected =
        inspect_batch(broker, partition.id, partition.log.end(), origin.client, bytes);
    if (rejected.empty()) return {};
    for (const auto& [place, reason] : rejected) answer.record_errors.push_back({place, reason});
    return {ErrorCode::invalid_record,
            "a record breaks the topic's contract: " + rejected.front().second};
  }

  Appended store(Partition& partition, protocol::Bytes& bytes, protocol::BatchHeader& batch) {
    const bool broker_time = partition.policy->log_append_time;
    if (broker_time) batch.max_timestamp = broker.clock.now_ms();
    if (broker_time || batch.log_append_time ||
        protocol::read_batch_header(bytes).max_timestamp != batch.max_timestamp) {
      protocol::set_max_timestamp(bytes, batch.max_timestamp, broker_time);
    }
    const Appended stored =
        append_batch(broker, partition, bytes, batch, producer_event(EventKind::appended));
    // A producer has one connection to each node.
    const auto is_other = [this](ConnectionId id) {
      const Connection* open = broker.connections.find(id);
      return id != origin.connection && open != nullptr && open->origin.node == origin.node;
    };
    if (const auto repeat = partition.retries.find_repeat(origin.client, bytes, is_other)) {
      record(EventKind::append_repeated, partition.id,
             {repeat->first, repeat->last, repeat->original_event}, ErrorCode::none);
    }
    return stored;
  }

  void refuse_write(ProduceResponse::Partition& answer, const Partition* partition,
                    Refusal refusal) {
    answer.error_code = refusal.code;
    answer.base_offset = -1;
    if (!refusal.reason.empty()) answer.error_message = std::move(refusal.reason);
    if (partition != nullptr && refusal.code == ErrorCode::not_leader_or_follower &&
        version() >= 10) {
      answer.current_leader = hint_at_leader(*this, *partition, response.node_endpoints);
    }
  }

  void announce_appends() {
    Moment after(PointKind::appended, producer_event(EventKind::appended));
    for (const Write& write : writes_) {
      if (write.stored.event == 0) continue;
      after.targets.push_back({write.partition, write.stored.first, write.stored.last});
    }
    if (!after.targets.empty()) moment_after = std::move(after);
  }

  // With acks=all, the reply waits until the high watermark has passed every write.
  void await_replicas(bool timed_out) {
    std::vector<Partition*> behind;
    for (Write& write : writes_) {
      if (request.acks != -1 || write.settled) continue;
      Partition* partition = broker.topics.find(write.partition);
      ErrorCode error = ErrorCode::none;
      if (partition == nullptr) {
        error = ErrorCode::unknown_topic_or_partition;
      } else if (partition->leader != origin.node ||
                 partition->log.end_of_epoch(write.leader_epoch).end <= write.stored.last) {
        error = ErrorCode::not_leader_or_follower;
      } else if (partition->high_watermark > write.stored.last) {
        if (!partition->has_enough_in_sync()) error = ErrorCode::not_enough_replicas_after_append;
      } else if (timed_out) {
        error = ErrorCode::request_timed_out;
      } else {
        behind.push_back(partition);
        continue;
      }
      write.settled = true;
      if (error != ErrorCode::none) refuse_write(*write.answer, partition, {error});
    }
    if (behind.empty()) return send_reply();

    const auto& waker = park(std::nullopt, [this](Wake) { await_replicas(false); });
    for (Partition* partition : behind) partition->changed.add(waker);
    if (!timeout.remaining()) {
      timeout = broker.clock.after(Millis{request.timeout_ms}, [this] { await_replicas(true); });
    }
    // A rule at `appended` must not have to wait for the replicas.
    if (moment_after) broker.rules.raise(*std::exchange(moment_after, std::nullopt));
  }

  void note_unacknowledged(ErrorCode outcome) {
    for (const Write& write : writes_) {
      const ErrorCode error = outcome != ErrorCode::none ? outcome : write.answer->error_code;
      if (write.stored.event == 0 || (error == ErrorCode::none && wants_reply)) continue;
      Partition* partition = broker.topics.find(write.partition);
      if (wants_reply && partition != nullptr && partition->log.end() > write.stored.first) {
        partition->retries.suspect(origin.client, write.batch,
                                   {write.stored.event, origin.connection});
      }
      record(EventKind::append_unacknowledged, write.partition, write.stored,
             wants_reply ? error : ErrorCode::none);
    }
  }

  void record(EventKind kind, const TopicPartition& partition, Appended records, ErrorCode error) {
    Event made = producer_event(kind);
    made.topic = partition.topic;
    made.partition = partition.partition;
    made.first = records.first;
    made.last = records.last;
    made.cause = records.event;
    if (error != ErrorCode::none) made.error = name_of(error);
    if (!wants_reply) made.reason = Reason::no_acks;
    broker.journal.add(std::move(made));
  }

  const std::size_t request_bytes_;
  std::vector<Write> writes_;
  std::size_t expanded_bytes_ = 0;
};

}  // namespace

Api produce_api() { return api_of<ProduceCall>(true); }

}  // namespace mini_broker
