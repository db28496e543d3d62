#include "billing_service.hpp"

#include <librdkafka/rdkafka.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <utility>

namespace {

using Consumer = std::unique_ptr<rd_kafka_t, decltype(&rd_kafka_destroy)>;

Consumer subscribe_to_orders(const std::map<std::string, std::string>& settings) {
  std::array<char, 512> error{};
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  bool valid = true;
  for (const auto& [name, value] : settings) {
    valid = valid && rd_kafka_conf_set(conf, name.c_str(), value.c_str(), error.data(),
                                       error.size()) == RD_KAFKA_CONF_OK;
  }
  Consumer consumer(
      valid ? rd_kafka_new(RD_KAFKA_CONSUMER, conf, error.data(), error.size()) : nullptr,
      rd_kafka_destroy);
  if (!consumer) {
    rd_kafka_conf_destroy(conf);
    throw std::runtime_error(error.data());
  }
  rd_kafka_poll_set_consumer(consumer.get());
  rd_kafka_topic_partition_list_t* topics = rd_kafka_topic_partition_list_new(1);
  rd_kafka_topic_partition_list_add(topics, "orders", RD_KAFKA_PARTITION_UA);
  rd_kafka_subscribe(consumer.get(), topics);
  rd_kafka_topic_partition_list_destroy(topics);
  return consumer;
}

}  // namespace

BillingService::BillingService(std::map<std::string, std::string> settings, Mode mode)
    : settings_(std::move(settings)), mode_(mode) {
  settings_["group.id"] = "billing";
  settings_["auto.offset.reset"] = "earliest";
  settings_["enable.auto.commit"] = "false";
  settings_["log_level"] = "3";
}

void BillingService::run(const std::stop_token& stop) {
  const Consumer consumer = subscribe_to_orders(settings_);
  while (!stop.stop_requested()) {
    rd_kafka_message_t* message = rd_kafka_consumer_poll(consumer.get(), 5);
    if (message == nullptr) continue;
    if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      handle({static_cast<const char*>(message->payload), message->len}, message->offset);
      // If this fails, the order is charged already, and its record will come again.
      rd_kafka_commit_message(consumer.get(), message, 0);
    }
    rd_kafka_message_destroy(message);
  }
  rd_kafka_consumer_close(consumer.get());
}

void BillingService::handle(const std::string& order_id, std::int64_t offset) {
  const std::lock_guard lock(mutex_);
  offsets_seen_.push_back(offset);
  const bool is_new = charged_orders_.insert(order_id).second;
  if (is_new || mode_ == Mode::naive) ++charges_;
}

int BillingService::charges() const {
  const std::lock_guard lock(mutex_);
  return charges_;
}

std::vector<std::int64_t> BillingService::offsets_seen() const {
  const std::lock_guard lock(mutex_);
  return offsets_seen_;
}
