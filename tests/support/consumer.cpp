#include "tests/support/consumer.hpp"

#include <exception>
#include <span>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <utility>

namespace support {
namespace {

using NativeList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

std::span<rd_kafka_topic_partition_t> entries(const rd_kafka_topic_partition_list_t* list) {
  if (list == nullptr) return {};
  return {list->elems, static_cast<std::size_t>(list->cnt)};
}

NativeList to_native(const PartitionList& partitions) {
  NativeList list{rd_kafka_topic_partition_list_new(0)};
  for (const auto& [topic, partition] : partitions) {
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition);
  }
  return list;
}

NativeList to_native(const Positions& positions) {
  NativeList list{rd_kafka_topic_partition_list_new(0)};
  for (const auto& [where, offset] : positions) {
    rd_kafka_topic_partition_list_add(list.get(), where.topic.c_str(), where.partition)->offset =
        offset.value;
  }
  return list;
}

PartitionList partitions_of(const rd_kafka_topic_partition_list_t* list) {
  PartitionList partitions;
  for (const auto& entry : entries(list)) partitions.push_back({entry.topic, entry.partition});
  return partitions;
}

Positions positions_of(const rd_kafka_topic_partition_list_t* list) {
  Positions positions;
  for (const auto& entry : entries(list)) {
    if (entry.offset >= 0) positions[{entry.topic, entry.partition}] = Offset{entry.offset};
  }
  return positions;
}

// A call on several partitions can succeed as a whole and fail for one.
Error first_error(Error overall, const rd_kafka_topic_partition_list_t* list) {
  if (overall != RD_KAFKA_RESP_ERR_NO_ERROR) return overall;
  for (const auto& entry : entries(list)) {
    if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR) return entry.err;
  }
  return overall;
}

std::optional<std::string> text_of(const void* bytes, std::size_t size) {
  if (bytes == nullptr) return std::nullopt;
  return std::string(static_cast<const char*>(bytes), size);
}

Received received_from(const rd_kafka_message_t& message) {
  Received record{.partition = {rd_kafka_topic_name(message.rkt), message.partition},
                  .offset = message.offset,
                  .key = text_of(message.key, message.key_len),
                  .value = text_of(message.payload, message.len),
                  .timestamp = rd_kafka_message_timestamp(&message, nullptr)};
  rd_kafka_headers_t* headers = nullptr;
  if (rd_kafka_message_headers(&message, &headers) != RD_KAFKA_RESP_ERR_NO_ERROR) return record;
  for (std::size_t i = 0; i < rd_kafka_header_cnt(headers); ++i) {
    const char* name = nullptr;
    const void* value = nullptr;
    std::size_t size = 0;
    rd_kafka_header_get_all(headers, i, &name, &value, &size);
    record.headers.push_back({name, text_of(value, size)});
  }
  return record;
}

}  // namespace

Consumer::Consumer(const Settings& settings, Listener listener) : listener_(std::move(listener)) {
  handle_ = make_client(RD_KAFKA_CONSUMER, settings, [this](rd_kafka_conf_t* conf) {
    rd_kafka_conf_set_opaque(conf, this);
    rd_kafka_conf_set_rebalance_cb(
        conf, [](rd_kafka_t*, Error event, rd_kafka_topic_partition_list_t* list, void* self) {
          static_cast<Consumer*>(self)->rebalance(event, list);
        });
    if (!listener_.committed) return;
    rd_kafka_conf_set_offset_commit_cb(
        conf, [](rd_kafka_t*, Error error, rd_kafka_topic_partition_list_t* list, void* opaque) {
          auto& self = *static_cast<Consumer*>(opaque);
          self.call_listener(
              [&] { self.listener_.committed(first_error(error, list), positions_of(list)); });
        });
  });
  must(rd_kafka_poll_set_consumer(handle()), "a consumer needs a group.id");
}

Consumer::~Consumer() {
  const Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue{
      rd_kafka_queue_get_consumer(handle())};
  closed_ = true;
  closed_with_backlog_ = rd_kafka_queue_length(queue.get()) > 0;
  rd_kafka_consumer_close(handle());
}

void Consumer::subscribe(const std::vector<std::string>& topics) {
  PartitionList all;
  for (const auto& topic : topics) all.push_back({topic, RD_KAFKA_PARTITION_UA});
  must(rd_kafka_subscribe(handle(), to_native(all).get()), "subscribe");
}

void Consumer::assign(const Positions& positions) {
  must(rd_kafka_assign(handle(), to_native(positions).get()), "assign");
}

void Consumer::unassign() {
  // A closing client may end its group on the first call, and then never answers a second.
  if (!std::exchange(unassigned_, true)) rd_kafka_assign(handle(), nullptr);
}

