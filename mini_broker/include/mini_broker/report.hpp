#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <optional>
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
  // Some deliveries could not be tied to a group, so it may have skipped records unseen.
  bool ambiguous = false;
};

// Why a report without findings still does not pass, or nothing if it does.
std::optional<std::string> why_unknown(const Report& report);
// Why this check is unknown, or nothing if it is not.
std::optional<std::string> why_unknown(const Report& report, Check check);

// With a group, judges only that group and the logs. Nothing passes if the group gave no evidence.
Report check(const History& history, const std::string& group = {});

// These two throw CheckFailed if the history cannot tell, as when it is partial or lacks the group.

// Every record of these topics, or else of those that the group has read or subscribed to, which it
// has not processed, whether or not it has committed past it. Records before an offset that the
// test seeded do not count, nor do those that were trimmed before the group came to their topic.
std::vector<Finding> unprocessed(const History& history, const std::string& group,
                                 const std::vector<std::string>& topics = {});
// How often the group was sent the record, since its topic was last created.
int deliveries(const History& history, const std::string& group, const TopicPartition& partition,
               Record record);

std::ostream& operator<<(std::ostream& out, Check check);
std::ostream& operator<<(std::ostream& out, Verdict verdict);
std::ostream& operator<<(std::ostream& out, const Finding& finding);
std::ostream& operator<<(std::ostream& out, const Report& report);

}  // namespace mini_broker
