#include "mini_broker/api/client_config.hpp"

#include "mini_broker/core/base/errors.hpp"
#include "mini_broker/core/groups/member.hpp"

namespace mini_broker {
namespace {

Settings librdkafka_settings(const std::string& bootstrap, const std::string& id, bool debug) {
  Settings settings{
      {"bootstrap.servers", bootstrap},
      {"client.id", id},
      {"enable.sparse.connections", "false"},
      {"socket.nagle.disable", "true"},
      {"linger.ms", "0"},
      {"fetch.wait.max.ms", "10"},
      {"fetch.error.backoff.ms", "1"},
      {"retry.backoff.ms", "2"},
      {"reconnect.backoff.ms", "1"},
      {"reconnect.backoff.max.ms", "20"},
      {"heartbeat.interval.ms", "1"},
      // Its main thread sends a heartbeat only when something else wakes it, which this does.
      {"topic.metadata.refresh.interval.ms", "10"},
      {"topic.metadata.refresh.fast.interval.ms", "2"},
      // The default, which would otherwise shrink with the refresh interval.
      {"metadata.max.age.ms", "900000"},
  };
  if (debug) {
    settings["session.timeout.ms"] = std::to_string(debug_session_timeout.lengthened.count());
    settings["max.poll.interval.ms"] = std::to_string(debug_poll_interval.lengthened.count());
    settings["socket.timeout.ms"] = "300000";
  }
  return settings;
}

// Under KIP-848 the broker names these two timers, and librdkafka rejects them.
Settings librdkafka_consumer_protocol_settings(const std::string& bootstrap, const std::string& id,
                                               bool debug) {
  Settings settings = librdkafka_settings(bootstrap, id, debug);
  settings.erase("heartbeat.interval.ms");
  settings.erase("session.timeout.ms");
  settings["group.protocol"] = "consumer";
  return settings;
}

}  // namespace

Settings client_settings(const std::string& library, const std::string& bootstrap,
                         const std::string& id, bool debug) {
  if (id.empty()) refuse("the client's id is empty");
  if (library == "librdkafka") return librdkafka_settings(bootstrap, id, debug);
  if (library == "librdkafka-consumer-protocol") {
    return librdkafka_consumer_protocol_settings(bootstrap, id, debug);
  }
  refuse("unknown client \"{}\"; the choices are librdkafka, librdkafka-consumer-protocol",
         library);
}

}  // namespace mini_broker
