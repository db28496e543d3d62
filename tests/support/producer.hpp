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
  // Waits for every queued message, or throws at the timeout. Returns all results so far, in order.
  const std::vector<Delivery>& flush(std::chrono::milliseconds timeout = std::chrono::seconds{30});

  [[nodiscard]] rd_kafka_t* handle() const { return handle_.get(); }

 private:
  std::vector<Delivery> deliveries_;
  Handle handle_;
};

}  // namespace support
