#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "mini_broker/core/share/share_partition.hpp"
#include "protocol/messages/share_fetch.hpp"
#include "protocol/messages/share_group_heartbeat.hpp"
#include "tests/script/script.hpp"

namespace mini_broker {

// A member of share group "g" that reads jobs/0, and sends exactly what it is told to.
class Worker {
 public:
  Worker(Script& script, std::string name) : name(std::move(name)), script_(script) {}

  protocol::ShareGroupHeartbeatResponse heartbeat() {
    protocol::ShareGroupHeartbeatRequest request{"g", name + "-id", epoch_};
    if (epoch_ == 0) request.subscribed_topic_names = {"jobs"};
    const auto reply = script_.call(script_.coordinator(name, "g"), request);
    epoch_ = reply.member_epoch;
    return reply;
  }

  Reply<protocol::ShareFetchRequest> send_fetch(int max_records = 500, int max_wait_ms = 0) {
    const From from = leader();
    return script_.send(from,
                        protocol::ShareFetchRequest{.group_id = "g",
                                                    .member_id = name + "-id",
                                                    .share_session_epoch = sessions_[from.node]++,
                                                    .max_wait_ms = max_wait_ms,
                                                    .min_bytes = 1,
                                                    .max_records = max_records,
                                                    .batch_size = 500,
                                                    .share_acquire_mode = 1,
                                                    .topics = {{topic_id(), {{0}}}}});
  }

  static std::vector<RecordRun> runs_in(const protocol::ShareFetchResponse& reply) {
    std::vector<RecordRun> runs;
    for (const auto& topic : reply.responses) {
      for (const auto& [first, last, count] : topic.partitions.at(0).acquired_records)
        runs.push_back({first, last, count});
    }
    return runs;
  }

  // As "0-2 x1, 4-4 x2".
  static std::string text_of(const protocol::ShareFetchResponse& reply) {
    std::string text;
    for (const RecordRun& run : runs_in(reply))
      text +=
          fmt::format("{}{}-{} x{}", text.empty() ? "" : ", ", run.first, run.last, run.deliveries);
    return text;
  }

  std::string fetch(int max_records = 500) { return text_of(send_fetch(max_records).get()); }

  Reply<protocol::ShareAcknowledgeRequest> send_acknowledge(std::int64_t first, std::int64_t last,
                                                            AcknowledgeType type) {
    const From from = leader();
    const protocol::AcknowledgementBatch batch{first, last, {static_cast<std::int8_t>(type)}};
    return script_.send(from, protocol::ShareAcknowledgeRequest{"g",
                                                                name + "-id",
                                                                sessions_[from.node]++,
                                                                type == AcknowledgeType::renew,
                                                                {{topic_id(), {{0, {batch}}}}}});
  }

  ErrorCode acknowledge(std::int64_t first, std::int64_t last,
                        AcknowledgeType type = AcknowledgeType::accept) {
    return send_acknowledge(first, last, type).error();
  }

  void hang_up() {
    if (script_.is_connected(leader())) script_.hang_up(leader());
    sessions_.erase(leader().node);
  }

  const std::string name;

 private:
  [[nodiscard]] From leader() const {
    return {name, script_.broker.topics.require(TopicPartition{"jobs", 0}).leader, "records"};
  }
  [[nodiscard]] protocol::Uuid topic_id() const { return script_.broker.topics.require("jobs").id; }

  Script& script_;
  int epoch_ = 0;
  std::map<int, int> sessions_;
};

// Two members, and six records that neither has fetched.
class ShareTest : public testing::Test {
 public:
  ShareTest() {
    script.create_topic("jobs", 1, 3);
    script.perform(append("jobs", numbered(6)));
    script.perform(configure_group("g", {{"share.auto.offset.reset", "earliest"}}));
    for (Worker* worker : {&a, &b, &a}) worker->heartbeat();
    script.transcript();
  }
  ~ShareTest() override {
    for (const Failure& failure : script.broker.failures()) ADD_FAILURE() << failure.message;
    for (const Failure& failure : script.broker.rules.unfired()) ADD_FAILURE() << failure.message;
  }

 protected:
  Script script{{.brokers = 3}};
  Worker a{script, "a"};
  Worker b{script, "b"};
  const TopicPartition jobs{"jobs", 0};
};

}  // namespace mini_broker
