#include <mini_broker/points.hpp>

#include "mini_broker/model/term_builder.hpp"

namespace mini_broker {

Point about_to_append(TopicPartition partition, std::optional<Record> record) {
  return Make("about_to_append").at(std::move(partition), record);
}

Point appended(TopicPartition partition, std::optional<Record> record) {
  return Make("appended").at(std::move(partition), record);
}

Point about_to_deliver(TopicPartition partition, std::optional<Record> record) {
  return Make("about_to_deliver").at(std::move(partition), record);
}

Point about_to_deliver(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("about_to_deliver").group(std::move(group)).at(std::move(partition), record);
}

Point delivered(TopicPartition partition, std::optional<Record> record) {
  return Make("delivered").at(std::move(partition), record);
}

Point delivered(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("delivered").group(std::move(group)).at(std::move(partition), record);
}

Point about_to_commit(std::string group) { return Make("about_to_commit").group(std::move(group)); }

Point about_to_commit(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("about_to_commit").group(std::move(group)).at(std::move(partition), record);
}

Point committed(std::string group) { return Make("committed").group(std::move(group)); }

Point committed(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("committed").group(std::move(group)).at(std::move(partition), record);
}

Point processing(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("processing").group(std::move(group)).at(std::move(partition), record);
}

Point processed(std::string group, TopicPartition partition, std::optional<Record> record) {
  return Make("processed").group(std::move(group)).at(std::move(partition), record);
}

Point member_joining(std::string group, std::string member) {
  return Make("member_joining").group(std::move(group)).with("member", std::move(member));
}

Point rebalance_started(std::string group) {
  return Make("rebalance_started").group(std::move(group));
}

Point about_to_assign(std::string group) { return Make("about_to_assign").group(std::move(group)); }

Point group_stable(std::string group) { return Make("group_stable").group(std::move(group)); }

Point member_left(std::string group, std::string member) {
  return Make("member_left").group(std::move(group)).with("member", std::move(member));
}

Point coordinator_moved(std::string group) {
  return Make("coordinator_moved").group(std::move(group));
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

Point reassignment(TopicPartition partition, std::optional<Stage> stage) {
  return Make("reassignment").at(std::move(partition)).with("stage", stage);
}

Point leader_changed(TopicPartition partition) {
  return Make("leader_changed").at(std::move(partition));
}

Point node_stopped(std::optional<int> node) { return Make("node_stopped").with("node", node); }

Point node_started(std::optional<int> node) { return Make("node_started").with("node", node); }

Point request(std::string api) { return Make("request").with("api", std::move(api)); }

Point reply(std::string api) { return Make("reply").with("api", std::move(api)); }

}  // namespace mini_broker
