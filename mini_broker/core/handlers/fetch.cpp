#include "protocol/messages/fetch.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/handlers/fetching.hpp"
#include "mini_broker/core/handlers/handlers.hpp"
#include "mini_broker/core/handlers/leader_hints.hpp"
#include "mini_broker/core/security/authorization.hpp"
#include "mini_broker/core/topology/racks.hpp"

namespace mini_broker {
namespace {

using protocol::FetchRequest;
using protocol::FetchResponse;

// Fetch sessions are declined, so every request and reply is a full one.
class FetchCall final : public Exchange<FetchRequest> {
 public:
  using Exchange::Exchange;

  void handle() override {
    if (request.session_epoch > 0)
      return reply({.error_code = ErrorCode::fetch_session_id_not_found});
    most_bytes_ = std::min<std::int64_t>(request.max_bytes, most_fetched_bytes);
    if (has_quota()) {
      const std::int64_t limit = broker.quotas.fetch_limit(*this);
      most_bytes_ = std::min(most_bytes_, limit);
      if (limit < request.min_bytes) request.min_bytes = static_cast<std::int32_t>(limit);
    }
    attempt(Wake::changed);
  }

 private:
  [[nodiscard]] bool read_committed() const { return request.isolation_level != 0; }

  [[nodiscard]] bool is_from_node() const {
    return std::max(request.replica_id, request.replica_state.replica_id) >= 0;
  }
  [[nodiscard]] bool has_quota() const { return broker.quotas.any() && !is_from_node(); }

  [[nodiscard]] Located locate(const FetchRequest::Topic& topic, int partition) const {
    const bool by_id = version() >= 13;
    if (!is_from_node())
      return locate_for(*this, AclOperation::read, topic.topic, topic.topic_id, by_id, partition);
    if (!may(*this, AclOperation::cluster_action, on_cluster()))
      return {.error = ErrorCode::topic_authorization_failed};
    return broker.topics.locate(topic.topic, topic.topic_id, by_id, partition);
  }

  // Counts the reply once. If it would pass the quota, Kafka sends one without partitions.
  void apply_quota() {
    if (!has_quota() || std::exchange(charged_, true)) return;
    std::size_t size = 0;
    for (const protocol::Bytes& chunk : encode_reply()) size += chunk.size();
    const std::size_t header_size = version() >= 12 ? 5 : 4;
    broker.quotas.charge(*this, consumer_byte_rate, size - header_size);
    if (quota_throttle == Millis{}) return;
    response.responses.clear();
    reads_.clear();
  }

  void attempt(Wake why) {
    read_all();
    first_attempt_ = false;
    const Micros deadline = arrived_at + Millis{request.max_wait_ms};
    const bool ready = why == Wake::hurry || urgent_ || bytes_ >= request.min_bytes ||
                       sources_.empty() || deadline <= broker.pacing.now() ||
                       broker.connections.has_waiting(origin.connection);
    if (!ready) return wait_until(deadline);
    apply_quota();
    if (!reads_.empty() && !announced_ && broker.rules.watching(PointKind::about_to_deliver)) {
      return announce();
    }
    on_outcome = [this](ErrorCode outcome) {
      return outcome == ErrorCode::none ? record_deliveries() : std::nullopt;
    };
    send_reply();
  }

  void wait_until(Micros deadline) {
    const auto& waker = park(deadline, [this](Wake why) {
      // What wakes a fetch early may be a rebalance. The client then has to ask again, so that it
      // gets nothing at a position that it has meanwhile given up.
      withheld_ = why == Wake::hurry && bytes_ == 0;
      attempt(why);
    });
    std::set<std::string> groups;
    for (Partition* partition : sources_) {
      partition->changed.add(waker);
      if (const Reader* reader = find_reader(*partition, origin.client)) {
        for (const Reader::Claim& claim : reader->claims) groups.insert(claim.group);
      }
    }
    for (const std::string& id : groups) {
      if (Group* group = broker.groups.find(id)) group->changed.add(waker);
    }
  }

  void announce() {
    announced_ = true;
    Moment before = moment_of_reads(PointKind::about_to_deliver);
    before.call = shared_from_this();
    phase = Phase::arriving;
    broker.rules.pass(std::move(before), [call = shared_from_this(), this] {
      phase = Phase::handling;
      if (broker.connections.is_open(origin.connection)) attempt(Wake::hurry);
    });
  }

  Moment moment_of_reads(PointKind point) {
    Moment made = moment(point);
    made.targets = reads_;
    attribute_reader(broker, made);
    return made;
  }

  void read_all() {
    response = {};
    reads_.clear();
    read_topics_.clear();
    sources_.clear();
    bytes_ = 0;
    urgent_ = false;
    response.responses.reserve(request.topics.size());
    for (const auto& topic : request.topics) {
      auto& answers =
          response.responses.emplace_back(FetchResponse::Topic{topic.topic, topic.topic_id})
              .partitions;
      answers.reserve(topic.partitions.size());
      for (const auto& wanted : topic.partitions) {
        auto& answer =
            answers.emplace_back(FetchResponse::Partition{.partition_index = wanted.partition});
        const Located found = locate(topic, wanted.partition);
        answer.error_code =
            found.partition == nullptr ? found.error : read(*found.partition, wanted, answer);
        if (answer.error_code != ErrorCode::none) refuse_read(found.partition, wanted, answer);
      }
    }
  }

