#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <mini_broker/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::json {
namespace {

Json write_node(const NodeSnapshot& node) {
  Json object;
  object["id"] = node.id;
  object["running"] = node.running;
  return object;
}

NodeSnapshot read_node(const Input& input) {
  input.allow_only({"id", "running"});
  return {.id = input.at("id").small_number(0), .running = input.at("running").flag()};
}

Json write_partitions(const std::vector<PartitionSnapshot>& partitions) {
  Json list = Json::array();
  for (const PartitionSnapshot& partition : partitions) {
    Json object;
    object["partition"] = list.size();
    object["leader"] = partition.leader;
    object["leader_epoch"] = partition.leader_epoch;
    object["replicas"] = partition.replicas;
    object["in_sync"] = partition.in_sync;
    if (!partition.reassignment.empty()) object["reassignment"] = partition.reassignment;
    if (!partition.adding.empty()) object["adding"] = partition.adding;
    if (!partition.removing.empty()) object["removing"] = partition.removing;
    object["log_start"] = partition.log_start;
    object["high_watermark"] = partition.high_watermark;
    object["log_end"] = partition.log_end;
    list.push_back(std::move(object));
  }
  return list;
}

std::vector<PartitionSnapshot> read_partitions(const Input& list) {
  int expected = 0;
  return list.list([&](const Input& input) {
    input.allow_only({"partition", "leader", "leader_epoch", "replicas", "in_sync", "reassignment",
                      "adding", "removing", "log_start", "high_watermark", "log_end"});
    const Input number = input.at("partition");
    if (number.small_number(0) != expected) number.refuse_all_but(fmt::to_string(expected));
    ++expected;
    PartitionSnapshot partition;
    partition.leader = input.at("leader").small_number(-1);
    partition.leader_epoch = input.at("leader_epoch").small_number(-1);
    partition.replicas = read_numbers(input.at("replicas"));
    partition.in_sync = read_numbers(input.at("in_sync"));
    if (const auto field = input.find("reassignment")) partition.reassignment = field->text();
    if (const auto field = input.find("adding")) partition.adding = read_numbers(*field);
    if (const auto field = input.find("removing")) partition.removing = read_numbers(*field);
    partition.log_start = input.at("log_start").number(0);
    partition.high_watermark = input.at("high_watermark").number(0);
    partition.log_end = input.at("log_end").number(0);
    return partition;
  });
}

Json write_shared(const SharedRecords& records) {
  Json object;
  object["topic"] = encode_name(records.partition.topic);
  object["partition"] = records.partition.partition;
  object["first"] = records.first;
  object["last"] = records.last;
  object["delivery_count"] = records.delivery_count;
  object["finished"] = records.finished;
  if (records.locked_by) object["locked_by"] = encode_name(*records.locked_by);
  return object;
}

SharedRecords read_shared(const Input& input) {
  input.allow_only(
      {"topic", "partition", "first", "last", "delivery_count", "finished", "locked_by"});
  SharedRecords records{read_partition(input), input.at("first").number(0),
                        input.at("last").number(0), input.at("delivery_count").small_number(0),
                        input.at("finished").flag()};
  if (const auto field = input.find("locked_by")) records.locked_by = field->name();
  return records;
}

Json write_group(const GroupSnapshot& group) {
  Json object;
  object["state"] = group.state;
  object["generation"] = group.generation;
  object["coordinator"] = group.coordinator;
  object["assignor"] = encode_name(group.assignor);
  object["members"] = write_assignment(group.members);
  Json& committed = object["committed"] = Json::array();
  for (const auto& [partition, offset] : group.committed) {
    Json& commit = committed.emplace_back();
    commit["topic"] = encode_name(partition.topic);
    commit["partition"] = partition.partition;
    commit["offset"] = offset;
  }
  for (const SharedRecords& records : group.in_flight)
    object["in_flight"].push_back(write_shared(records));
  return object;
}

GroupSnapshot read_group(const Input& input) {
  input.allow_only(
      {"state", "generation", "coordinator", "assignor", "members", "committed", "in_flight"});
  GroupSnapshot group;
  group.state = input.at("state").text();
  group.generation = input.at("generation").small_number(-1);
  group.coordinator = input.at("coordinator").small_number(-1);
  group.assignor = input.at("assignor").name();
  group.members = read_assignment(input.at("members"));
  const auto commits = input.at("committed").list([](const Input& commit) {
    commit.allow_only({"topic", "partition", "offset"});
    // Kafka stores whatever offset a client commits.
    return std::pair(read_partition(commit), commit.at("offset").number());
  });
  group.committed.insert(commits.begin(), commits.end());
  if (const auto field = input.find("in_flight")) group.in_flight = field->list(read_shared);
  return group;
}

}  // namespace

Snapshot read_snapshot(const Input& input) {
  input.allow_only({"nodes", "topics", "groups"});
  Snapshot snapshot;
  snapshot.nodes = input.at("nodes").list(read_node);
  for (const auto& [name, topic] : input.at("topics").entries()) {
    snapshot.topics[name] = read_partitions(topic);
  }
  for (const auto& [name, group] : input.at("groups").entries()) {
    snapshot.groups[name] = read_group(group);
  }
  return snapshot;
}

}  // namespace mini_broker::json

namespace mini_broker {

std::string to_json(const Snapshot& snapshot) {
  json::Json object;
  json::Json& nodes = object["nodes"] = json::Json::array();
  for (const NodeSnapshot& node : snapshot.nodes) nodes.push_back(json::write_node(node));
  json::Json& topics = object["topics"] = json::Json::object();
  for (const auto& [name, partitions] : snapshot.topics) {
    topics[json::encode_name(name)] = json::write_partitions(partitions);
  }
  json::Json& groups = object["groups"] = json::Json::object();
  for (const auto& [name, group] : snapshot.groups) {
    groups[json::encode_name(name)] = json::write_group(group);
  }
  return json::indented(object);
}

Snapshot snapshot_from_json(std::string_view text) {
  const json::Json document = json::parse(text);
  return json::read_snapshot(json::Input(document));
}

}  // namespace mini_broker
