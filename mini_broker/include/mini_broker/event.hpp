#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <mini_broker/values.hpp>

namespace mini_broker {

// Each comment lists the fields of Event that the kind sets, beside `detail`.
enum class EventKind : std::uint8_t {
  topic_created,  // topic
  topic_deleted,  // topic
  // client (empty if the test appended), topic, partition, first..last.
  appended,
  // The producer was never told that the append at `cause` succeeded. As appended, and error.
  append_unacknowledged,
  // A retry stored again some records of the unacknowledged append at `cause`. As appended.
  append_repeated,
  // client, node, topic, partition, first..last. group and member if the fetcher is known.
  // `ambiguous` if it may belong to several groups.
  delivered,
  // group, topic, partition, offset, generation, owner. No client or member if the test committed.
  // If a transaction committed it, detail is the transactional id.
  committed,
  commit_refused,  // As committed, and error.
  // group, topic, partition, last (the offset it had), offset (what is left, or -1).
  commit_lost,
  offset_expired,  // group, topic, partition, last (the offset it had). Also for a deleted one.
  // The consumer applied auto.offset.reset. group, member, client, topic, partition, offset (the
  // new position), detail ("earliest" or "latest"). With error OFFSET_OUT_OF_RANGE, `first` is the
  // position that it left; otherwise it had no committed offset and `first` is the log start.
  offset_reset,
  // The application's word. group, client (may be empty), topic, partition, first == last, owner.
  processing,
  processed,
  processing_abandoned,
  member_joined,      // group, member, client
  member_left,        // group, member, client
  rebalance_started,  // group, generation (the one that ends)
  rebalance_phase,    // group, generation; detail is the state that it enters, by Kafka's name
  group_stable,       // group, generation, assignment
  group_empty,        // group, generation
  coordinator_moved,  // group, node
  leader_changed,     // topic, partition, node and former_node (or -1), generation (the epoch)
  replicas_changed,   // topic, partition
  reassignment,       // topic, partition
  truncated,          // topic, partition, first..last (the records that are gone)
  trimmed,            // topic, partition, first..last (the records that are gone)
  compacted,          // topic, partition, first..last (a run of records that are gone)
  partitions_added,   // topic
  node_stopped,       // node
  node_started,       // node
  transaction_began,  // client; detail is the transactional id
  transaction_committed,
  transaction_aborted,
  rule_fired,
  // An action, by the test or by a rule. `detail` is its description.
  action,
  // A request got an error. client, node, error, detail (the API), repeats.
  request_failed,
  // A connection was closed for what it sent. client if known, node.
  bad_request,
  // A span that ends now, from note_span. detail (its name), error (why it failed), note.
  noted,
};

std::string_view name_of(EventKind kind);

struct Note {
  std::chrono::microseconds duration{};
  Settings attributes;
};

struct Event {
  std::int64_t sequence = 0;         // From 1.
  std::chrono::microseconds time{};  // Real time since the cluster started.
  EventKind kind{};
  bool ambiguous = false;
  int partition = -1;
  int node = -1;
  int former_node = -1;
  int generation = -1;
  int repeats = 0;  // How many more times the same thing happened straight after.
  std::string group;
  // The client's name, with "#n" added while several members of the group share it.
  std::string member;
  // The name of the client's own address, else its client.id.
  std::string client;
  std::string topic;
  std::int64_t first = -1;
  std::int64_t last = -1;
  std::int64_t offset = -1;
  std::int64_t cause = 0;  // The sequence of an earlier event.
  // Set only if the partition then belonged to another member than the one acting.
  std::string owner;
  std::string error;
  std::string detail;
  std::shared_ptr<const Assignment> assignment;
  std::shared_ptr<const Note> note;

  bool operator==(const Event&) const = default;
};

}  // namespace mini_broker
