// Generated from mini_broker/model/vocabulary.toml by ./dev generate. Do not edit.
// clang-format off
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/term.hpp>
#include <mini_broker/points.hpp>

// What a test or a rule can do to the cluster. In a rule, what an action needs and does not name is
// taken from the point.
namespace mini_broker {

// Groups

// Starts a rebalance.
Action rebalance(std::string group = {});
// Removes the member, as a session timeout does.
Action evict_member(std::string group = {}, std::string member = {});
// A member that the broker plays joins. Without topics it subscribes to those of the other members.
// A group with a custom assignor refuses it.
Action add_member(std::string group, std::string member, std::vector<std::string> topics = {});
// A member that the broker plays leaves.
Action remove_member(std::string group, std::string member);
// Holds the next generation until the group has this many members.
Action expect_members(std::string group, int count);
// Dictates the assignment of every generation that has exactly these members.
Action assign(std::string group, Assignment members);
// Moves the coordinator, by default to the next running node, which knows the group as it was last
// stored. With a gate, that node answers `COORDINATOR_LOAD_IN_PROGRESS` until the release.
Action move_coordinator(std::string group = {}, std::optional<int> to = {}, std::string gate = {});
// Forgets the last `count` commit requests, or all since the first that covered the record, as an
// unclean election of the offsets partition does. The coordinator stays. About the last 10,000
// offsets can be lost.
Action lose_commits(std::string group = {}, int count = 1);
Action lose_commits(std::string group, TopicPartition partition, Record record);
// Drops all the group's offsets.
Action expire_offsets(std::string group = {});
// Sets these group settings, such as `share.auto.offset.reset`, and keeps the others. The group
// need not exist.
Action configure_group(std::string group, Settings config);

// Share groups

// Ends a share group's locks as their timeout does: all of them, or those on a partition or on one
// record.
Action expire_locks(std::string group = {});
Action expire_locks(std::string group, TopicPartition partition, std::optional<Record> record = {});

// Transactions

// Aborts the open transaction and ends the producer's epoch, as a timeout does. Also aborts a
// transaction whose marker was truncated away.
Action abort_transaction(std::string transactional_id = {});
// What a second instance does: aborts any open transaction, and fences the producer for good.
Action fence_producer(std::string transactional_id = {});
// Moves the coordinator with its state, by default to the next running node. With a gate, that node
// answers `COORDINATOR_LOAD_IN_PROGRESS` until the release.
Action move_transaction_coordinator(std::string transactional_id = {}, std::optional<int> to = {},
    std::string gate = {});

// Topology

// Elects an in-sync replica, by default the next.
Action move_leader(std::optional<int> to = {});
Action move_leader(TopicPartition partition, std::optional<int> to = {});
// Starts a reassignment. It runs to the end, or until it has reached `stop_at`.
Action reassign(TopicPartition partition, std::vector<int> replicas,
    std::optional<Stage> stop_at = {});
// Lets a stopped reassignment reach its next stage.
Action step_reassignment(TopicPartition partition);
// Lets a stopped reassignment run to the end, or until it has reached `stop_at`.
Action resume_reassignment(TopicPartition partition, std::optional<Stage> stop_at = {});
// Goes back to the replicas from before the reassignment.
Action cancel_reassignment(TopicPartition partition);
// The replica stops copying. It holds back the high watermark and `acks=all` until it has been
// behind for 30 s on the cluster clock and leaves the ISR.
Action lag_replica(TopicPartition partition, int node);
// The replica copies again.
Action catch_up(TopicPartition partition, int node);
// That replica leads, and its log becomes the truth. `log_end` says how far it had copied. A batch
// that an idempotent producer is still waiting for is lost whole.
Action elect_unclean(TopicPartition partition, std::optional<int> to = {},
    std::optional<Offset> log_end = {});
// Leaders and coordinators move, and the port refuses connections. A partition whose last in-sync
// replica stops has no leader.
Action stop_node(std::optional<int> node = {});
// Starts a stopped node.
Action start_node(std::optional<int> node = {});
// Stops and starts each node in turn, and gives it back the partitions that prefer it. Hold it at
// `node_stopped` or `node_started`.
Action rolling_restart();
// The node stops, if it is running, and starts again at a new address: on other ports. The old ones
// refuse connections, so clients must learn the new ones from another node.
Action move_node(std::optional<int> node = {});
// Starts a new, empty node with the next number. Fixed ports and racks go on in turn.
Action add_node();
// The node stops for good and is no longer listed. Its partitions must have been reassigned.
Action remove_node(std::optional<int> node = {});
// As `add_node`, until there are this many.
Action grow_cluster(int count);
// Metadata for one client, or for all, keeps showing the nodes and topics as they are now.
Action stale_metadata(std::string client = {});
// Ends `stale_metadata`.
Action fresh_metadata(std::string client = {});

// Topics

// Adds this many partitions.
Action add_partitions(std::string topic, int count);
// Clients are not told of the topic's last partition. The test can still append to it.
Action withhold_partition(std::string topic);
// The withheld partition appears as a new one: with its records, and with no committed offset.
Action release_partition(std::string topic);
// Deletes the topic, and its committed offsets with it.
Action delete_topic(std::string topic);
// Sets these topic settings and keeps the others.
Action configure_topic(std::string topic, Settings config);
// Runs the log cleaner over a topic with `cleanup.policy=compact`, or over one partition of it.
Action compact(std::string topic, std::optional<int> partition = {});
// Deletes the records before this one.
Action trim(TopicPartition partition, Record before);

// At the point

// Refuses a request that is not applied yet, or else replaces its reply. `error` is Kafka's name,
// such as `NOT_COORDINATOR`. If the rule names a topic, only its partitions fail in Produce, Fetch,
// ListOffsets and OffsetForLeaderEpoch.
Action fail(std::string error);
// At `about_to_deliver`: one bit of the record's batch is flipped in this reply, and the log stays
// whole. A client that checks CRCs reports it. One that does not, as librdkafka by default, gets a
// changed value or cannot decompress the batch.
Action corrupt();
// Keeps the request, reply or next step waiting. Later requests on that connection wait behind it,
// as in Kafka.
Action hold(std::string gate);
// Lets go of what the gate holds now, so wait for `held(gate)` first.
Action release(std::string gate);
// As `hold`, for a span of time.
Action delay(std::chrono::milliseconds ms);
// Sets the reply's throttle time, and leaves the connection unread that long.
Action throttle(std::chrono::milliseconds ms);

// Clients

// Closes the point's connection, or a client's connections to one node or to all. A request that is
// also held is still applied on release.
Action disconnect(std::string client = {}, std::optional<int> node = {});
// The client cannot reach that node.
Action cut_off(std::string client, int node);
// The client's requests and replies wait, as behind a broken link. After `restore` they arrive
// late.
Action silence(std::string client = {});
// The client's connections close. Nothing that it sends is applied, and its reports count as work
// after a crash. An instance is also killed, loses its sessions and starts again.
Action crash(std::string client = {});
// Ends `cut_off`, `silence` and `crash`. A restarted client of the same name needs it.
Action restore(std::string client = {});

// Registry

// At `registry_call`: answers with this HTTP status, and does not apply the call.
Action fail_registry_call(int status = 503);
// Every registry call gets status 503, for this long or until an instance exits. The rule's later
// actions wait.
Action refuse_registry_calls(std::chrono::milliseconds ms);

// Access

// Adds an ACL that allows the operation on a resource such as `topic:orders`, `group:billing-*` or
// `cluster`.
Action allow(std::string principal, std::string operation, std::string resource,
    std::string host = {});
// Adds an ACL that denies it, whatever others allow.
Action deny(std::string principal, std::string operation, std::string resource,
    std::string host = {});
// Removes the principal's ACLs, or those that were added for this resource.
Action remove_acls(std::string principal, std::string resource = {});
// Sets quotas such as `producer_byte_rate` for a client id, a user, or else each client id. An
// empty value removes one.
Action set_quota(Settings config, std::string client = {}, std::string user = {});

// Instances

// The client's instance gets SIGTERM or its stop signal. Later actions wait until it has ended. A
// program that takes too long is killed.
Action stop_instance(std::string client = {});
// Starts a stopped instance, or a further one such as `billing-3`. Later actions wait until it is
// in its group.
Action start_instance(std::string client = {});
// A program stands still, as in a long pause, and a thread is silenced. Its sessions end.
Action freeze_instance(std::string client = {});
// Ends `freeze_instance`.
Action thaw_instance(std::string client = {});
// From now on an instance that ends by itself is started again, and fails nothing.
Action restart_on_exit();

// Pacing

// The rule's later actions wait this long, while traffic goes on.
Action let_time_pass(std::chrono::milliseconds ms);
// Keeps the point and the rule's later actions waiting until the member's next heartbeat is here,
// for 5 s at most. The member then hears at once of what they do.
Action await_heartbeat(std::string group = {});
// The rule's later actions wait until the group has committed all that it may be sent, or for this
// long.
Action await_caught_up(std::string group, std::chrono::milliseconds ms);
// Until the rule's actions are done, the group is sent only this many more records of each
// partition. It replaces the rule's ceiling.
Action ration(std::string group, int count);
// For this long, the client's heartbeats are answered only when another request waits behind them.
Action delay_heartbeats(std::chrono::milliseconds ms, std::string client = {});
// Every write fails with an error that can be retried, for this long or until an instance exits.
// The rule's later actions wait.
Action refuse_writes(std::chrono::milliseconds ms);
// On the virtual clock, messages that are due together go in another order.
Action reorder_messages(int seed);

// Time and data

// Moves the cluster clock.
Action advance(std::chrono::milliseconds ms);
// Stores records. Without a partition, a keyed one goes where the Java producer would put it.
Action append(std::string topic, std::vector<Message> records, std::optional<int> partition = {});
// Sets a committed offset.
Action commit(std::string group, TopicPartition partition, Offset offset);

}  // namespace mini_broker
