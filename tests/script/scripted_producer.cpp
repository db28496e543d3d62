#include "tests/script/scripted_producer.hpp"

#include <algorithm>

namespace mini_broker {

void ScriptedProducer::take(ProducerEpoch next) {
  if (std::exchange(held, next) != next) sequences_.clear();
}

ErrorCode ScriptedProducer::init(bool resume, int timeout_ms) {
  const ProducerEpoch named = resume ? held : ProducerEpoch{};
  const auto reply = script_.call(
      coordinator(), protocol::InitProducerIdRequest{id, timeout_ms, named.id, named.epoch});
  if (reply.error_code == ErrorCode::none) take({reply.producer_id, reply.producer_epoch});
  return reply.error_code;
}

ErrorCode ScriptedProducer::add(const TopicPartition& partition, int version) {
  const protocol::AddPartitionsToTxnRequest request{
      {}, id, held.id, held.epoch, {{partition.topic, {partition.partition}}}};
  return script_.send(coordinator(), request, version).error();
}

Reply<protocol::ProduceRequest> ScriptedProducer::produce(const TopicPartition& partition,
                                                          const std::vector<std::string>& values,
                                                          int version) {
  protocol::Bytes batch = Script::batch(values, {.transactional = true,
                                                 .producer_id = held.id,
                                                 .producer_epoch = held.epoch,
                                                 .base_sequence = sequences_[partition]});
  const protocol::ProduceRequest request{
      id,
      1,
      5000,
      {{.name = partition.topic, .partition_data = {{partition.partition, std::move(batch)}}}}};
  auto reply = script_.send(to(script_.broker.topics.require(partition).leader), request, version);
  if (reply.error() == ErrorCode::none) sequences_[partition] += static_cast<int>(values.size());
  return reply;
}

ErrorCode ScriptedProducer::write(const TopicPartition& partition,
                                  const std::vector<std::string>& values) {
  const ErrorCode error = second_ ? ErrorCode::none : add(partition);
  return error != ErrorCode::none ? error : produce(partition, values, second_ ? 12 : 9).error();
}

ErrorCode ScriptedProducer::send_offset(const std::string& group, const TopicPartition& partition,
                                        std::int64_t offset, const Identity& member) {
  if (!second_) {
    const auto added = script_.call(
        coordinator(), protocol::AddOffsetsToTxnRequest{id, held.id, held.epoch, group});
    if (added.error_code != ErrorCode::none) return added.error_code;
  }
  const protocol::TxnOffsetCommitRequest request{
      id,
      group,
      held.id,
      held.epoch,
      member.generation,
      member.member_id,
      {},
      {{partition.topic, {{partition.partition, offset}}}}};
  return script_.send(to(script_.broker.groups.coordinator_of(group)), request, second_ ? 5 : 3)
      .error();
}

Reply<protocol::EndTxnRequest> ScriptedProducer::send_end(bool commit) {
  return script_.send(coordinator(), protocol::EndTxnRequest{id, held.id, held.epoch, commit},
                      second_ ? 5 : 3);
}

ErrorCode ScriptedProducer::end(bool commit) {
  const auto reply = send_end(commit).get();
  if (second_ && reply.error_code == ErrorCode::none)
    take({reply.producer_id, reply.producer_epoch});
  return reply.error_code;
}

protocol::DescribeTransactionsResponse::Transaction ScriptedProducer::describe() const {
  return script_.call({"admin", coordinator().node}, protocol::DescribeTransactionsRequest{{id}})
      .transaction_states.at(0);
}

protocol::FetchResponse::Partition fetch_now(Script& script, const TopicPartition& partition,
                                             std::int64_t offset, bool read_committed,
                                             int max_bytes) {
  protocol::FetchRequest request = Script::fetch_request(partition, offset);
  request.max_wait_ms = 0;
  request.max_bytes = max_bytes;
  request.isolation_level = read_committed ? 1 : 0;
  return script.call({"reader", script.broker.topics.require(partition).leader}, request, 12)
      .responses.at(0)
      .partitions.at(0);
}

std::vector<std::string> read_committed(Script& script, const TopicPartition& partition,
                                        std::int64_t offset, int max_bytes) {
  std::vector<std::string> values;
  for (std::int64_t asked = -1; std::exchange(asked, offset) != offset;) {
    const auto reply = fetch_now(script, partition, offset, true, max_bytes);
    auto aborted = reply.aborted_transactions.value();
    for (const protocol::Bytes& chunk : reply.records) {
      for (const protocol::Bytes& batch : protocol::split_batches(chunk)) {
        const auto header = protocol::read_batch_header(batch);
        const auto covers = [&](const auto& entry) {
          return entry.producer_id == header.producer_id &&
                 entry.first_offset <= header.last_offset();
        };
        if (header.control) {
          if (!protocol::read_marker(batch).value().commit) std::erase_if(aborted, covers);
        } else if (std::ranges::none_of(aborted, covers)) {
          for (const auto& record : protocol::read_records(batch)) {
            if (record.offset >= offset) values.push_back(record.value.value());
          }
        }
        offset = header.last_offset() + 1;
      }
    }
  }
  return values;
}

}  // namespace mini_broker
