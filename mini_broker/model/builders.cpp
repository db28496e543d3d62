// Generated from mini_broker/model/vocabulary.toml by ./dev generate. Do not edit.
// clang-format off
#include <mini_broker/actions.hpp>
#include <mini_broker/conditions.hpp>
#include <mini_broker/points.hpp>

#include "mini_broker/model/term_builder.hpp"

namespace mini_broker {

Point about_to_append(TopicPartition partition, std::optional<Record> record) {
  return Make("about_to_append").with("partition", std::move(partition)).with("record", record);
}

Point appended(TopicPartition partition, std::optional<Record> record) {
  return Make("appended").with("partition", std::move(partition)).with("record", record);
}

Point about_to_deliver(TopicPartition partition, std::optional<Record> record) {
  return Make("about_to_deliver").with("partition", std::move(partition)).with("record", record);
}

Point about_to_deliver(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("about_to_deliver").with("group", std::move(group))
      .with("partition", std::move(partition)).with("record", record);
}

Point delivered(TopicPartition partition, std::optional<Record> record) {
  return Make("delivered").with("partition", std::move(partition)).with("record", record);
}

Point delivered(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("delivered").with("group", std::move(group)).with("partition", std::move(partition))
      .with("record", record);
}

Point about_to_commit(std::string group) {
  return Make("about_to_commit").with("group", std::move(group));
}

Point about_to_commit(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("about_to_commit").with("group", std::move(group))
      .with("partition", std::move(partition)).with("record", record);
}

Point committed(std::string group) {
  return Make("committed").with("group", std::move(group));
}

Point committed(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("committed").with("group", std::move(group)).with("partition", std::move(partition))
      .with("record", record);
}

Point processing(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("processing").with("group", std::move(group)).with("partition", std::move(partition))
      .with("record", record);
}

Point processed(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("processed").with("group", std::move(group)).with("partition", std::move(partition))
      .with("record", record);
}

Point about_to_commit_transaction(std::string transactional_id) {
  return Make("about_to_commit_transaction").with("transactional_id", std::move(transactional_id));
}

Point transaction_committed(std::string transactional_id) {
  return Make("transaction_committed").with("transactional_id", std::move(transactional_id));
}

Point about_to_abort_transaction(std::string transactional_id) {
  return Make("about_to_abort_transaction").with("transactional_id", std::move(transactional_id));
}

Point transaction_aborted(std::string transactional_id) {
  return Make("transaction_aborted").with("transactional_id", std::move(transactional_id));
}

Point member_joining(std::string group, std::string member) {
  return Make("member_joining").with("group", std::move(group)).with("member", std::move(member));
}

Point rebalance_started(std::string group) {
  return Make("rebalance_started").with("group", std::move(group));
}

Point about_to_assign(std::string group) {
  return Make("about_to_assign").with("group", std::move(group));
}

Point group_stable(std::string group) {
  return Make("group_stable").with("group", std::move(group));
}

Point member_left(std::string group, std::string member) {
  return Make("member_left").with("group", std::move(group)).with("member", std::move(member));
}

Point coordinator_moved(std::string group) {
  return Make("coordinator_moved").with("group", std::move(group));
}

Point about_to_acknowledge(std::string group) {
  return Make("about_to_acknowledge").with("group", std::move(group));
}

Point about_to_acknowledge(std::string group, TopicPartition partition,
    std::optional<Record> record) {
  return Make("about_to_acknowledge").with("group", std::move(group))
      .with("partition", std::move(partition)).with("record", record);
}

Point acknowledged(std::string group) {
  return Make("acknowledged").with("group", std::move(group));
}

Point acknowledged(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("acknowledged").with("group", std::move(group))
      .with("partition", std::move(partition)).with("record", record);
}

Point released(std::string group) {
  return Make("released").with("group", std::move(group));
}

Point released(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("released").with("group", std::move(group)).with("partition", std::move(partition))
      .with("record", record);
}

Point delivery_limit_reached(std::string group) {
  return Make("delivery_limit_reached").with("group", std::move(group));
}

Point delivery_limit_reached(std::string group, TopicPartition partition,
    std::optional<Record> record) {
  return Make("delivery_limit_reached").with("group", std::move(group))
      .with("partition", std::move(partition)).with("record", record);
}

Point reassignment(TopicPartition partition, std::optional<Stage> stage) {
  return Make("reassignment").with("partition", std::move(partition)).with("stage", stage);
}

Point leader_changed(TopicPartition partition) {
  return Make("leader_changed").with("partition", std::move(partition));
}

Point node_stopped(std::optional<int> node) {
  return Make("node_stopped").with("node", node);
}

Point node_started(std::optional<int> node) {
  return Make("node_started").with("node", node);
}

Point request(std::string api) {
  return Make("request").with("api", std::move(api));
}

Point reply(std::string api) {
  return Make("reply").with("api", std::move(api));
}

Point registry_call(std::string path) {
  return Make("registry_call").with("path", std::move(path));
}

Action rebalance(std::string group) {
  return Make("rebalance").with("group", std::move(group));
}

Action evict_member(std::string group, std::string member) {
  return Make("evict_member").with("group", std::move(group)).with("member", std::move(member));
}

Action add_member(std::string group, std::string member, std::vector<std::string> topics) {
  return Make("add_member").with("group", std::move(group)).with("member", std::move(member))
      .with("topics", std::move(topics));
}

Action remove_member(std::string group, std::string member) {
  return Make("remove_member").with("group", std::move(group)).with("member", std::move(member));
}

Action expect_members(std::string group, int count) {
  return Make("expect_members").with("group", std::move(group)).with("count", count);
}

Action assign(std::string group, Assignment members) {
  return Make("assign").with("group", std::move(group)).with("members", std::move(members));
}

Action move_coordinator(std::string group, std::optional<int> to, std::string gate) {
  return Make("move_coordinator").with("group", std::move(group)).with("to", to)
      .with("gate", std::move(gate));
}

Action lose_commits(std::string group, int count) {
  return Make("lose_commits").with("group", std::move(group)).with("count", count);
}

Action lose_commits(std::string group, TopicPartition partition, Record record) {
  return Make("lose_commits").with("group", std::move(group))
      .with("partition", std::move(partition)).with("record", record);
}

Action expire_offsets(std::string group) {
  return Make("expire_offsets").with("group", std::move(group));
}

Action configure_group(std::string group, Settings config) {
  return Make("configure_group").with("group", std::move(group)).with("config", std::move(config));
}

Action expire_locks(std::string group) {
  return Make("expire_locks").with("group", std::move(group));
}

Action expire_locks(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("expire_locks").with("group", std::move(group))
      .with("partition", std::move(partition)).with("record", record);
}

Action abort_transaction(std::string transactional_id) {
  return Make("abort_transaction").with("transactional_id", std::move(transactional_id));
}

Action fence_producer(std::string transactional_id) {
  return Make("fence_producer").with("transactional_id", std::move(transactional_id));
}

Action move_transaction_coordinator(std::string transactional_id, std::optional<int> to,
    std::string gate) {
  return Make("move_transaction_coordinator").with("transactional_id", std::move(transactional_id))
      .with("to", to).with("gate", std::move(gate));
}

Action move_leader(std::optional<int> to) {
  return Make("move_leader").with("to", to);
}

Action move_leader(TopicPartition partition, std::optional<int> to) {
  return Make("move_leader").with("partition", std::move(partition)).with("to", to);
}

Action reassign(TopicPartition partition, std::vector<int> replicas, std::optional<Stage> stop_at) {
  return Make("reassign").with("partition", std::move(partition))
      .with("replicas", std::move(replicas)).with("stop_at", stop_at);
}

Action step_reassignment(TopicPartition partition) {
  return Make("step_reassignment").with("partition", std::move(partition));
}

Action resume_reassignment(TopicPartition partition, std::optional<Stage> stop_at) {
  return Make("resume_reassignment").with("partition", std::move(partition))
      .with("stop_at", stop_at);
}

Action cancel_reassignment(TopicPartition partition) {
  return Make("cancel_reassignment").with("partition", std::move(partition));
}

Action lag_replica(TopicPartition partition, int node) {
  return Make("lag_replica").with("partition", std::move(partition)).with("node", node);
}

Action catch_up(TopicPartition partition, int node) {
  return Make("catch_up").with("partition", std::move(partition)).with("node", node);
}

Action elect_unclean(TopicPartition partition, std::optional<int> to,
    std::optional<Offset> log_end) {
  return Make("elect_unclean").with("partition", std::move(partition)).with("to", to)
      .with("log_end", log_end);
}

Action stop_node(std::optional<int> node) {
  return Make("stop_node").with("node", node);
}

Action start_node(std::optional<int> node) {
  return Make("start_node").with("node", node);
}

Action rolling_restart() {
  return Make("rolling_restart");
}

Action move_node(std::optional<int> node) {
  return Make("move_node").with("node", node);
}

Action add_node() {
  return Make("add_node");
}

Action remove_node(std::optional<int> node) {
  return Make("remove_node").with("node", node);
}

Action grow_cluster(int count) {
  return Make("grow_cluster").with("count", count);
}

Action stale_metadata(std::string client) {
  return Make("stale_metadata").with("client", std::move(client));
}

Action fresh_metadata(std::string client) {
  return Make("fresh_metadata").with("client", std::move(client));
}

Action add_partitions(std::string topic, int count) {
  return Make("add_partitions").with("topic", std::move(topic)).with("count", count);
}

Action withhold_partition(std::string topic) {
  return Make("withhold_partition").with("topic", std::move(topic));
}

Action release_partition(std::string topic) {
  return Make("release_partition").with("topic", std::move(topic));
}

Action delete_topic(std::string topic) {
  return Make("delete_topic").with("topic", std::move(topic));
}

Action configure_topic(std::string topic, Settings config) {
  return Make("configure_topic").with("topic", std::move(topic)).with("config", std::move(config));
}

Action compact(std::string topic, std::optional<int> partition) {
  return Make("compact").with("topic", std::move(topic)).with("partition", partition);
}

Action trim(TopicPartition partition, Record before) {
  return Make("trim").with("partition", std::move(partition)).with("before", before);
}

Action fail(std::string error) {
  return Make("fail").with("error", std::move(error));
}

Action corrupt() {
  return Make("corrupt");
}

Action hold(std::string gate) {
  return Make("hold").with("gate", std::move(gate));
}

Action release(std::string gate) {
  return Make("release").with("gate", std::move(gate));
}

Action delay(std::chrono::milliseconds ms) {
  return Make("delay").with("ms", ms);
}

Action throttle(std::chrono::milliseconds ms) {
  return Make("throttle").with("ms", ms);
}

Action disconnect(std::string client, std::optional<int> node) {
  return Make("disconnect").with("client", std::move(client)).with("node", node);
}

Action cut_off(std::string client, int node) {
  return Make("cut_off").with("client", std::move(client)).with("node", node);
}

Action silence(std::string client) {
  return Make("silence").with("client", std::move(client));
}

Action crash(std::string client) {
  return Make("crash").with("client", std::move(client));
}

Action restore(std::string client) {
  return Make("restore").with("client", std::move(client));
}

Action fail_registry_call(int status) {
  return Make("fail_registry_call").with("status", status);
}

Action refuse_registry_calls(std::chrono::milliseconds ms) {
  return Make("refuse_registry_calls").with("ms", ms);
}

Action allow(std::string principal, std::string operation, std::string resource, std::string host) {
  return Make("allow").with("principal", std::move(principal))
      .with("operation", std::move(operation)).with("resource", std::move(resource))
      .with("host", std::move(host));
}

Action deny(std::string principal, std::string operation, std::string resource, std::string host) {
  return Make("deny").with("principal", std::move(principal))
      .with("operation", std::move(operation)).with("resource", std::move(resource))
      .with("host", std::move(host));
}

Action remove_acls(std::string principal, std::string resource) {
  return Make("remove_acls").with("principal", std::move(principal))
      .with("resource", std::move(resource));
}

Action set_quota(Settings config, std::string client, std::string user) {
  return Make("set_quota").with("config", std::move(config)).with("client", std::move(client))
      .with("user", std::move(user));
}

Action stop_instance(std::string client) {
  return Make("stop_instance").with("client", std::move(client));
}

Action start_instance(std::string client) {
  return Make("start_instance").with("client", std::move(client));
}

Action freeze_instance(std::string client) {
  return Make("freeze_instance").with("client", std::move(client));
}

Action thaw_instance(std::string client) {
  return Make("thaw_instance").with("client", std::move(client));
}

Action restart_on_exit() {
  return Make("restart_on_exit");
}

Action let_time_pass(std::chrono::milliseconds ms) {
  return Make("let_time_pass").with("ms", ms);
}

Action await_heartbeat(std::string group) {
  return Make("await_heartbeat").with("group", std::move(group));
}

Action await_caught_up(std::string group, std::chrono::milliseconds ms) {
  return Make("await_caught_up").with("group", std::move(group)).with("ms", ms);
}

Action ration(std::string group, int count) {
  return Make("ration").with("group", std::move(group)).with("count", count);
}

Action delay_heartbeats(std::chrono::milliseconds ms, std::string client) {
  return Make("delay_heartbeats").with("ms", ms).with("client", std::move(client));
}

Action refuse_writes(std::chrono::milliseconds ms) {
  return Make("refuse_writes").with("ms", ms);
}

Action reorder_messages(int seed) {
  return Make("reorder_messages").with("seed", seed);
}

Action advance(std::chrono::milliseconds ms) {
  return Make("advance").with("ms", ms);
}

Action append(std::string topic, std::vector<Message> records, std::optional<int> partition) {
  return Make("append").with("topic", std::move(topic)).with("records", std::move(records))
      .with("partition", partition);
}

Action commit(std::string group, TopicPartition partition, Offset offset) {
  return Make("commit").with("group", std::move(group)).with("partition", std::move(partition))
      .with("offset", offset);
}

Condition fetching(std::string group) {
  return Make("fetching").with("group", std::move(group));
}

Condition drained(std::string group, std::vector<std::string> topics) {
  return Make("drained").with("group", std::move(group)).with("topics", std::move(topics));
}

Condition has_members(std::string group, int count) {
  return Make("has_members").with("group", std::move(group)).with("count", count);
}

Condition assigned(std::string group, Assignment members) {
  return Make("assigned").with("group", std::move(group)).with("members", std::move(members));
}

Condition not_rebalancing(std::string group) {
  return Make("not_rebalancing").with("group", std::move(group));
}

Condition stable_assignment(std::string topic) {
  return Make("stable_assignment").with("topic", std::move(topic));
}

Condition has_records(std::string topic, int count) {
  return Make("has_records").with("topic", std::move(topic)).with("count", count);
}

Condition has_record(std::string topic, std::string containing, std::string key) {
  return Make("has_record").with("topic", std::move(topic))
      .with("containing", std::move(containing)).with("key", std::move(key));
}

Condition held(std::string gate, std::optional<int> count) {
  return Make("held").with("gate", std::move(gate)).with("count", count);
}

Condition queued(std::string gate, std::string api, std::optional<int> count) {
  return Make("queued").with("gate", std::move(gate)).with("api", std::move(api))
      .with("count", count);
}

Condition fired(Rule rule, int count) {
  return Make("fired").with("rule", rule).with("count", count);
}

Point Point::topic(std::string name) const {
  return narrowed(*this, "topic", std::move(name));
}

Point Point::partition(TopicPartition partition) const {
  return narrowed(*this, "partition", std::move(partition));
}

Point Point::record(Record record) const {
  return narrowed(*this, "record", record);
}

Point Point::client(std::string name) const {
  return narrowed(*this, "client", std::move(name));
}

Point Point::node(int number) const {
  return narrowed(*this, "node", number);
}

Point Point::transactional_id(std::string name) const {
  return narrowed(*this, "transactional_id", std::move(name));
}

Point Point::group(std::string name) const {
  return narrowed(*this, "group", std::move(name));
}

Point Point::member(std::string name) const {
  return narrowed(*this, "member", std::move(name));
}

Point Point::generation(int number) const {
  return narrowed(*this, "generation", number);
}

Point Point::stage(Stage stage) const {
  return narrowed(*this, "stage", stage);
}

Point Point::api(std::string name) const {
  return narrowed(*this, "api", std::move(name));
}

Point Point::path(std::string name) const {
  return narrowed(*this, "path", std::move(name));
}

Point Point::method(std::string name) const {
  return narrowed(*this, "method", std::move(name));
}

}  // namespace mini_broker
