#pragma once

#include <algorithm>
#include <functional>

#include <mini_broker/gtest_explore.hpp>

#include "tests/support/consumer.hpp"

namespace mini_broker {

inline Settings reader_settings(Cluster& kafka, int records) {
  kafka.create_topic("t").append(numbered(records));
  kafka.perform(commit("g", {"t", 0}, Offset{0}));
  return support::with(kafka.client_config("c"),
                       {{"group.id", "g"}, {"enable.auto.commit", "false"}});
}

// Reads the topic "t" to its end. `committed` hears of each commit, on the spawned thread.
inline void read_all(
    TestCluster& kafka, int records,
    const std::function<void(std::int64_t, support::Error)>& committed = [](auto, auto) {}) {
  const Settings settings = reader_settings(kafka, records);
  auto running = kafka.spawn([&](const std::stop_token& stop) {
    support::Consumer consumer(settings);
    consumer.subscribe({"t"});
    while (const auto record = consumer.poll(stop))
      committed(record->offset, consumer.commit(*record));
  });
  kafka.eventually(drained("g"));
}

inline auto count_events(Cluster& kafka, EventKind kind) {
  return std::ranges::count(kafka.history().events, kind, &Event::kind);
}

}  // namespace mini_broker
