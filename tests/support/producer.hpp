#pragma once

#include <librdkafka/rdkafka.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include <mini_broker/values.hpp>

#include "tests/support/handle.hpp"

namespace support {

struct Delivery {
  Error error = RD_KAFKA_RESP_ERR_NO_ERROR;
  int partition = -1;
  std::int64_t offset = -1;
};

// A librdkafka producer, for one thread.
class Producer {
 public:
  explicit Producer(const Settings& settings);
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;

  // Queues the message, waiting for room. Throws if the client refuses it.
  void produce(const std::string& topic, const mini_broker::Message& message);
  void produce(const std::string& topic, const std::vector<mini_broker::Message>& messages);
  // Waits for the result of every queued message, throws at the timeout, and returns `deliveries`.
  const std::vector<Delivery>& flush(std::chrono::milliseconds timeout = std::chrono::seconds{30});
  // All results so far, in the order that they came.
  [[nodiscard]] const std::vector<Delivery>& deliveries() const { return deliveries_; }

  [[nodiscard]] rd_kafka_t* handle() const { return handle_.get(); }

 private:
  std::vector<Delivery> deliveries_;
  Handle handle_;
};

}  // namespace support
