#include "tests/script/script.hpp"

#include "mini_broker/core/faults/actions/action_table.hpp"
#include "protocol/consumer_protocol.hpp"

namespace mini_broker {
namespace {

constexpr Millis script_start{1'700'000'000'000};

}  // namespace

Script::Script(ClusterOptions options) : broker(std::move(options), script_start) {
  for (const int node : broker.nodes.all()) broker.nodes.set_port({}, node, 9091 + node);
}

void Script::settle() {
  broker.settle();
  for (const Output& output : std::exchange(broker.connections.outputs(), {})) {
    if (output.kind != Output::Kind::send) continue;
    std::string frame;
    for (const protocol::Bytes& chunk : output.chunks) frame += chunk.view();
    std::int32_t id = 0;
    for (const char byte : frame.substr(4, 4)) id = id << 8 | static_cast<unsigned char>(byte);
    if (const auto slot = replies_.extract(id)) *slot.mapped() = protocol::Bytes(frame.substr(4));
  }
}

void Script::send_frame(const From& from, protocol::Bytes frame) {
  if (!is_connected(from)) {
    connections_[from] = ++connections_opened_;
    broker.connections.opened(
        {.connection = connections_opened_, .node = from.node, .host = "127.0.0.1"});
  }
  broker.connections.received(connections_.at(from), std::move(frame));
  settle();
}

void Script::hang_up(const From& from) {
  broker.connections.closed(connections_.at(from));
  settle();
}

bool Script::is_connected(const From& from) const {
  return connections_.contains(from) && broker.connections.is_open(connections_.at(from));
}

void Script::create_topic(const std::string& name, int partitions, int replicas,
                          Settings settings) {
  refuse_if(broker.topics.try_create(name, partitions, replicas, std::move(settings)));
  settle();
}

void Script::perform(const Action& action) {
  perform_action(broker, action);
  settle();
}

Rule Script::when(Point point, std::vector<Action> then) {
  return broker.rules.declare({std::move(point), std::move(then)});
}

bool Script::holds(const Condition& condition) { return !Watch(condition).check(broker); }

void Script::wait(Millis time) {
  broker.set_time(broker.pacing.now() + time);
  settle();
}

std::string Script::transcript() {
  std::string text = "\n";
  for (const Event& event : broker.journal.history(transcribed_).events) {
    if (event.kind != EventKind::rebalance_phase) text += describe(event) + '\n';
  }
  transcribed_ = broker.journal.last_sequence();
  return text;
}

protocol::JoinGroupRequest Script::join_request(const std::string& group,
                                                const std::vector<std::string>& topics,
                                                const std::string& assignor,
                                                const Partitions& owned) {
  return {.group_id = group,
          .session_timeout_ms = 10'000,
          .rebalance_timeout_ms = 60'000,
          .protocol_type = "consumer",
          .protocols = {{assignor, protocol::write_subscription(
                                       {.version = 1, .topics = topics, .owned = owned})}}};
}

Script::Joined Script::join(const From& from, protocol::JoinGroupRequest request) {
  if (request.member_id.empty() && !request.group_instance_id)
    request.member_id = call(from, request).member_id;
  auto reply = send(from, request);
  return {request.member_id.empty() && reply.arrived() ? reply.get().member_id : request.member_id,
          reply};
}

Reply<protocol::SyncGroupRequest> Script::sync(const From& from, const std::string& group,
                                               const Joined& member, const Assignment& assignment) {
  const protocol::JoinGroupResponse joined = member.reply.get();
  protocol::SyncGroupRequest request{.group_id = group,
                                     .generation_id = joined.generation_id,
                                     .member_id = joined.member_id,
                                     .protocol_type = joined.protocol_type,
                                     .protocol_name = joined.protocol_name};
  for (const auto& [id, partitions] : assignment) {
    request.assignments.push_back({id, protocol::write_assignment({.partitions = partitions})});
  }
  return send(from, request);
}

std::map<std::string, std::string> Script::stable_group(const std::string& group,
                                                        const Assignment& by_client) {
  perform(expect_members(group, static_cast<int>(by_client.size())));
  std::vector<std::string> topics;
  for (const auto& [name, topic] : broker.topics.all()) topics.push_back(name);
  std::map<std::string, Joined> members;
  std::map<std::string, std::string> ids;
  Assignment by_id;
  for (const auto& [client, partitions] : by_client) {
    const Joined& member =
        members.emplace(client, join(coordinator(client, group), join_request(group, topics)))
            .first->second;
    by_id[ids[client] = member.id] = partitions;
  }
  for (const auto& [client, member] : members)
    sync(coordinator(client, group), group, member, by_id);
  return ids;
}

From Script::coordinator(const std::string& client, const std::string& group) const {
  return {client, broker.groups.coordinator_of(group)};
}

protocol::Bytes Script::batch(const std::vector<std::string>& values,
                              protocol::BatchHeader header) {
  std::vector<protocol::Record> records;
  for (const std::string& value : values)
    records.push_back({std::ssize(records), script_start.count(), std::nullopt, value});
  return protocol::build_batch(header, records);
}

Reply<protocol::ProduceRequest> Script::produce(const From& from, const TopicPartition& partition,
                                                protocol::Bytes batch, int acks) {
  return send(from,
              protocol::ProduceRequest{
                  .acks = static_cast<std::int16_t>(acks),
                  .timeout_ms = 5000,
                  .topic_data = {{.name = partition.topic,
                                  .partition_data = {{partition.partition, std::move(batch)}}}}},
              11);
}

protocol::FetchRequest Script::fetch_request(const TopicPartition& partition, std::int64_t offset) {
  return {.max_wait_ms = 500,
          .min_bytes = 1,
          .topics = {{.topic = partition.topic,
                      .partitions = {{.partition = partition.partition,
                                      .fetch_offset = offset,
                                      .partition_max_bytes = 1 << 20}}}}};
}

Reply<protocol::FetchRequest> Script::fetch(const From& from, const TopicPartition& partition,
                                            std::int64_t offset) {
  return send(from, fetch_request(partition, offset), 12);
}

std::vector<std::int64_t> Script::offsets_in(const protocol::FetchResponse& reply) {
  std::vector<std::int64_t> offsets;
  for (const protocol::Bytes& chunk : reply.responses.at(0).partitions.at(0).records) {
    for (const protocol::Bytes& batch : protocol::split_batches(chunk)) {
      for (const auto& record : protocol::read_records(batch)) offsets.push_back(record.offset);
    }
  }
  return offsets;
}

}  // namespace mini_broker
