#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include <mini_broker/event.hpp>

namespace mini_broker {

// A record whose key or value is framed for the cluster's schema registry.
struct DecodedRecord {
  TopicPartition partition;
  std::int64_t offset = 0;
  // Events up to this sequence number mean a record that had the offset before.
  std::int64_t after = 0;
  // As JSON, or else why not. Cut short, safe to show, and empty for a part that is not framed.
  std::string key;
  std::string value;
};

// What had happened in a cluster when the history was taken.
struct History {
  std::vector<Event> events;
  // How many older events were dropped at ClusterOptions::max_events.
  std::int64_t dropped = 0;
  // The time since the cluster started.
  std::chrono::microseconds taken_at{};
  // When the cluster started, in time since 1970.
  std::chrono::microseconds started_at{};
  // Only from Cluster::decoded_history. In order of partition and offset.
  std::vector<DecodedRecord> records;
  // The cluster ran in debug mode, so a long real time may be a pause in a debugger.
  bool debug = false;
  // Its times are those of the virtual clock.
  bool is_virtual = false;
};

// One line in the words of the domain, with control characters escaped.
std::string describe(const Event& event);

// The history in at most about `max_lines` lines, and as many again for its decoded records. Each
// is indented and ends in a newline.
std::string timeline(const History& history, std::size_t max_lines = 40);

std::ostream& operator<<(std::ostream& out, const History& history);

}  // namespace mini_broker
