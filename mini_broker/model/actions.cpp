#include <mini_broker/actions.hpp>

#include "mini_broker/model/term_builder.hpp"

namespace mini_broker {

Action rebalance(std::string group) { return Make("rebalance").group(std::move(group)); }

Action evict_member(std::string group, std::string member) {
  return Make("evict_member").group(std::move(group)).with("member", std::move(member));
}

Action add_member(std::string group, std::string member, std::vector<std::string> topics) {
  return Make("add_member")
      .group(std::move(group))
      .with("member", std::move(member))
      .with("topics", std::move(topics));
}

Action remove_member(std::string group, std::string member) {
  return Make("remove_member").group(std::move(group)).with("member", std::move(member));
}

Action expect_members(std::string group, int count) {
  return Make("expect_members").group(std::move(group)).with("count", count);
}

Action assign(std::string group, Assignment members) {
  return Make("assign").group(std::move(group)).with("members", std::move(members));
}

Action move_coordinator(std::string group, std::optional<int> to, std::string gate) {
  return Make("move_coordinator")
      .group(std::move(group))
      .with("to", to)
      .with("gate", std::move(gate));
}

Action lose_commits(std::string group, int count) {
  return Make("lose_commits").group(std::move(group)).with("count", count);
}

Action lose_commits(std::string group, TopicPartition partition, Record record) {
  return Make("lose_commits").group(std::move(group)).at(std::move(partition), record);
}

Action expire_offsets(std::string group) { return Make("expire_offsets").group(std::move(group)); }

Action abort_transaction(std::string transactional_id) {
  return Make("abort_transaction").with("transactional_id", std::move(transactional_id));
}

Action fence_producer(std::string transactional_id) {
  return Make("fence_producer").with("transactional_id", std::move(transactional_id));
}

Action move_transaction_coordinator(std::string transactional_id, std::optional<int> to,
                                    std::string gate) {
  return Make("move_transaction_coordinator")
      .with("transactional_id", std::move(transactional_id))
      .with("to", to)
      .with("gate", std::move(gate));
}

Action move_leader() { return Make("move_leader"); }

Action move_leader(TopicPartition partition, std::optional<int> to) {
  return Make("move_leader").at(std::move(partition)).with("to", to);
}

Action reassign(TopicPartition partition, std::vector<int> replicas, std::optional<Stage> stop_at) {
  return Make("reassign")
      .at(std::move(partition))
      .with("replicas", std::move(replicas))
      .with("stop_at", stop_at);
}

Action step_reassignment(TopicPartition partition) {
  return Make("step_reassignment").at(std::move(partition));
}

Action resume_reassignment(TopicPartition partition, std::optional<Stage> stop_at) {
  return Make("resume_reassignment").at(std::move(partition)).with("stop_at", stop_at);
}

Action cancel_reassignment(TopicPartition partition) {
  return Make("cancel_reassignment").at(std::move(partition));
}

Action lag_replica(TopicPartition partition, int node) {
  return Make("lag_replica").at(std::move(partition)).with("node", node);
}

Action catch_up(TopicPartition partition, int node) {
  return Make("catch_up").at(std::move(partition)).with("node", node);
}

Action elect_unclean(TopicPartition partition, std::optional<int> to,
                     std::optional<Offset> log_end) {
  return Make("elect_unclean").at(std::move(partition)).with("to", to).with("log_end", log_end);
}

Action stop_node(std::optional<int> node) { return Make("stop_node").with("node", node); }

Action start_node(std::optional<int> node) { return Make("start_node").with("node", node); }

Action rolling_restart() { return Make("rolling_restart"); }

Action add_partitions(std::string topic, int count) {
  return Make("add_partitions").with("topic", std::move(topic)).with("count", count);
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
  return Make("trim").at(std::move(partition)).with("before", before);
}

Action stale_metadata(std::string client) {
  return Make("stale_metadata").client(std::move(client));
}

Action fresh_metadata(std::string client) {
  return Make("fresh_metadata").client(std::move(client));
}

Action fail(std::string error) { return Make("fail").with("error", std::move(error)); }

Action hold(std::string gate) { return Make("hold").with("gate", std::move(gate)); }

Action release(std::string gate) { return Make("release").with("gate", std::move(gate)); }

Action delay(std::chrono::milliseconds time) { return Make("delay").ms(time); }

Action throttle(std::chrono::milliseconds time) { return Make("throttle").ms(time); }

Action disconnect(std::string client) { return Make("disconnect").client(std::move(client)); }

Action cut_off(std::string client, int node) {
  return Make("cut_off").client(std::move(client)).with("node", node);
}

Action silence(std::string client) { return Make("silence").client(std::move(client)); }

Action crash(std::string client) { return Make("crash").client(std::move(client)); }

Action restore(std::string client) { return Make("restore").client(std::move(client)); }

Action advance(std::chrono::milliseconds time) { return Make("advance").ms(time); }

Action append(std::string topic, std::vector<Message> records) {
  return Make("append").with("topic", std::move(topic)).with("records", std::move(records));
}

Action commit(std::string group, TopicPartition partition, Offset offset) {
  return Make("commit").group(std::move(group)).at(std::move(partition)).with("offset", offset);
}

}  // namespace mini_broker
