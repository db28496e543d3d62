#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <mini_broker/gtest.hpp>

#include "examples/common/handler.hpp"

// What the examples share: the topic "events", and members of the group "app" that read it.
class GroupTest : public mini_broker::KafkaTest {
 protected:
  using KafkaTest::KafkaTest;
  using Offsets = std::vector<std::int64_t>;

  // With a committed offset, librdkafka starts at once. Without one it waits 100 ms.
  void create_events(int partitions, int records_each, int replicas = 0) {
    kafka.create_topic("events", {.partitions = partitions, .replicas = replicas});
    for (int partition = 0; partition < partitions; ++partition) {
      kafka.perform(mini_broker::commit("app", {"events", partition}, mini_broker::Offset{0}));
    }
    if (records_each > 0) append_to_each(records_each);
  }

  void append_to_each(int records) {
    const auto partitions = static_cast<int>(kafka.snapshot().topics.at("events").size());
    for (int partition = 0; partition < partitions; ++partition) {
      kafka.topic("events").append(partition, mini_broker::numbered(records));
    }
  }

  mini_broker::Settings settings_of(const std::string& client,
                                    const mini_broker::Settings& more = {}) {
    auto settings = support::with(kafka.client_config(client), more);
    settings["group.id"] = "app";
    return settings;
  }

  // Gives the checker its evidence, and rules their `processing` and `processed` points.
  Handler handler_of(std::string client) {
    return [this, client = std::move(client)](const support::Received& record) {
      const auto working = kafka.processing("app", record.partition, record.record(), client);
    };
  }

  // Also waits until the members are at work, since librdkafka 2.0.2 can hang if it closes just as
  // an assignment arrives.
  void wait_for_members(int count,
                        mini_broker::SourceLine where = mini_broker::SourceLine::here()) {
    kafka.eventually(mini_broker::has_members("app", count), {}, where);
    kafka.eventually(mini_broker::fetching("app"), {}, where);
  }

  // The records that one client, or any, has processed, in that order.
  Offsets processed_offsets(const mini_broker::TopicPartition& partition,
                            const std::string& client = {}) {
    Offsets offsets;
    for (const auto& event : kafka.history().events) {
      if (event.kind == mini_broker::EventKind::processed && event.topic == partition.topic &&
          event.partition == partition.partition && (client.empty() || event.client == client)) {
        offsets.push_back(event.first);
      }
    }
    return offsets;
  }

  // Runs of offsets, ends included: runs({{0, 2}, {1, 3}}) is 0 1 2 1 2 3.
  static Offsets runs(const std::vector<std::pair<int, int>>& ends) {
    Offsets offsets;
    for (const auto& [first, last] : ends) {
      for (int offset = first; offset <= last; ++offset) offsets.push_back(offset);
    }
    return offsets;
  }

  const mini_broker::TopicPartition events0{"events", 0};
};
