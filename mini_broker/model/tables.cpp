// Generated from mini_broker/model/vocabulary.toml by ./dev generate. Do not edit.
// clang-format off
#include "mini_broker/model/vocabulary.hpp"

namespace mini_broker {

const std::vector<Field>& field_table() {
  static const std::vector<Field> table{
      {"before", ParameterType::record, 0, false, false, {}},
      {"client", ParameterType::text, 0, true, false, {}},
      {"config", ParameterType::settings, 0, false, false, {}},
      {"count", ParameterType::number, 0, false, false, {}},
      {"error", ParameterType::error, 0, false, false, {}},
      {"gate", ParameterType::text, 0, false, false, {}},
      {"generation", ParameterType::number, 0, false, false, {}},
      {"group", ParameterType::text, 0, true, false, {}},
      {"log_end", ParameterType::offset, 0, false, false, {}},
      {"member", ParameterType::text, 0, false, false, {}},
      {"members", ParameterType::assignment, 0, false, false, {}},
      {"ms", ParameterType::duration, 0, false, false, {}},
      {"node", ParameterType::number, 1, true, false, {}},
      {"offset", ParameterType::offset, 0, false, false, {}},
      {"partition", ParameterType::number, 0, true, false, {}},
      {"record", ParameterType::record, 0, false, false, {}},
      {"records", ParameterType::records, 0, false, false, {}},
      {"replicas", ParameterType::numbers, 0, false, false, {}},
      {"rule", ParameterType::rule, 1, false, false, {}},
      {"stage", ParameterType::stage, 0, false, false, {"replicas_added", "caught_up", "in_sync",
          "leader_moved", "completed"}},
      {"stop_at", ParameterType::stage, 0, false, false, {"replicas_added", "caught_up", "in_sync",
          "leader_moved", "completed"}},
      {"to", ParameterType::number, 1, false, false, {}},
      {"topic", ParameterType::text, 0, true, false, {}},
      {"topics", ParameterType::texts, 0, false, false, {}},
      {"transactional_id", ParameterType::text, 0, true, false, {}},
      {"api", ParameterType::text, 0, false, false, {"Produce", "Fetch", "ListOffsets", "Metadata",
          "OffsetCommit", "OffsetFetch", "FindCoordinator", "JoinGroup", "Heartbeat", "LeaveGroup",
          "SyncGroup", "DescribeGroups", "ListGroups", "SaslHandshake", "ApiVersions",
          "CreateTopics", "DeleteTopics", "DeleteRecords", "InitProducerId", "OffsetForLeaderEpoch",
          "AddPartitionsToTxn", "AddOffsetsToTxn", "EndTxn", "TxnOffsetCommit", "DescribeConfigs",
          "AlterConfigs", "DescribeLogDirs", "SaslAuthenticate", "CreatePartitions", "DeleteGroups",
          "ElectLeaders", "IncrementalAlterConfigs", "AlterPartitionReassignments",
          "ListPartitionReassignments", "OffsetDelete", "DescribeCluster", "DescribeProducers",
          "DescribeTransactions", "ListTransactions", "ConsumerGroupHeartbeat",
          "ConsumerGroupDescribe", "DescribeTopicPartitions"}},
      {"after", ParameterType::rule, 1, false, true, {}},
      {"skip", ParameterType::number, 0, false, true, {}},
      {"times", ParameterType::number, 1, false, true, {}},
      {"always", ParameterType::flag, 0, false, true, {}},
      {"optional", ParameterType::flag, 0, false, true, {}},
      {"deliver_through", ParameterType::record, 0, false, true, {}},
      {"no_ceiling", ParameterType::flag, 0, false, true, {}},
      {"fail_earlier_commits", ParameterType::error, 0, false, true, {}},
  };
  return table;
}

const std::vector<Word>& point_words() {
  static const std::vector<Word> table{
      {"about_to_append", {},
       {"topic", "partition", "record", "client", "node", "transactional_id", "after", "skip",
           "times", "always", "optional"},
       {{"partition", ParameterType::partition}, {"record", ParameterType::record, true}},
       {
        {{"partition", ParameterType::partition}, {"record", ParameterType::record, true}},
       }},
      {"appended", {},
       {"topic", "partition", "record", "client", "node", "transactional_id", "after", "skip",
           "times", "always", "optional"},
       {{"partition", ParameterType::partition}, {"record", ParameterType::record, true}},
       {
        {{"partition", ParameterType::partition}, {"record", ParameterType::record, true}},
       }},
      {"about_to_deliver", {},
       {"group", "topic", "partition", "record", "client", "member", "node", "after", "skip",
           "times", "always", "optional", "deliver_through", "no_ceiling"},
       {{"group", ParameterType::text, true}, {"partition", ParameterType::partition, true},
           {"record", ParameterType::record, true}},
       {
        {{"partition", ParameterType::partition}, {"record", ParameterType::record, true}},
        {{"group", ParameterType::text}, {"partition", ParameterType::partition},
            {"record", ParameterType::record}},
       }},
      {"delivered", {},
       {"group", "topic", "partition", "record", "client", "member", "node", "after", "skip",
           "times", "always", "optional", "deliver_through", "no_ceiling"},
       {{"group", ParameterType::text, true}, {"partition", ParameterType::partition, true},
           {"record", ParameterType::record, true}},
       {
        {{"partition", ParameterType::partition}, {"record", ParameterType::record, true}},
        {{"group", ParameterType::text}, {"partition", ParameterType::partition},
            {"record", ParameterType::record}},
       }},
      {"about_to_commit", {},
       {"group", "topic", "partition", "record", "client", "member", "node", "generation",
           "transactional_id", "after", "skip", "times", "always", "optional", "deliver_through",
           "no_ceiling", "fail_earlier_commits"},
       {{"group", ParameterType::text}, {"partition", ParameterType::partition, true},
           {"record", ParameterType::record, true}},
       {
        {{"group", ParameterType::text}},
        {{"group", ParameterType::text}, {"partition", ParameterType::partition},
            {"record", ParameterType::record, true}},
       }},
      {"committed", {},
       {"group", "topic", "partition", "record", "client", "member", "node", "generation",
           "transactional_id", "after", "skip", "times", "always", "optional", "deliver_through",
           "no_ceiling"},
       {{"group", ParameterType::text}, {"partition", ParameterType::partition, true},
           {"record", ParameterType::record, true}},
       {
        {{"group", ParameterType::text}},
        {{"group", ParameterType::text}, {"partition", ParameterType::partition},
            {"record", ParameterType::record, true}},
       }},
      {"processing", {},
       {"group", "topic", "partition", "record", "client", "member", "after", "skip", "times",
           "always", "optional", "deliver_through", "no_ceiling"},
       {{"group", ParameterType::text}, {"partition", ParameterType::partition},
           {"record", ParameterType::record, true}},
       {
        {{"group", ParameterType::text}, {"partition", ParameterType::partition},
            {"record", ParameterType::record, true}},
       }},
      {"processed", {},
       {"group", "topic", "partition", "record", "client", "member", "after", "skip", "times",
           "always", "optional", "deliver_through", "no_ceiling"},
       {{"group", ParameterType::text}, {"partition", ParameterType::partition},
           {"record", ParameterType::record, true}},
       {
        {{"group", ParameterType::text}, {"partition", ParameterType::partition},
            {"record", ParameterType::record, true}},
       }},
      {"about_to_commit_transaction", {},
       {"transactional_id", "client", "node", "after", "skip", "times", "always", "optional"},
       {{"transactional_id", ParameterType::text, true}},
       {
        {{"transactional_id", ParameterType::text, true}},
       }},
      {"transaction_committed", {},
       {"transactional_id", "client", "node", "after", "skip", "times", "always", "optional"},
       {{"transactional_id", ParameterType::text, true}},
       {
        {{"transactional_id", ParameterType::text, true}},
       }},
      {"about_to_abort_transaction", {},
       {"transactional_id", "client", "node", "after", "skip", "times", "always", "optional"},
       {{"transactional_id", ParameterType::text, true}},
       {
        {{"transactional_id", ParameterType::text, true}},
       }},
      {"transaction_aborted", {},
       {"transactional_id", "client", "node", "after", "skip", "times", "always", "optional"},
       {{"transactional_id", ParameterType::text, true}},
       {
        {{"transactional_id", ParameterType::text, true}},
       }},
      {"member_joining", {},
       {"group", "member", "client", "generation", "after", "skip", "times", "always", "optional"},
       {{"group", ParameterType::text}, {"member", ParameterType::text, true}},
       {
        {{"group", ParameterType::text}, {"member", ParameterType::text, true}},
       }},
      {"rebalance_started", {},
       {"group", "generation", "after", "skip", "times", "always", "optional"},
       {{"group", ParameterType::text}},
       {
        {{"group", ParameterType::text}},
       }},
      {"about_to_assign", {},
       {"group", "member", "client", "generation", "after", "skip", "times", "always", "optional"},
       {{"group", ParameterType::text}},
       {
        {{"group", ParameterType::text}},
       }},
      {"group_stable", {},
       {"group", "generation", "after", "skip", "times", "always", "optional"},
       {{"group", ParameterType::text}},
       {
        {{"group", ParameterType::text}},
       }},
      {"member_left", {},
       {"group", "member", "client", "after", "skip", "times", "always", "optional"},
       {{"group", ParameterType::text}, {"member", ParameterType::text, true}},
       {
        {{"group", ParameterType::text}, {"member", ParameterType::text, true}},
       }},
      {"coordinator_moved", {},
       {"group", "node", "after", "skip", "times", "always", "optional"},
       {{"group", ParameterType::text}},
       {
        {{"group", ParameterType::text}},
       }},
      {"reassignment", {},
       {"topic", "partition", "stage", "after", "skip", "times", "always", "optional"},
       {{"partition", ParameterType::partition}, {"stage", ParameterType::stage, true}},
       {
        {{"partition", ParameterType::partition}, {"stage", ParameterType::stage, true}},
       }},
      {"leader_changed", {},
       {"topic", "partition", "node", "after", "skip", "times", "always", "optional"},
       {{"partition", ParameterType::partition}},
       {
        {{"partition", ParameterType::partition}},
       }},
      {"node_stopped", {},
       {"node", "after", "skip", "times", "always", "optional"},
       {{"node", ParameterType::number, true}},
       {
        {{"node", ParameterType::number, true}},
       }},
      {"node_started", {},
       {"node", "after", "skip", "times", "always", "optional"},
       {{"node", ParameterType::number, true}},
       {
        {{"node", ParameterType::number, true}},
       }},
      {"request", {},
       {"api", "client", "node", "topic", "partition", "group", "member", "transactional_id",
           "after", "skip", "times", "always", "optional"},
       {{"api", ParameterType::text, true}},
       {
        {{"api", ParameterType::text, true}},
       }},
      {"reply", {},
       {"api", "client", "node", "topic", "partition", "group", "member", "transactional_id",
           "after", "skip", "times", "always", "optional"},
       {{"api", ParameterType::text, true}},
       {
        {{"api", ParameterType::text, true}},
       }},
  };
  return table;
}

const std::vector<Word>& action_words() {
  static const std::vector<Word> table{
      {"rebalance", {"group"},
       {},
       {{"group", ParameterType::text, true}},
       {
        {{"group", ParameterType::text, true}},
       }},
      {"evict_member", {"group"},
       {"member"},
       {{"group", ParameterType::text, true}, {"member", ParameterType::text, true}},
       {
        {{"group", ParameterType::text, true}, {"member", ParameterType::text, true}},
       }},
      {"add_member", {"group", "member"},
       {"topics"},
       {{"group", ParameterType::text}, {"member", ParameterType::text},
           {"topics", ParameterType::texts, true}},
       {
        {{"group", ParameterType::text}, {"member", ParameterType::text},
            {"topics", ParameterType::texts, true}},
       }},
      {"remove_member", {"group", "member"},
       {},
       {{"group", ParameterType::text}, {"member", ParameterType::text}},
       {
        {{"group", ParameterType::text}, {"member", ParameterType::text}},
       }},
      {"expect_members", {"group", "count"},
       {},
       {{"group", ParameterType::text}, {"count", ParameterType::number}},
       {
        {{"group", ParameterType::text}, {"count", ParameterType::number}},
       }},
      {"assign", {"group", "members"},
       {},
       {{"group", ParameterType::text}, {"members", ParameterType::assignment}},
       {
        {{"group", ParameterType::text}, {"members", ParameterType::assignment}},
       }},
      {"move_coordinator", {"group"},
       {"to", "gate"},
       {{"group", ParameterType::text, true}, {"to", ParameterType::number, true},
           {"gate", ParameterType::text, true}},
       {
        {{"group", ParameterType::text, true}, {"to", ParameterType::number, true},
            {"gate", ParameterType::text, true}},
       }},
      {"lose_commits", {"group"},
       {"topic", "partition", "record", "count"},
       {{"group", ParameterType::text, true}, {"partition", ParameterType::partition, true},
           {"record", ParameterType::record, true}, {"count", ParameterType::number, true}},
       {
        {{"group", ParameterType::text, true}, {"count", ParameterType::number, true}},
        {{"group", ParameterType::text}, {"partition", ParameterType::partition},
            {"record", ParameterType::record}},
       }},
      {"expire_offsets", {"group"},
       {},
       {{"group", ParameterType::text, true}},
       {
        {{"group", ParameterType::text, true}},
       }},
      {"abort_transaction", {"transactional_id"},
       {},
       {{"transactional_id", ParameterType::text, true}},
       {
        {{"transactional_id", ParameterType::text, true}},
       }},
      {"fence_producer", {"transactional_id"},
       {},
       {{"transactional_id", ParameterType::text, true}},
       {
        {{"transactional_id", ParameterType::text, true}},
       }},
      {"move_transaction_coordinator", {"transactional_id"},
       {"to", "gate"},
       {{"transactional_id", ParameterType::text, true}, {"to", ParameterType::number, true},
           {"gate", ParameterType::text, true}},
       {
        {{"transactional_id", ParameterType::text, true}, {"to", ParameterType::number, true},
            {"gate", ParameterType::text, true}},
       }},
      {"move_leader", {"topic", "partition"},
       {"to"},
       {{"partition", ParameterType::partition, true}, {"to", ParameterType::number, true}},
       {
        {{"to", ParameterType::number, true}},
        {{"partition", ParameterType::partition}, {"to", ParameterType::number, true}},
       }},
      {"reassign", {"topic", "partition", "replicas"},
       {"stop_at"},
       {{"partition", ParameterType::partition}, {"replicas", ParameterType::numbers},
           {"stop_at", ParameterType::stage, true}},
       {
        {{"partition", ParameterType::partition}, {"replicas", ParameterType::numbers},
            {"stop_at", ParameterType::stage, true}},
       }},
      {"step_reassignment", {"topic", "partition"},
       {},
       {{"partition", ParameterType::partition}},
       {
        {{"partition", ParameterType::partition}},
       }},
      {"resume_reassignment", {"topic", "partition"},
       {"stop_at"},
       {{"partition", ParameterType::partition}, {"stop_at", ParameterType::stage, true}},
       {
        {{"partition", ParameterType::partition}, {"stop_at", ParameterType::stage, true}},
       }},
      {"cancel_reassignment", {"topic", "partition"},
       {},
       {{"partition", ParameterType::partition}},
       {
        {{"partition", ParameterType::partition}},
       }},
      {"lag_replica", {"topic", "partition", "node"},
       {},
       {{"partition", ParameterType::partition}, {"node", ParameterType::number}},
       {
        {{"partition", ParameterType::partition}, {"node", ParameterType::number}},
       }},
      {"catch_up", {"topic", "partition", "node"},
       {},
       {{"partition", ParameterType::partition}, {"node", ParameterType::number}},
       {
        {{"partition", ParameterType::partition}, {"node", ParameterType::number}},
       }},
      {"elect_unclean", {"topic", "partition"},
       {"to", "log_end"},
       {{"partition", ParameterType::partition}, {"to", ParameterType::number, true},
           {"log_end", ParameterType::offset, true}},
       {
        {{"partition", ParameterType::partition}, {"to", ParameterType::number, true},
            {"log_end", ParameterType::offset, true}},
       }},
      {"stop_node", {"node"},
       {},
       {{"node", ParameterType::number, true}},
       {
        {{"node", ParameterType::number, true}},
       }},
      {"start_node", {"node"},
       {},
       {{"node", ParameterType::number, true}},
       {
        {{"node", ParameterType::number, true}},
       }},
      {"rolling_restart", {},
       {},
       {},
       {
        {},
       }},
      {"stale_metadata", {},
       {"client"},
       {{"client", ParameterType::text, true}},
       {
        {{"client", ParameterType::text, true}},
       }},
      {"fresh_metadata", {},
       {"client"},
       {{"client", ParameterType::text, true}},
       {
        {{"client", ParameterType::text, true}},
       }},
      {"add_partitions", {"topic", "count"},
       {},
       {{"topic", ParameterType::text}, {"count", ParameterType::number}},
       {
        {{"topic", ParameterType::text}, {"count", ParameterType::number}},
       }},
      {"delete_topic", {"topic"},
       {},
       {{"topic", ParameterType::text}},
       {
        {{"topic", ParameterType::text}},
       }},
      {"configure_topic", {"topic", "config"},
       {},
       {{"topic", ParameterType::text}, {"config", ParameterType::settings}},
       {
        {{"topic", ParameterType::text}, {"config", ParameterType::settings}},
       }},
      {"compact", {"topic"},
       {"partition"},
       {{"topic", ParameterType::text}, {"partition", ParameterType::number, true}},
       {
        {{"topic", ParameterType::text}, {"partition", ParameterType::number, true}},
       }},
      {"trim", {"topic", "partition", "before"},
       {},
       {{"partition", ParameterType::partition}, {"before", ParameterType::record}},
       {
        {{"partition", ParameterType::partition}, {"before", ParameterType::record}},
       }},
      {"fail", {"error"},
       {},
       {{"error", ParameterType::error}},
       {
        {{"error", ParameterType::error}},
       }},
      {"hold", {"gate"},
       {},
       {{"gate", ParameterType::text}},
       {
        {{"gate", ParameterType::text}},
       }},
      {"release", {"gate"},
       {},
       {{"gate", ParameterType::text}},
       {
        {{"gate", ParameterType::text}},
       }},
      {"delay", {"ms"},
       {},
       {{"ms", ParameterType::duration}},
       {
        {{"ms", ParameterType::duration}},
       }},
      {"throttle", {"ms"},
       {},
       {{"ms", ParameterType::duration}},
       {
        {{"ms", ParameterType::duration}},
       }},
      {"disconnect", {},
       {"client", "node"},
       {{"client", ParameterType::text, true}, {"node", ParameterType::number, true}},
       {
        {{"client", ParameterType::text, true}, {"node", ParameterType::number, true}},
       }},
      {"cut_off", {"client", "node"},
       {},
       {{"client", ParameterType::text}, {"node", ParameterType::number}},
       {
        {{"client", ParameterType::text}, {"node", ParameterType::number}},
       }},
      {"silence", {"client"},
       {},
       {{"client", ParameterType::text, true}},
       {
        {{"client", ParameterType::text, true}},
       }},
      {"crash", {"client"},
       {},
       {{"client", ParameterType::text, true}},
       {
        {{"client", ParameterType::text, true}},
       }},
      {"restore", {"client"},
       {},
       {{"client", ParameterType::text, true}},
       {
        {{"client", ParameterType::text, true}},
       }},
      {"advance", {"ms"},
       {},
       {{"ms", ParameterType::duration}},
       {
        {{"ms", ParameterType::duration}},
       }},
      {"append", {"topic", "records"},
       {"partition"},
       {{"topic", ParameterType::text}, {"records", ParameterType::records},
           {"partition", ParameterType::number, true}},
       {
        {{"topic", ParameterType::text}, {"records", ParameterType::records},
            {"partition", ParameterType::number, true}},
       }},
      {"commit", {"group", "topic", "partition", "offset"},
       {},
       {{"group", ParameterType::text}, {"partition", ParameterType::partition},
           {"offset", ParameterType::offset}},
       {
        {{"group", ParameterType::text}, {"partition", ParameterType::partition},
            {"offset", ParameterType::offset}},
       }},
  };
  return table;
}

const std::vector<Word>& condition_words() {
  static const std::vector<Word> table{
      {"fetching", {"group"},
       {},
       {{"group", ParameterType::text}},
       {
        {{"group", ParameterType::text}},
       }},
      {"drained", {"group"},
       {"topics"},
       {{"group", ParameterType::text}, {"topics", ParameterType::texts, true}},
       {
        {{"group", ParameterType::text}, {"topics", ParameterType::texts, true}},
       }},
      {"has_members", {"group", "count"},
       {},
       {{"group", ParameterType::text}, {"count", ParameterType::number}},
       {
        {{"group", ParameterType::text}, {"count", ParameterType::number}},
       }},
      {"assigned", {"group", "members"},
       {},
       {{"group", ParameterType::text}, {"members", ParameterType::assignment}},
       {
        {{"group", ParameterType::text}, {"members", ParameterType::assignment}},
       }},
      {"not_rebalancing", {"group"},
       {},
       {{"group", ParameterType::text}},
       {
        {{"group", ParameterType::text}},
       }},
      {"stable_assignment", {"topic"},
       {},
       {{"topic", ParameterType::text}},
       {
        {{"topic", ParameterType::text}},
       }},
      {"held", {"gate"},
       {"count"},
       {{"gate", ParameterType::text}, {"count", ParameterType::number, true}},
       {
        {{"gate", ParameterType::text}, {"count", ParameterType::number, true}},
       }},
      {"fired", {"rule"},
       {"count"},
       {{"rule", ParameterType::rule}, {"count", ParameterType::number, true}},
       {
        {{"rule", ParameterType::rule}, {"count", ParameterType::number, true}},
       }},
      {"appended", {},
       {"topic", "partition", "record", "client", "node", "transactional_id"},
       {{"partition", ParameterType::partition}, {"record", ParameterType::record, true}},
       {
        {{"partition", ParameterType::partition}, {"record", ParameterType::record, true}},
       }},
      {"delivered", {},
       {"group", "topic", "partition", "record", "client", "member", "node"},
       {{"group", ParameterType::text, true}, {"partition", ParameterType::partition, true},
           {"record", ParameterType::record, true}},
       {
        {{"partition", ParameterType::partition}, {"record", ParameterType::record, true}},
        {{"group", ParameterType::text}, {"partition", ParameterType::partition},
            {"record", ParameterType::record}},
       }},
      {"committed", {},
       {"group", "topic", "partition", "record", "client", "member", "node", "generation",
           "transactional_id"},
       {{"group", ParameterType::text}, {"partition", ParameterType::partition, true},
           {"record", ParameterType::record, true}},
       {
        {{"group", ParameterType::text}},
        {{"group", ParameterType::text}, {"partition", ParameterType::partition},
            {"record", ParameterType::record, true}},
       }},
      {"processing", {},
       {"group", "topic", "partition", "record", "client", "member"},
       {{"group", ParameterType::text}, {"partition", ParameterType::partition},
           {"record", ParameterType::record, true}},
       {
        {{"group", ParameterType::text}, {"partition", ParameterType::partition},
            {"record", ParameterType::record, true}},
       }},
      {"processed", {},
       {"group", "topic", "partition", "record", "client", "member"},
       {{"group", ParameterType::text}, {"partition", ParameterType::partition},
           {"record", ParameterType::record, true}},
       {
        {{"group", ParameterType::text}, {"partition", ParameterType::partition},
            {"record", ParameterType::record, true}},
       }},
      {"transaction_committed", {},
       {"transactional_id", "client", "node"},
       {{"transactional_id", ParameterType::text, true}},
       {
        {{"transactional_id", ParameterType::text, true}},
       }},
      {"transaction_aborted", {},
       {"transactional_id", "client", "node"},
       {{"transactional_id", ParameterType::text, true}},
       {
        {{"transactional_id", ParameterType::text, true}},
       }},
      {"rebalance_started", {},
       {"group", "generation"},
       {{"group", ParameterType::text}},
       {
        {{"group", ParameterType::text}},
       }},
      {"group_stable", {},
       {"group", "generation"},
       {{"group", ParameterType::text}},
       {
        {{"group", ParameterType::text}},
       }},
      {"member_left", {},
       {"group", "member", "client"},
       {{"group", ParameterType::text}, {"member", ParameterType::text, true}},
       {
        {{"group", ParameterType::text}, {"member", ParameterType::text, true}},
       }},
      {"coordinator_moved", {},
       {"group", "node"},
       {{"group", ParameterType::text}},
       {
        {{"group", ParameterType::text}},
       }},
      {"reassignment", {},
       {"topic", "partition", "stage"},
       {{"partition", ParameterType::partition}, {"stage", ParameterType::stage, true}},
       {
        {{"partition", ParameterType::partition}, {"stage", ParameterType::stage, true}},
       }},
      {"leader_changed", {},
       {"topic", "partition", "node"},
       {{"partition", ParameterType::partition}},
       {
        {{"partition", ParameterType::partition}},
       }},
      {"node_stopped", {},
       {"node"},
       {{"node", ParameterType::number, true}},
       {
        {{"node", ParameterType::number, true}},
       }},
      {"node_started", {},
       {"node"},
       {{"node", ParameterType::number, true}},
       {
        {{"node", ParameterType::number, true}},
       }},
  };
  return table;
}

const std::vector<std::string_view>& stage_names() {
  static const std::vector<std::string_view> table{
      "replicas_added",
      "caught_up",
      "in_sync",
      "leader_moved",
      "completed",
  };
  return table;
}

const std::vector<std::string_view>& fault_names() {
  static const std::vector<std::string_view> table{
      "rebalance",
      "handover",
      "eviction",
      "leader_move",
      "coordinator_move",
      "lost_request",
      "lost_reply",
      "crash",
      "transaction_timeout",
      "lost_commit",
      "expired_offsets",
      "lost_write",
  };
  return table;
}

const std::vector<FaultSet>& fault_sets() {
  static const std::vector<FaultSet> table{
      {"default", default_faults()},
      {"graceful", graceful_faults()},
  };
  return table;
}

Faults default_faults() {
  return {Fault::rebalance, Fault::handover, Fault::eviction, Fault::leader_move,
      Fault::coordinator_move, Fault::lost_request, Fault::lost_reply};
}

Faults graceful_faults() {
  return {Fault::rebalance, Fault::handover};
}

}  // namespace mini_broker
