#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/script/script.hpp"

namespace mini_broker {

// Three nodes, and a topic of two partitions. Node 1 leads the first.
class AdminTest : public testing::Test {
 public:
  AdminTest() { script.create_topic("orders", 2, 3); }
  ~AdminTest() override {
    for (const Failure& failure : script.broker.failures()) ADD_FAILURE() << failure.message;
  }

  template <class Request>
  ErrorCode error_of(const Request& request, int node = 1) {
    return script.send({"admin", node}, request).error();
  }

  Script script{{.brokers = 3}};
  const From admin{"admin"};
  const TopicPartition orders0{"orders", 0};
};

}  // namespace mini_broker
