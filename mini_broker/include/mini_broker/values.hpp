#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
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
  // For a file name that is no literal. A copy of it is kept until the program ends.
  static SourceLine copied(const std::string& file, int line);
};

enum class FailureKind : std::uint8_t {
  reported,        // By the test: an assertion, an exception or `report_failure`.
  timeout,         // A wait ran out of time. The subject is what it waited for.
  interrupted,     // Another failure ended a wait. The subject is what it waited for.
  unmet,           // A required condition, the subject, does not hold.
  hang,            // An explored run got no further.
  refused_commit,  // It got no further after a commit was refused. The subject is the error.
  guard,
  rule_impossible,  // An action could not be done when its rule fired.
  rule_unfired,
  contract,
  exit_status,  // A program ended with an error, or too early. The subject names it and its end.
  idle,         // A command never connected, or moved no record.
  check,        // The subject is the check that has a finding or lacks evidence.
  verify,       // The subject is what the command of --verify said last.
  abandoned,    // The explorer gave up the run.
  internal,     // A fault of mini-broker or of the machine.
};

std::string_view name_of(FailureKind kind);

// Something that should fail the test, and the line to blame. `where.line` is 0 if there is none.
// The message is for people. Programs go by the other fields.
struct Failure {
  std::string message;
  SourceLine where{};
  FailureKind kind = FailureKind::reported;
  // Tells failures of one kind apart.
  std::string subject{};
  // The rule that it concerns, or 0.
  int rule = 0;
};

// A rule, action or argument was refused. Nothing has changed.
class UsageError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

// A wait timed out or a required condition does not hold.
class CheckFailed : public std::runtime_error {
 public:
  explicit CheckFailed(const std::string& message) : CheckFailed(Failure{message}) {}
  explicit CheckFailed(const Failure& failure)
      : std::runtime_error(failure.message), failure_(failure) {}

  [[nodiscard]] const Failure& failure() const { return failure_; }

 private:
  Failure failure_;
};

}  // namespace mini_broker
