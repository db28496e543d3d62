#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <mini_broker/values.hpp>

namespace mini_broker {

enum class ClockMode {
  manual,  // The cluster clock moves only by `advance`.
  real,    // It also follows real time.
};

struct ClusterOptions {
  int brokers = 1;
  // Node n listens on port + n - 1. 0 means any free ports.
  int port = 0;
  std::uint64_t seed = 1;
  ClockMode clock = ClockMode::manual;
  // Broker settings by Kafka's names, such as "auto.create.topics.enable".
  Settings config;
  // How long `eventually` waits.
  std::chrono::milliseconds timeout = std::chrono::seconds{30};
  // Lifts the deadlines of waits and lengthens the clients' timers in client_config, so that a
  // debugger trips neither. Unset, it follows MINI_BROKER_DEBUG=1.
  std::optional<bool> debug;
  // Past this, the oldest events are dropped and reports say that they are partial.
  std::size_t max_events = 2'000'000;
  // If set, each event is written to this file as a line of JSON when it happens.
  std::string history_file;
};

struct TopicOptions {
  int partitions = 1;
  // 0 means three, or the number of running nodes if that is less.
  int replicas = 0;
  // Topic settings by Kafka's names, such as "min.insync.replicas".
  Settings config;
};

}  // namespace mini_broker
