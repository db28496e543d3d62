#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/history.hpp>

namespace mini_broker {

// See docs/checker.md for what each one looks for.
enum class Check : std::uint8_t {
  skipped_records,
  rewind,
  commit_past_delivery,
  commit_by_non_owner,
  offset_reset,
  lost_write,
  duplicate_append,
  stuck_group,
  // These need the application's word: Cluster::processing or Cluster::processed.
  duplicate_processing,
  lost_processing,
  out_of_order_processing,
  concurrent_processing,
};

// A check that had nothing to look at, or only part of the history, is unknown and never passed.
enum class Verdict : std::uint8_t { passed, failed, unknown };

std::string_view name_of(Check check);
std::string_view name_of(Verdict verdict);

struct Finding {
  Check check{};
  std::string message;
  std::string group;         // Empty for a finding about a log.
  TopicPartition partition;  // Its topic is empty for a finding about a whole group.
  std::int64_t first = -1;   // The records concerned.
  std::int64_t last = -1;
  std::vector<Event> events;  // The few that caused it, in order.
};

struct Report {
  // The first hundred of each check.
  std::vector<Finding> findings;
  std::map<Check, Verdict> verdicts;
  // The history had lost its oldest events.
  bool partial = false;
};

// With a group, judges only that group and the logs.
Report check(const History& history, const std::string& group = {});

// Every record of the topics that the group reads which it has not processed, whether or not it has
// committed past it. Records before an offset that the test seeded do not count.
std::vector<Finding> unprocessed(const History& history, const std::string& group);

std::ostream& operator<<(std::ostream& out, Check check);
std::ostream& operator<<(std::ostream& out, Verdict verdict);
std::ostream& operator<<(std::ostream& out, const Finding& finding);
std::ostream& operator<<(std::ostream& out, const Report& report);

}  // namespace mini_broker
