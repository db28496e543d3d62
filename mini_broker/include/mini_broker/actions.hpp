#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/points.hpp>
#include <mini_broker/term.hpp>

// What a test or a rule can do to the cluster. In a rule, a group, member, client, partition or
// node that the action needs and does not name is taken from the point.
namespace mini_broker {

// Groups

Action rebalance(std::string group = {});
Action evict_member(std::string group = {}, std::string member = {});
// A member that the broker plays. Without topics it subscribes to those of the other members.
Action add_member(std::string group, std::string member, std::vector<std::string> topics = {});
Action remove_member(std::string group, std::string member);
// Holds the next generation until the group has this many members.
Action expect_members(std::string group, int count);
// Dictates the assignment of every generation that has exactly these members.
Action assign(std::string group, Assignment members);
// With a gate, the new coordinator keeps loading until the gate is released.
Action move_coordinator(std::string group = {}, std::optional<int> to = {}, std::string gate = {});
// Forgets the group's latest commit requests, as an unclean election of its offsets partition does.
Action lose_commits(std::string group = {}, int count = 1);
// Forgets every commit of the group since the first that covered this record.
Action lose_commits(std::string group, TopicPartition partition, Record record);
Action expire_offsets(std::string group = {});

// Transactions

// The coordinator aborts the open transaction and ends the producer's epoch, as at a timeout.
Action abort_transaction(std::string transactional_id = {});
// Another instance takes the id: an open transaction aborts, and the producer is fenced for good.
Action fence_producer(std::string transactional_id = {});
// With a gate, the new coordinator keeps loading until the gate is released.
Action move_transaction_coordinator(std::string transactional_id = {}, std::optional<int> to = {},
                                    std::string gate = {});

// Topology. Without `to`, leadership goes to the next replica that can take it.

Action move_leader();
Action move_leader(TopicPartition partition, std::optional<int> to = {});
// Runs to the end, or stops once it has reached `stop_at`.
Action reassign(TopicPartition partition, std::vector<int> replicas,
                std::optional<Stage> stop_at = {});
Action step_reassignment(TopicPartition partition);
Action resume_reassignment(TopicPartition partition, std::optional<Stage> stop_at = {});
Action cancel_reassignment(TopicPartition partition);
// The replica stops copying from the leader, until catch_up.
Action lag_replica(TopicPartition partition, int node);
Action catch_up(TopicPartition partition, int node);
// The replica's log becomes the truth. With `log_end`, it had copied nothing from there on.
Action elect_unclean(TopicPartition partition, std::optional<int> to = {},
                     std::optional<Offset> log_end = {});
Action stop_node(std::optional<int> node = {});
Action start_node(std::optional<int> node = {});
// Stops and starts each node in turn, giving it back the partitions that prefer it.
Action rolling_restart();
Action add_partitions(std::string topic, int count);
// Its committed offsets go with it.
Action delete_topic(std::string topic);
// Sets these topic settings and keeps the others.
Action configure_topic(std::string topic, Settings config);
// Runs the log cleaner over a topic with cleanup.policy=compact, or over one partition of it.
Action compact(std::string topic, std::optional<int> partition = {});
// Deletes the records before this one.
Action trim(TopicPartition partition, Record before);
// Metadata replies to one client, or to all, keep showing today's topics until fresh_metadata.
Action stale_metadata(std::string client = {});
Action fresh_metadata(std::string client = {});

// The request, reply or step at the rule's point

// `error` is Kafka's name: "NOT_COORDINATOR".
Action fail(std::string error);
Action hold(std::string gate);
// Lets go of what the gate holds now.
Action release(std::string gate);
// In real time.
Action delay(std::chrono::milliseconds time);
Action throttle(std::chrono::milliseconds time);

// Clients

// Closes the point's connection, or all connections of a client.
Action disconnect(std::string client = {});
// The client cannot reach one node, until restore.
Action cut_off(std::string client, int node);
// The client's requests wait unread, until restore.
Action silence(std::string client = {});
// The client's connections close and nothing that it sends is applied, until restore.
Action crash(std::string client = {});
Action restore(std::string client = {});

// Time and data

Action advance(std::chrono::milliseconds time);
Action append(std::string topic, std::vector<Message> records);
Action commit(std::string group, TopicPartition partition, Offset offset);

}  // namespace mini_broker
