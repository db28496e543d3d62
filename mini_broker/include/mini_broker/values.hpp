#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace mini_broker {

struct TopicPartition {
  std::string topic;
  int partition = 0;

  friend auto operator<=>(const TopicPartition&, const TopicPartition&) = default;
};

// "orders/0"
std::string to_string(const TopicPartition& partition);

// The record at an offset. A commit covers it when the committed offset is above `offset`.
struct Record {
  std::int64_t offset = 0;

  friend auto operator<=>(const Record&, const Record&) = default;
};

// A position in a partition: the offset of the next record to read, as Kafka commits it.
struct Offset {
  std::int64_t value = 0;

  friend auto operator<=>(const Offset&, const Offset&) = default;
};

struct Header {
  std::string key;
  std::optional<std::string> value;

  friend bool operator==(const Header&, const Header&) = default;
};

// What a record holds. A missing value is a tombstone.
struct Message {
  std::optional<std::string> key;
  std::optional<std::string> value;
  std::vector<Header> headers;
  // Without one, a keyed message goes where the Java producer would put it, and others go to 0.
  std::optional<int> partition;
  // Milliseconds since 1970. Without one, the time on the cluster clock.
  std::optional<std::int64_t> timestamp;
  // Set on messages that are read back.
  std::int64_t offset = -1;

  friend bool operator==(const Message&, const Message&) = default;
};

// Messages whose values are "0", "1", ...
std::vector<Message> numbered(std::int64_t count);

using Settings = std::map<std::string, std::string>;

// Partition numbers by topic.
using Partitions = std::map<std::string, std::vector<int>>;

// Partitions by member name.
using Assignment = std::map<std::string, Partitions>;

// As a default argument, this is the caller's place.
struct SourceLine {
  const char* file = "";
  int line = 0;

  static SourceLine here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

// Something that should fail the test, and the line to blame. `where.line` is 0 if there is none.
struct Failure {
  std::string message;
  SourceLine where;
};

// A rule, action or argument was refused. Nothing has changed.
class UsageError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

// A wait timed out or a required condition does not hold.
class CheckFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace mini_broker
