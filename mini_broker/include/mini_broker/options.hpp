#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <mini_broker/values.hpp>

namespace mini_broker {

class Storage;

enum class ClockMode {
  manual,  // The cluster clock moves only by `advance`.
  real,    // It also follows real time.
  // It follows a clock that is shared with what the test spawns, and jumps while all of that waits.
  virtual_time,
};

enum class Tls {
  off,
  on,
  mutual,  // Clients must also show a certificate from the cluster's CA.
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
  // Passwords by user name. If there are any, clients must log in with SASL PLAIN or SCRAM.
  Settings users;
  Tls tls = Tls::off;
  // Where the PEM files for TLS go. If empty, in a temporary folder that goes with the cluster.
  std::string tls_dir;
  // The IP address that the nodes listen on. "0.0.0.0" opens them to other machines and containers.
  std::string listen_address = "127.0.0.1";
  // The name or address that clients are told to use. Empty means listen_address, or loopback if
  // that stands for every address.
  std::string advertised_host;
  // For mapped ports: node n is advertised on advertised_port + n - 1. 0 means the real ports.
  int advertised_port = 0;
  // Records that would take the batches of all topics past this are refused with POLICY_VIOLATION.
  std::optional<std::size_t> max_stored_bytes;
  // How the program attaches its data folder. Without it, everything stays in memory.
  std::shared_ptr<Storage> storage;
  // If false, every heartbeat is answered at once, so members hear of changes as late as in Kafka.
  bool parks_heartbeats = true;
  // Serves only the APIs and versions of this Kafka release, such as "3.6". Empty for the newest.
  std::string kafka_version;
};

struct Pem {
  std::string text;
  std::string file;
};

// What clients need for TLS. Each cluster generates its own.
struct Certificates {
  Pem ca;
  // Only with Tls::mutual.
  Pem client_certificate;
  Pem client_key;
};

struct TopicOptions {
  int partitions = 1;
  // 0 means three, or the number of running nodes if that is less.
  int replicas = 0;
  // Topic settings by Kafka's names, such as "min.insync.replicas".
  Settings config;
};

}  // namespace mini_broker
