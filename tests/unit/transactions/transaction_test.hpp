#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/script/scripted_producer.hpp"

namespace mini_broker {

// Three nodes, a topic of two partitions, and a producer with its first epoch.
class TransactionTest : public testing::TestWithParam<TransactionProtocol> {
 public:
  TransactionTest() {
    script.create_topic("out", 2, 3);
    EXPECT_EQ(producer.init(), ErrorCode::none);
  }
  ~TransactionTest() override {
    for (const Failure& failure : script.broker.failures()) ADD_FAILURE() << failure.message;
    for (const Failure& failure : script.broker.rules.unfired()) ADD_FAILURE() << failure.message;
  }

 protected:
  static bool second() { return GetParam() == TransactionProtocol::second; }

  Script script{{.brokers = 3}};
  ScriptedProducer producer{script, "t", GetParam()};
  const TopicPartition out0{"out", 0};
  const TopicPartition out1{"out", 1};
};

inline std::string protocol_name(const testing::TestParamInfo<TransactionProtocol>& info) {
  return info.param == TransactionProtocol::first ? "First" : "Second";
}

inline auto both_protocols() {
  return testing::Values(TransactionProtocol::first, TransactionProtocol::second);
}

}  // namespace mini_broker
