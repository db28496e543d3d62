#include "mini_broker/runtime/client_config.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/groups/member.hpp"
#include "mini_broker/core/wire/client_libraries.hpp"

// docs/clients.md says which waits these shorten, and tests/clients/ runs each preset.
namespace mini_broker {
namespace {

struct Preset {
  std::string name;
  std::string address_setting;
  std::string id_setting;
  Settings usual;
  // Added in debug mode.
  Settings debug;
  // The library wants its waits as numbers, not as text.
  bool takes_numbers = false;
};

std::string lengthened(const DebugTimer& timer) { return std::to_string(timer.lengthened.count()); }

// Under KIP-848 the broker names two of the timers, and the client rejects them.
Preset for_consumer_protocol(Preset preset) {
  preset.name += "-consumer-protocol";
  preset.usual.erase("heartbeat.interval.ms");
  preset.debug.erase("session.timeout.ms");
  preset.usual["group.protocol"] = "consumer";
  return preset;
}

// Python's producers and admin clients reject a consumer's settings.
Preset for_python_producer(Preset preset) {
  preset.name += "-producer";
  preset.usual.erase("fetch_max_wait_ms");
  preset.usual.erase("heartbeat_interval_ms");
  // kafka-python 3 takes a longer request timeout only with a setting that 2.0.2 rejects.
  preset.debug.clear();
  return preset;
}

Preset librdkafka_preset() {
  return {"librdkafka",
          "bootstrap.servers",
          "client.id",
          {{"enable.sparse.connections", "false"},
           {"socket.nagle.disable", "true"},
           {"linger.ms", "0"},
           {"fetch.wait.max.ms", "10"},
           {"fetch.error.backoff.ms", "1"},
           {"retry.backoff.ms", "2"},
           {"reconnect.backoff.ms", "1"},
           {"reconnect.backoff.max.ms", "20"},
           {"heartbeat.interval.ms", "1"},
           // Its main thread sends a heartbeat only when something else wakes it, which this does.
           // Each time costs a request and up to a millisecond of spinning, so it cannot be often.
           {"topic.metadata.refresh.interval.ms", "50"},
           {"topic.metadata.refresh.fast.interval.ms", "2"},
           // The default, which would otherwise shrink with the refresh interval.
           {"metadata.max.age.ms", "900000"}},
          {{"session.timeout.ms", lengthened(debug_session_timeout)},
           {"max.poll.interval.ms", lengthened(debug_poll_interval)},
           {"socket.timeout.ms", "300000"}}};
}

Preset java_preset() {
  return {"java",
          "bootstrap.servers",
          "client.id",
          {{"linger.ms", "0"},
           {"fetch.max.wait.ms", "10"},
           {"heartbeat.interval.ms", "10"},
           {"retry.backoff.ms", "5"},
           {"retry.backoff.max.ms", "50"},
           {"reconnect.backoff.ms", "5"},
           {"reconnect.backoff.max.ms", "50"}},
          {{"session.timeout.ms", lengthened(debug_session_timeout)},
           {"max.poll.interval.ms", lengthened(debug_poll_interval)},
           {"request.timeout.ms", "1800000"},
           // These two may not be shorter than a request's timeout.
           {"default.api.timeout.ms", "3600000"},
           {"delivery.timeout.ms", "3600000"}}};
}

Preset python_preset(const std::string& name) {
  return {name,
          "bootstrap_servers",
          "client_id",
          {{"fetch_max_wait_ms", "10"}, {"heartbeat_interval_ms", "10"}, {"retry_backoff_ms", "5"}},
          {{"session_timeout_ms", lengthened(debug_session_timeout)},
           {"max_poll_interval_ms", lengthened(debug_poll_interval)},
           // kafka-python wants each of these to be longer than the one before.
           {"request_timeout_ms", "1800000"},
           {"connections_max_idle_ms", "3600000"}},
          true};
}

Preset aiokafka_preset() {
  Preset preset = python_preset("aiokafka");
  // An offset reset that reaches a former leader waits for this refresh.
  preset.usual["metadata_max_age_ms"] = "100";
  return preset;
}

Preset kafka_python_preset() {
  Preset preset = python_preset("kafka-python");
  preset.usual.insert({{"reconnect_backoff_ms", "5"}, {"reconnect_backoff_max_ms", "50"}});
  return preset;
}

Preset franz_go_preset() {
  return {"franz-go",
          "SeedBrokers",
          "ClientID",
          {{"ProducerLinger", "0ms"},
           {"FetchMaxWait", "10ms"},
           {"HeartbeatInterval", "10ms"},
           {"MetadataMinAge", "10ms"},
           {"RetryBackoffFn", "10ms"}},
          {{"RequestTimeoutOverhead", "15m"}}};
}

Preset sarama_preset() {
  return {"sarama",
          "addrs",
          "ClientID",
          {{"Consumer.MaxWaitTime", "10ms"},
           {"Consumer.Group.Heartbeat.Interval", "10ms"},
           {"Consumer.Retry.Backoff", "10ms"},
           {"Consumer.Group.Rebalance.Retry.Backoff", "10ms"}},
          {{"Net.ReadTimeout", "30m"}}};
}

Preset kafka_go_preset() {
  return {"kafka-go",
          "Brokers",
          "ClientID",
          // It is also the deadline of the reply, which a quarter of it must leave time for.
          {{"MaxWait", "250ms"},
           {"HeartbeatInterval", "10ms"},
           {"JoinGroupBackoff", "10ms"},
           {"ReadBackoffMin", "5ms"},
           {"ReadBackoffMax", "50ms"},
           {"BatchTimeout", "1ms"},
           // It is also the deadline of a Metadata request.
           {"MetadataTTL", "2s"}},
          {}};
}

Preset kafkajs_preset() {
  return {
      "kafkajs",
      "brokers",
      "clientId",
      {{"maxWaitTimeInMs", "10"}, {"heartbeatInterval", "10"}, {"retry.initialRetryTime", "50"}},
      {{"requestTimeout", "1800000"}},
      true};
}

const Preset& preset_named(const std::string& library) {
  static const std::vector<Preset> presets{
      librdkafka_preset(),   for_consumer_protocol(librdkafka_preset()),
      java_preset(),         for_consumer_protocol(java_preset()),
      kafka_python_preset(), for_python_producer(kafka_python_preset()),
      aiokafka_preset(),     for_python_producer(aiokafka_preset()),
      franz_go_preset(),     sarama_preset(),
      kafka_go_preset(),     kafkajs_preset()};
  const bool is_wrapper = library_named(library) == ClientLibrary::librdkafka;
  const auto found = std::ranges::find(presets, is_wrapper ? "librdkafka" : library, &Preset::name);
  if (found != presets.end()) return *found;
  std::vector<std::string_view> names(presets.size());
  std::ranges::transform(presets, names.begin(), &Preset::name);
  refuse("unknown client \"{}\"; the choices are {}", library, list_of(names));
}

}  // namespace

Settings client_settings(const std::string& library, const std::string& bootstrap,
                         const std::string& id, bool debug) {
  if (id.empty()) refuse("the client's id is empty");
  const Preset& preset = preset_named(library);
  Settings settings = preset.usual;
  settings[preset.address_setting] = bootstrap;
  settings[preset.id_setting] = id;
  if (debug) settings.insert(preset.debug.begin(), preset.debug.end());
  return settings;
}

bool is_number_setting(const std::string& library, const std::string& name) {
  const Preset& preset = preset_named(library);
  return preset.takes_numbers && name != preset.address_setting && name != preset.id_setting;
}

}  // namespace mini_broker
