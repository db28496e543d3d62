#include "tests/support/producer.hpp"

#include <optional>
#include <tuple>

namespace support {
namespace {

// Null stands for a missing key or value.
char* bytes_of(const std::optional<std::string>& text) {
  return text ? const_cast<char*>(text->data()) : nullptr;
}

std::size_t size_of(const std::optional<std::string>& text) { return text ? text->size() : 0; }

void record_delivery(rd_kafka_t*, const rd_kafka_message_t* message, void* deliveries) {
  static_cast<std::vector<Delivery>*>(deliveries)
      ->push_back({message->err, message->partition, message->offset});
}

Error enqueue(rd_kafka_t* producer, const std::string& topic, const mini_broker::Message& message) {
  Owned<rd_kafka_headers_t, rd_kafka_headers_destroy> headers;
  if (!message.headers.empty()) headers.reset(rd_kafka_headers_new(message.headers.size()));
  for (const auto& [key, value] : message.headers) {
    rd_kafka_header_add(headers.get(), key.data(), static_cast<ssize_t>(key.size()),
                        bytes_of(value), static_cast<ssize_t>(size_of(value)));
  }
  // The RD_KAFKA_V_* macros are not standard C++, so the arguments are spelled out.
  const Error error = rd_kafka_producev(
      producer, RD_KAFKA_VTYPE_TOPIC, topic.c_str(),                                //
      RD_KAFKA_VTYPE_PARTITION, message.partition.value_or(RD_KAFKA_PARTITION_UA),  //
      RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY,                                 //
      RD_KAFKA_VTYPE_KEY, bytes_of(message.key), size_of(message.key),              //
      RD_KAFKA_VTYPE_VALUE, bytes_of(message.value), size_of(message.value),        //
      RD_KAFKA_VTYPE_TIMESTAMP, message.timestamp.value_or(0),                      //
      RD_KAFKA_VTYPE_HEADERS, headers.get(), RD_KAFKA_VTYPE_END);
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) std::ignore = headers.release();
  return error;
}

}  // namespace

Producer::Producer(const Settings& settings)
    : handle_(make_client(RD_KAFKA_PRODUCER, settings, [this](rd_kafka_conf_t* conf) {
        rd_kafka_conf_set_opaque(conf, &deliveries_);
        rd_kafka_conf_set_dr_msg_cb(conf, record_delivery);
      })) {}

void Producer::produce(const std::string& topic, const mini_broker::Message& message) {
  Error error = enqueue(handle(), topic, message);
  // Only serving delivery reports makes room, and an empty queue can make none.
  while (error == RD_KAFKA_RESP_ERR__QUEUE_FULL && rd_kafka_outq_len(handle()) > 0) {
    rd_kafka_poll(handle(), 100);
    error = enqueue(handle(), topic, message);
  }
  must(error, "produce");
}

void Producer::produce(const std::string& topic,
                       const std::vector<mini_broker::Message>& messages) {
  for (const auto& message : messages) produce(topic, message);
}

const std::vector<Delivery>& Producer::flush(std::chrono::milliseconds timeout) {
  must(rd_kafka_flush(handle(), static_cast<int>(timeout.count())), "flush");
  return deliveries_;
}

}  // namespace support