  ErrorCode read(Partition& partition, const FetchRequest::Partition& wanted,
                 FetchResponse::Partition& answer) {
    ErrorCode error = injected_error(partition.id);
    if (error == ErrorCode::none) {
      // From v11 a consumer may read from a follower (KIP-392).
      error = partition.check_access(origin.node, wanted.current_leader_epoch, version() >= 11);
    }
    if (error != ErrorCode::none) return error;

    const Log& log = partition.log;
    const std::int64_t copied = partition.replica_on(origin.node)->end;
    answer.high_watermark = std::min(partition.high_watermark, copied);
    answer.last_stable_offset = std::min(partition.visible_end(true), copied);
    answer.log_start_offset = log.start();
    if (!read_committed()) answer.aborted_transactions.reset();

    if (origin.node == partition.leader) {
      if (const auto follower = preferred_read_replica(broker.config, partition, request.rack_id,
                                                       wanted.fetch_offset)) {
        answer.preferred_read_replica = *follower;
        urgent_ = true;
        return ErrorCode::none;
      }
    }
    if (wanted.last_fetched_epoch >= 0) {
      const EpochEnd ended = log.end_of_epoch(wanted.last_fetched_epoch);
      if (ended.end < 0) return ErrorCode::offset_out_of_range;
      if (wanted.fetch_offset >= log.start() &&
          (ended.epoch < wanted.last_fetched_epoch || ended.end < wanted.fetch_offset)) {
        answer.diverging_epoch = {ended.epoch, ended.end};
        answer.aborted_transactions.reset();
        urgent_ = true;
        return ErrorCode::none;
      }
    }
    if (wanted.fetch_offset < log.start() || wanted.fetch_offset > copied) {
      return ErrorCode::offset_out_of_range;
    }
    if (first_attempt_) note_fetch(*this, partition, wanted.fetch_offset);
    sources_.push_back(&partition);
    const std::int64_t end = read_committed() ? answer.last_stable_offset : answer.high_watermark;
    if (withheld_ || wanted.fetch_offset >= end) return ErrorCode::none;
    const std::int64_t last = broker.rules.ceiling(partition, origin.client, wanted.fetch_offset,
                                                   end - 1, read_committed());
    copy_batches(partition, wanted, last, answer);
    return ErrorCode::none;
  }

  void copy_batches(const Partition& partition, const FetchRequest::Partition& wanted,
                    std::int64_t last, FetchResponse::Partition& answer) {
    if (last < wanted.fetch_offset) return;
    std::int64_t room = std::min<std::int64_t>(wanted.partition_max_bytes, most_bytes_ - bytes_);
    std::int64_t reached = -1;
    for (const StoredBatch& batch : partition.log.from(wanted.fetch_offset)) {
      const auto size = static_cast<std::int64_t>(batch.bytes.size());
      if (batch.first > last) break;
      // The reply's first batch goes out whatever its size, so that a consumer always moves on.
      if (size > room && bytes_ > 0) {
        // Kafka fills the room with a part of the batch, which clients drop, or else skips the
        // read.
        if (room > 0 && reached >= 0) bytes_ += room;
        if (room > 0 && reached < 0) answer.aborted_transactions.reset();
        break;
      }
      answer.records.push_back(batch.last > last ? protocol::cut_batch(batch.bytes, last)
                                                 : batch.bytes);
      if (!interference.corrupt_records.empty())
        corrupt_if_asked(*this, partition.id, batch, answer.records.back());
      room -= size;
      bytes_ += size;
      reached = std::min(batch.last, last);
    }
    if (reached < 0) return;
    reads_.push_back({partition.id, wanted.fetch_offset, reached});
    read_topics_.push_back(partition.topic_id);
    if (!read_committed()) return;
    for (const auto& aborted : partition.producers.aborted_within(wanted.fetch_offset, reached)) {
      answer.aborted_transactions->push_back({aborted.producer_id, aborted.first});
    }
  }

  void refuse_read(Partition* partition, const FetchRequest::Partition& wanted,
                   FetchResponse::Partition& answer) {
    const ErrorCode error = answer.error_code;
    // Kafka sets aside what it does not know on arrival, and waits for the rest.
    if (partition != nullptr || !first_attempt_) urgent_ = true;
    answer = {.partition_index = wanted.partition, .error_code = error, .high_watermark = -1};
    if (partition == nullptr) return;
    answer.aborted_transactions.reset();
    if (error == ErrorCode::offset_out_of_range) {
      note_out_of_range(*this, *partition, wanted.fetch_offset);
    } else if (version() >= 16 && (error == ErrorCode::not_leader_or_follower ||
                                   error == ErrorCode::fenced_leader_epoch)) {
      answer.current_leader = hint_at_leader(*this, *partition, response.node_endpoints);
    }
  }

  std::optional<Moment> record_deliveries() {
    for (std::size_t i = 0; i < reads_.size(); ++i) {
      const Target& read = reads_[i];
      Partition* partition = broker.topics.find(read.partition);
      // A reply that was held may carry records of a topic that has since been deleted.
      if (partition == nullptr || partition->topic_id != read_topics_[i]) continue;
      record_delivery(*this, *partition, read.first, read.last);
    }
    if (reads_.empty() || !broker.rules.watching(PointKind::delivered)) return std::nullopt;
    return moment_of_reads(PointKind::delivered);
  }

  // What the latest attempt found.
  std::vector<Target> reads_;
  std::vector<TopicId> read_topics_;
  std::vector<Partition*> sources_;
  std::int64_t bytes_ = 0;
  bool urgent_ = false;

  std::int64_t most_bytes_ = 0;
  bool first_attempt_ = true;
  bool charged_ = false;
  bool announced_ = false;
  bool withheld_ = false;
};

}  // namespace

Api fetch_api() { return api_of<FetchCall>(true); }

}  // namespace mini_broker
