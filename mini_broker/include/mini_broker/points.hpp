#pragma once

#include <optional>
#include <string>

#include <mini_broker/term.hpp>

// The moments at which rules fire. An empty name or a missing record matches any.
namespace mini_broker {

// Before and after the broker stores a producer's batch that holds the record.
Point about_to_append(TopicPartition partition, std::optional<Record> record = {});
Point appended(TopicPartition partition, std::optional<Record> record = {});

// Before the broker puts the record in a Fetch reply, and after it has written that reply.
Point about_to_deliver(TopicPartition partition, std::optional<Record> record = {});
Point about_to_deliver(std::string group, TopicPartition partition, std::optional<Record> record);
Point delivered(TopicPartition partition, std::optional<Record> record = {});
Point delivered(std::string group, TopicPartition partition, std::optional<Record> record);

// Before and after the broker applies a commit that covers the record.
Point about_to_commit(std::string group);
Point about_to_commit(std::string group, TopicPartition partition,
                      std::optional<Record> record = {});
Point committed(std::string group);
Point committed(std::string group, TopicPartition partition, std::optional<Record> record = {});

// The application called Cluster::processing or Cluster::processed.
Point processing(std::string group, TopicPartition partition, std::optional<Record> record = {});
Point processed(std::string group, TopicPartition partition, std::optional<Record> record = {});

// Before an EndTxn is applied that decides a transaction, and once all its markers are replicated.
// A transaction that timed out or was fenced reaches only transaction_aborted.
Point about_to_commit_transaction(std::string transactional_id = {});
Point transaction_committed(std::string transactional_id = {});
Point about_to_abort_transaction(std::string transactional_id = {});
Point transaction_aborted(std::string transactional_id = {});

// Before a join or rejoin is applied.
Point member_joining(std::string group, std::string member = {});
Point rebalance_started(std::string group);
// All members have joined, and the assignment is about to take effect.
Point about_to_assign(std::string group);
// The assignment is stored, and the members are about to hear of it.
Point group_stable(std::string group);
// A member left, timed out or was evicted.
Point member_left(std::string group, std::string member = {});
Point coordinator_moved(std::string group);

// The stages of a partition reassignment, in order.
enum class Stage { replicas_added, caught_up, in_sync, leader_moved, completed };
std::string to_string(Stage stage);

// A reassignment reached a stage.
Point reassignment(TopicPartition partition, std::optional<Stage> stage = {});
Point leader_changed(TopicPartition partition);
Point node_stopped(std::optional<int> node = {});
Point node_started(std::optional<int> node = {});

// Before a request is applied, and before its reply is written. `api` is Kafka's name: "Fetch".
Point request(std::string api = {});
Point reply(std::string api = {});

}  // namespace mini_broker
