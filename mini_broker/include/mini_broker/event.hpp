#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/stage.hpp>
#include <mini_broker/term.hpp>
#include <mini_broker/values.hpp>

namespace mini_broker {

// Each comment lists the fields of Event that the kind sets, beside `detail`. An event that a
// request caused also has its node, connection and api.
enum class EventKind : std::uint8_t {
  topic_created,  // topic, topic_id
  topic_deleted,  // topic, topic_id
  // client (empty if the test appended), topic, topic_id, partition, first..last. producer_id and
  // transactional_id if it has them.
  appended,
  // The producer was never told that the append at `cause` succeeded. As appended, and error.
  append_unacknowledged,
  // A retry stored again some records of the unacknowledged append at `cause`. As appended.
  append_repeated,
  // client, node, topic, partition, first..last. group and member if the fetcher is known.
  // `ambiguous` if it shares its client.id and cannot be tied to one group.
  // To a share group, also delivery_count.
  delivered,
  // group, topic, partition, offset, generation, owner. No client or member if the test committed.
  // If a transaction committed it, producer_id, and transactional_id, which detail repeats.
  committed,
  commit_refused,  // As committed, and error.
  // group, topic, partition, last (the offset it had), offset (what is left, or -1).
  commit_lost,
  offset_expired,  // group, topic, partition, last (the offset it had), reason
  // The consumer applied auto.offset.reset. group, member, client, topic, partition, offset (the
  // new position), reason and detail (earliest or latest). With error OFFSET_OUT_OF_RANGE, `first`
  // is the position that it left; otherwise it had no committed offset and `first` is the log
  // start.
  offset_reset,
  // Of a share group: group, member, client, topic, partition, first..last.
  acknowledged,  // reason (accepted or rejected)
  lock_renewed,
  released,                // The records can be acquired again. reason, delivery_count
  delivery_limit_reached,  // As released, but they are never delivered again.
  // The application's word. group, client (may be empty), topic, partition, first == last, owner.
  // `ambiguous` if several consumers have that client name.
  processing,
  processed,
  processing_abandoned,
  member_joined,      // group, member, client, extra->member_id
  member_left,        // As member_joined, and reason.
  rebalance_started,  // group, generation (the one that ends), extra->topics
  rebalance_phase,    // group, generation; detail is the state that it enters, by Kafka's name
  group_stable,       // group, generation, assignment, extra->topics
  group_empty,        // group, generation
  coordinator_moved,  // group, node
  leader_changed,     // topic, partition, node and former_node (or -1), generation (the epoch)
  replicas_changed,   // topic, partition, extra->replicas and in_sync
  reassignment,       // topic, partition; stage and extra->replicas, unless it is cancelled
  truncated,          // topic, partition, first..last (the records that are gone)
  trimmed,            // As truncated, and reason.
  compacted,          // topic, partition, first..last (a run of records that are gone)
  partitions_added,   // topic
  node_stopped,       // node
  node_started,       // node
  transaction_began,  // client, producer_id, and transactional_id, which detail repeats
  transaction_committed,
  transaction_aborted,
  rule_fired,  // extra->rule and term
  // An action, by the test or by a rule. extra->term; detail is its description.
  action,
  // A request got an error. client, node, error, api (which detail repeats), repeats.
  request_failed,
  // A connection was closed for what it sent. client if known, node.
  bad_request,
  registry_call,  // extra->method, path, status and during_wait; repeats
  // The ACLs refused a request. client, extra->principal, operation and resource. The same refusal
  // is not recorded again until the ACLs change.
  permission_denied,
  // A span that ends now, from note_span. detail (its name), error (why it failed), note.
  noted,
};

// Why or how an event happened.
enum class Reason : std::uint8_t {
  none,
  // appended, append_unacknowledged
  restored,  // The records came from the data folder.
  no_acks,
  // offset_reset
  earliest,
  latest,
  by_duration,
  // acknowledged
  accepted,
  rejected,
  // released and delivery_limit_reached, which have `expired` after expire_locks
  by_member,
  lock_timeout,
  session_closed,
  new_leader,
  // processing_abandoned
  after_crash,  // The client said that it had finished, but it had crashed by then.
  // member_joined
  played,
  // member_left
  left,
  replaced,
  changed_instance,
  removed_by_admin,
  forgotten,  // It had joined after the group was last stored, and the coordinator changed.
  evicted,
  session_timeout,
  rejoin_timeout,
  sync_timeout,
  revoke_timeout,
  // offset_expired, trimmed
  expired,
  topic_deleted,
  group_deleted,
  withheld,  // The partition counts as new, so nothing was committed on it before.
  deleted_by_client,
  retention,
  trim,
  // reassignment
  cancelled,
};

std::string_view name_of(EventKind kind);
std::string_view name_of(Reason reason);
// The broker removed the member against its will: by evict_member or at a timeout.
bool is_eviction(Reason reason);

// A topic that is deleted and made again has another. All zeros where it is not known.
using TopicId = std::array<std::uint8_t, 16>;

// What only a few kinds of event have.
struct EventExtra {
  std::string member_id;
  // What the members subscribe to.
  std::vector<std::string> topics;
  std::vector<int> replicas;
  std::vector<int> in_sync;
  int rule = 0;
  // The action, or the point of the rule.
  Term term;
  std::string method;
  std::string path;
  // The HTTP status of the answer, or 0 if the call was dropped.
  int status = 0;
  // The test was waiting for a condition then, so the call was not its own.
  bool during_wait = false;
  // A missing permission, in the words of the action `allow`.
  std::string principal;
  std::string operation;
  std::string resource;
};

struct Note {
  std::chrono::microseconds duration{};
  Settings attributes;
};

// One fact. Rules, conditions and the checker all read this record of it.
struct Event {
  std::int64_t sequence = 0;         // From 1.
  std::chrono::microseconds time{};  // Since the cluster started, in real or virtual time.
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
  // The name of the client's own address, else its client.id. Several clients may share it.
  std::string client;
  std::string topic;
  std::int64_t first = -1;
  std::int64_t last = -1;
  std::int64_t offset = -1;
  std::int64_t cause = 0;  // The sequence of an earlier event.
  // Set only if the partition then belonged to another member than the one acting.
  std::string owner;
  std::string error;
  std::string detail;  // For people. A program reads the other fields.
  std::shared_ptr<const Assignment> assignment;
  std::shared_ptr<const Note> note;
  Reason reason = Reason::none;
  // Tells apart the members of a group that share a client name: the n of "#n", from 1.
  int member_ordinal = 0;
  std::optional<Stage> stage;
  std::uint64_t connection = 0;  // Numbered from 1.
  std::string_view api;          // Kafka's name, such as "Fetch". It is a constant.
  std::int64_t producer_id = -1;
  std::string transactional_id;
  TopicId topic_id{};
  std::shared_ptr<const EventExtra> extra;
  int delivery_count = 0;  // In a share group, how often the records have been acquired.

  bool operator==(const Event&) const = default;
};

}  // namespace mini_broker
