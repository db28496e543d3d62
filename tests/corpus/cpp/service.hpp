// What the C++ services share: their argument, their stop, and librdkafka's set-up.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <initializer_list>
#include <iostream>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include <librdkafka/rdkafkacpp.h>

namespace service {

using Clock = std::chrono::steady_clock;
using Settings = std::initializer_list<std::pair<std::string, std::string>>;

inline std::string bug;
inline std::atomic<bool> stopping = false;

[[noreturn]] inline void fail(const std::string& why) {
  std::cerr << why << '\n';
  std::_Exit(1);
}

inline std::string variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) fail(std::string(name) + " is not set");
  return value;
}

// After SIGTERM the service has five seconds, since librdkafka 2.0.2 can hang in close.
inline void start(int argc, char** argv, std::initializer_list<std::string> bugs) {
  bug = argc > 1 ? argv[1] : "none";
  if (bug != "none" && std::ranges::find(bugs, bug) == bugs.end()) fail("no such bug: " + bug);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    int signal = 0;
    sigwait(&signals, &signal);
    stopping = true;
    std::this_thread::sleep_for(std::chrono::seconds(5));
    std::_Exit(0);
  }).detach();
}

template <typename Value>
void set(RdKafka::Conf& config, const std::string& name, const Value& value) {
  std::string error;
  if (config.set(name, value, error) != RdKafka::Conf::CONF_OK) fail(error);
}

inline std::unique_ptr<RdKafka::Conf> config_with(Settings settings) {
  std::unique_ptr<RdKafka::Conf> config(RdKafka::Conf::create(RdKafka::Conf::CONF_GLOBAL));
  set(*config, "bootstrap.servers", variable("KAFKA_BOOTSTRAP_SERVERS"));
  for (const auto& [name, value] : settings) set(*config, name, value);
  return config;
}

template <typename Client>
std::unique_ptr<Client> create(const RdKafka::Conf& config) {
  std::string error;
  std::unique_ptr<Client> client(Client::create(&config, error));
  if (!client) fail(error);
  return client;
}

// Null if the cluster does not answer.
inline std::unique_ptr<RdKafka::Metadata> metadata_of(RdKafka::Handle& client) {
  RdKafka::Metadata* metadata = nullptr;
  client.metadata(true, nullptr, &metadata, 2000);
  return std::unique_ptr<RdKafka::Metadata>(metadata);
}

// Null if there is none yet.
inline std::unique_ptr<RdKafka::Message> next_order(RdKafka::KafkaConsumer& consumer) {
  std::unique_ptr<RdKafka::Message> message(consumer.consume(100));
  if (message->err() == RdKafka::ERR_NO_ERROR) return message;
  if (message->err() != RdKafka::ERR__TIMED_OUT) {
    // After a failed offset lookup, librdkafka reads nothing until it joins again.
    std::cerr << message->errstr() << '\n';
    consumer.unsubscribe();
    consumer.subscribe({"orders"});
  }
  return nullptr;
}

inline std::string value_of(const RdKafka::Message& message) {
  return {static_cast<const char*>(message.payload()), message.len()};
}

// Commits all that was consumed, and says whether that is settled.
inline bool commit(RdKafka::KafkaConsumer& consumer) {
  const RdKafka::ErrorCode error = consumer.commitSync();
  return error == RdKafka::ERR_NO_ERROR || error == RdKafka::ERR__NO_OFFSET;
}

}  // namespace service