PartitionList Consumer::assignment() const {
  rd_kafka_topic_partition_list_t* list = nullptr;
  must(rd_kafka_assignment(handle(), &list), "assignment");
  return partitions_of(NativeList{list}.get());
}

std::optional<Received> Consumer::poll(std::chrono::milliseconds timeout) {
  const Owned<rd_kafka_message_t, rd_kafka_message_destroy> message{
      rd_kafka_consumer_poll(handle(), static_cast<int>(timeout.count()))};
  rethrow_from_listener();
  if (!message) return std::nullopt;
  if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) return received_from(*message);
  errors_.push_back(message->err);
  return std::nullopt;
}

std::optional<Received> Consumer::poll(const std::stop_token& stop) {
  const Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue{
      rd_kafka_queue_get_consumer(handle())};
  const std::stop_callback wake{stop, [&] { rd_kafka_queue_yield(queue.get()); }};
  while (!stop.stop_requested()) {
    if (auto record = poll(std::chrono::milliseconds{100})) return record;
  }
  return std::nullopt;
}

std::vector<Received> Consumer::take(std::size_t count, std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  std::vector<Received> records;
  while (records.size() < count) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) {
      throw std::runtime_error(
          "received " + std::to_string(records.size()) + " of " + std::to_string(count) +
          " records; last error: " + (errors_.empty() ? "none" : rd_kafka_err2str(errors_.back())));
    }
    if (auto record = poll(left)) records.push_back(std::move(*record));
  }
  return records;
}

Error Consumer::commit() { return rd_kafka_commit(handle(), nullptr, 0); }

Error Consumer::commit(const Positions& positions) {
  return rd_kafka_commit(handle(), to_native(positions).get(), 0);
}

Error Consumer::store(const Positions& positions) {
  const auto list = to_native(positions);
  return first_error(rd_kafka_offsets_store(handle(), list.get()), list.get());
}

Error Consumer::seek(const TopicPartition& partition, Offset offset) {
  const auto list = to_native(Positions{{partition, offset}});
  // No timeout, because librdkafka 2.0.2 takes this one's milliseconds for microseconds.
  must(rd_kafka_seek_partitions(handle(), list.get(), -1), "seek");
  return list->elems[0].err;
}

void Consumer::pause(const PartitionList& partitions) {
  const auto list = to_native(partitions);
  must(first_error(rd_kafka_pause_partitions(handle(), list.get()), list.get()), "pause");
}

void Consumer::resume(const PartitionList& partitions) {
  const auto list = to_native(partitions);
  must(first_error(rd_kafka_resume_partitions(handle(), list.get()), list.get()), "resume");
}

// librdkafka ends its group without waiting for a callback that was queued before closing. A call
// that this callback makes just then is never answered, so it lets the group end first.
bool Consumer::group_ends_without(Error event) const {
  using namespace std::chrono_literals;
  if (!closed_ || (!closed_with_backlog_ && event != RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS))
    return false;
  for (int naps = 0; naps < 50 && rd_kafka_consumer_closed(handle()) == 0; ++naps)
    std::this_thread::sleep_for(1ms);
  return rd_kafka_consumer_closed(handle()) != 0;
}

void Consumer::rebalance(Error event, rd_kafka_topic_partition_list_t* partitions) {
  if (group_ends_without(event)) return;
  // Null once the group has ended.
  const char* protocol = rd_kafka_rebalance_protocol(handle());
  if (protocol == nullptr) return;
  const bool cooperative = std::string_view{protocol} == "COOPERATIVE";
  const auto tell = [&](const std::function<void(const PartitionList&)>& callback) {
    if (callback) call_listener([&] { callback(partitions_of(partitions)); });
  };
  // These calls fail only while the client is closing or has a fatal error, which a poll reports.
  if (event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
    call_listener([&] {
      if (!listener_.start_at) return;
      for (auto& entry : entries(partitions)) {
        const auto start = listener_.start_at({entry.topic, entry.partition});
        if (start) entry.offset = start->value;
      }
    });
    if (cooperative) {
      rd_kafka_error_destroy(rd_kafka_incremental_assign(handle(), partitions));
    } else {
      rd_kafka_assign(handle(), partitions);
    }
    tell(listener_.assigned);
    return;
  }
  unassigned_ = false;
  const bool lost = listener_.lost && rd_kafka_assignment_lost(handle()) != 0;
  tell(lost ? listener_.lost : listener_.revoked);
  if (cooperative) {
    rd_kafka_error_destroy(rd_kafka_incremental_unassign(handle(), partitions));
  } else {
    unassign();
  }
}

void Consumer::call_listener(const std::function<void()>& call) {
  try {
    call();
  } catch (...) {
    if (!thrown_) thrown_ = std::current_exception();
    rd_kafka_yield(handle());
  }
}

void Consumer::rethrow_from_listener() {
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
}

}  // namespace support
