#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include <mini_broker/protocol_test.hpp>

#include "tests/support/consumer.hpp"

namespace mini_broker {

inline const TopicPartition first_partition{"orders", 0};

inline Partitions of_orders(std::vector<int> numbers) { return {{"orders", std::move(numbers)}}; }

// Real librdkafka under each way of rebalancing that it supports. tests/clients/current_librdkafka
// runs these tests on a version that has KIP-848.
class Librdkafka : public KafkaProtocolTest {
 public:
  // A member of group "g" that processes each record and then commits it.
  Spawned start(const std::string& name, const Settings& more = {},
                const std::string& topic = "orders") {
    return start_with(support::with(consumer_config(name), more), topic);
  }

  Spawned start_with(const Settings& own, const std::string& topic = "orders") {
    const Settings settings = support::with(
        {{"group.id", "g"}, {"auto.offset.reset", "earliest"}, {"enable.auto.commit", "false"}},
        own);
    return spawn([this, settings, topic](const std::stop_token& stop) {
      support::Consumer consumer(settings, {.revoked = [&](const auto& partitions) {
                                   revoked += std::ssize(partitions);
                                 }});
      consumer.subscribe({topic});
      while (const auto record = consumer.poll(stop)) {
        {
          const std::scoped_lock lock(mutex_);
          offsets_.push_back(record->offset);
        }
        {
          const Processing working = kafka.processing(
              "g", record->partition, work_for(record->record()), settings.at("client.id"));
        }
        consumer.commit(commit_for(*record));
      }
    });
  }

  std::vector<std::int64_t> offsets() {
    const std::scoped_lock lock(mutex_);
    return offsets_;
  }

  std::atomic<std::int64_t> revoked = 0;
  // A test replaces one of these to make the members faulty.
  std::function<Record(Record)> work_for = std::identity{};
  std::function<support::Positions(const support::Received&)> commit_for = &support::Received::done;

 private:
  std::mutex mutex_;
  std::vector<std::int64_t> offsets_;
};

}  // namespace mini_broker
