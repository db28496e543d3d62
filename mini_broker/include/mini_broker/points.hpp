// Generated from mini_broker/model/vocabulary.toml by ./dev generate. Do not edit.
// clang-format off
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/term.hpp>

// The moments at which rules fire. An empty name or a missing record matches any.
namespace mini_broker {

// Records

// A producer's batch that holds the record is about to be stored.
Point about_to_append(TopicPartition partition, std::optional<Record> record = {});
// That batch is stored, and the producer has not heard yet.
Point appended(TopicPartition partition, std::optional<Record> record = {});
// The record is about to go into a Fetch or ShareFetch reply.
Point about_to_deliver(TopicPartition partition, std::optional<Record> record = {});
Point about_to_deliver(std::string group, TopicPartition partition, std::optional<Record> record);
// That reply has been written.
Point delivered(TopicPartition partition, std::optional<Record> record = {});
Point delivered(std::string group, TopicPartition partition, std::optional<Record> record);
// A commit that covers the record is about to be applied.
Point about_to_commit(std::string group);
Point about_to_commit(std::string group, TopicPartition partition,
    std::optional<Record> record = {});
// That commit is applied. As a condition with a group, partition and record and nothing else, the
// group's offset covers the record now.
Point committed(std::string group);
Point committed(std::string group, TopicPartition partition, std::optional<Record> record = {});
// The application calls `processing`, which returns once the actions are done.
Point processing(std::string group, TopicPartition partition, std::optional<Record> record = {});
// The application calls `processed`, which returns once the actions are done.
Point processed(std::string group, TopicPartition partition, std::optional<Record> record = {});

// Transactions

// An EndTxn that commits a transaction is about to be applied. A refused or repeated EndTxn does
// not reach it.
Point about_to_commit_transaction(std::string transactional_id = {});
// Every commit marker is replicated.
Point transaction_committed(std::string transactional_id = {});
// An EndTxn that aborts a transaction is about to be applied. A refused or repeated EndTxn does not
// reach it.
Point about_to_abort_transaction(std::string transactional_id = {});
// Every abort marker is replicated, after an EndTxn, a timeout or a fence.
Point transaction_aborted(std::string transactional_id = {});

// Groups

// A join or rejoin is about to be applied.
Point member_joining(std::string group, std::string member = {});
// The group has begun to rebalance.
Point rebalance_started(std::string group);
// All members have joined, and the assignment is about to take effect.
Point about_to_assign(std::string group);
// The assignment is stored, and the members are about to hear of it. As a condition with only a
// group, it has members now, and each that can hear knows its assignment.
Point group_stable(std::string group);
// A member left, timed out or was evicted.
Point member_left(std::string group, std::string member = {});
// Another node coordinates the group.
Point coordinator_moved(std::string group);

// Share groups

// A member of a share group is about to accept, reject or release the record, or to renew its lock.
Point about_to_acknowledge(std::string group);
Point about_to_acknowledge(std::string group, TopicPartition partition,
    std::optional<Record> record = {});
// The record is accepted or rejected, and the member has not heard yet.
Point acknowledged(std::string group);
Point acknowledged(std::string group, TopicPartition partition, std::optional<Record> record = {});
// The record can be acquired again: its member released it, or lost its lock.
Point released(std::string group);
Point released(std::string group, TopicPartition partition, std::optional<Record> record = {});
// The same after its last attempt, so it is never delivered again.
Point delivery_limit_reached(std::string group);
Point delivery_limit_reached(std::string group, TopicPartition partition,
    std::optional<Record> record = {});

// Topology

// A reassignment reached a stage.
Point reassignment(TopicPartition partition, std::optional<Stage> stage = {});
// The partition's leader changed.
Point leader_changed(TopicPartition partition);
// The node has stopped.
Point node_stopped(std::optional<int> node = {});
// The node has started.
Point node_started(std::optional<int> node = {});

// Any request

// A request is about to be applied. `api` is Kafka's name, such as `Fetch`.
Point request(std::string api = {});
// Its reply is about to be written.
Point reply(std::string api = {});

// Registry

// A call to the schema registry is about to be applied. A `path` that ends with `/` stands for all
// below it. As a condition, it has been answered or dropped.
Point registry_call(std::string path = {});

}  // namespace mini_broker
