// Whether ten times the job takes ten times the time and memory.
#include <future>
#include <list>

#include <fmt/format.h>
#include <mini_broker/page.hpp>
#include <mini_broker/report.hpp>
#include <mini_broker/trace.hpp>

#include "mini_broker/runtime/net/runtime.hpp"
#include "protocol/consumer_protocol.hpp"
#include "tests/bench/core/sides.hpp"
#include "tests/wire/raw_socket.hpp"

namespace bench {
namespace {

namespace wire = mini_broker::protocol;

// A job of some size. It calls `at_peak` while it holds the most.
using Job = void (*)(int size, const std::function<void()>& at_peak);

template <class Response>
Response accepted(Response reply) {
  const wire::ErrorCode error = first_error(reply);
  if (error != wire::ErrorCode::none) throw std::runtime_error(std::string(name_of(error)));
  return reply;
}

void use_partitions(int count, const std::function<void()>& at_peak) {
  Ours side({count, 1});
  std::vector<mini_broker::Message> records = mini_broker::numbered(count);
  wire::FetchRequest fetch{.topics = {{side.topic}}};
  wire::OffsetCommitRequest commit{.group_id = "g", .topics = {{side.topic}}};
  for (int partition = 0; partition < count; ++partition) {
    records[partition].partition = partition;
    fetch.topics[0].partitions.push_back({.partition = partition, .partition_max_bytes = 1000});
    commit.topics[0].partitions.push_back({partition, 1});
  }
  side.cluster.topic(side.topic).append(std::move(records));
  support::RawSocket socket(side.bootstrap);
  accepted(socket.call(wire::MetadataRequest{.topics = {{{.name = side.topic}}}}, 8));
  accepted(socket.call(fetch, 11));
  accepted(socket.call(commit, 7));
  static_cast<void>(side.cluster.snapshot());
  at_peak();
}

// They all join, get a partition each, and leave.
void use_classic_members(int count, const std::function<void()>& at_peak) {
  Ours side({count, 1});
  side.cluster.perform(mini_broker::expect_members("g", count));
  std::list<support::RawSocket> sockets;
  const wire::JoinGroupRequest join{
      .group_id = "g",
      .session_timeout_ms = 45'000,
      .protocol_type = "consumer",
      .protocols = {{"range", wire::write_subscription({.topics = {side.topic}})}}};
  for (int i = 0; i < count; ++i) sockets.emplace_back(side.bootstrap).send(join, 3);
  std::vector<std::string> ids;
  for (auto& socket : sockets) {
    const auto joined = accepted(socket.receive<wire::JoinGroupRequest>(3));
    wire::SyncGroupRequest sync{"g", joined.generation_id, ids.emplace_back(joined.member_id)};
    for (const auto& member : joined.members) {
      const int partition = static_cast<int>(sync.assignments.size());
      sync.assignments.push_back(
          {member.member_id, wire::write_assignment({.partitions = {{side.topic, {partition}}}})});
    }
    socket.send(sync, 2);
  }
  for (auto& socket : sockets) accepted(socket.receive<wire::SyncGroupRequest>(2));
  at_peak();
  for (const std::string& id : ids)
    accepted(sockets.front().call(wire::LeaveGroupRequest{"g", id}, 2));
}

// The same under KIP-848.
void use_consumer_members(int count, const std::function<void()>& at_peak) {
  Ours side({count, 1});
  side.cluster.perform(mini_broker::expect_members("g", count));
  std::list<std::pair<support::RawSocket, wire::ConsumerGroupHeartbeatRequest>> members;
  for (int i = 0; i < count; ++i) {
    members.emplace_back(
        side.bootstrap,
        wire::ConsumerGroupHeartbeatRequest{
            .group_id = "g",
            .member_id = fmt::format("member{}", i),
            .rebalance_timeout_ms = 45'000,
            .subscribed_topic_names = {{side.topic}},
            .topic_partitions = std::vector<wire::ConsumerGroupHeartbeatRequest::Topic>{}});
  }
  const auto all_beat = [&] {
    for (auto& [socket, beat] : members) {
      const auto reply = accepted(socket.call(beat, 1));
      beat = {beat.group_id, beat.member_id, reply.member_epoch};
    }
  };
  while (side.cluster.why_not(mini_broker::not_rebalancing("g")) ||
         members.front().second.member_epoch == 0) {
    all_beat();
  }
  at_peak();
  for (auto& [socket, beat] : members) beat.member_epoch = -1;
  all_beat();
}

void add_and_delete_topics(mini_broker::Cluster& cluster, int count,
                           const std::function<void()>& between) {
  for (int i = 0; i < count; ++i) {
    const std::string name = fmt::format("t{}", i);
    cluster.create_topic(name);
    cluster.perform(mini_broker::commit(name, {name, 0}, mini_broker::Offset{0}));
  }
  between();
  for (int i = 0; i < count; ++i) cluster.perform(mini_broker::delete_topic(fmt::format("t{}", i)));
}

void use_topics(int count, const std::function<void()>& at_peak) {
  Ours side;
  add_and_delete_topics(side.cluster, count, at_peak);
}

void show_topics(int count, const std::function<void()>& at_peak) {
  Ours side;
  add_and_delete_topics(side.cluster, count, [] {});
  const mini_broker::History history = side.cluster.history();
  static_cast<void>(mini_broker::check(history));
  static_cast<void>(mini_broker::timeline_page(history, side.cluster.snapshot()));
  static_cast<void>(mini_broker::to_otlp_json(history));
  at_peak();
}

void drain_partitions(int count, const std::function<void()>& at_peak) {
  std::promise<bool> is_drained;
  Ours side({count, 1});
  std::vector<mini_broker::Message> records = mini_broker::numbered(count);
  for (int partition = 0; partition < count; ++partition) records[partition].partition = partition;
  side.cluster.topic(side.topic).append(std::move(records));
  mini_broker::Runtime::of(side.cluster)
      .wait(mini_broker::drained("g"), std::chrono::minutes{10},
            [&](const auto& failure) { is_drained.set_value(!failure); });
  for (int partition = 0; partition < count; ++partition)
    side.cluster.perform(mini_broker::commit("g", {side.topic, partition}, mini_broker::Offset{1}));
  if (!is_drained.get_future().get()) throw std::runtime_error("the group did not drain");
  at_peak();
}

void use_clusters(int count, const std::function<void()>& at_peak) {
  const std::list<Ours> clusters(count);
  for (const Ours& side : clusters)
    accepted(support::RawSocket(side.bootstrap).call(wire::MetadataRequest{}, 8));
  at_peak();
}

void compare_sizes(const std::string& what, int size, Job job) {
  const auto cpu = [job](int count) {
    return Contender{fmt::format("{}", count), [=] {
                       const double before = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
                       job(count, [] {});
                       return clock_ms(CLOCK_PROCESS_CPUTIME_ID) - before;
                     }};
  };
  const auto memory = [job](int count) {
    return Contender{fmt::format("{}", count), [=] {
                       const double before = heap_kb();
                       double added = 0;
                       job(count, [&] { added = heap_kb() - before; });
                       return added;
                     }};
  };
  compare(what, 15, {cpu(size / 10), cpu(size)}, "CPU ms");
  compare(what, 5, {memory(size / 10), memory(size)}, "kB of heap");
}

}  // namespace

void scale() {
  compare_sizes("Partitions: create, append, list, fetch, commit, snapshot", 10'000,
                use_partitions);
  compare_sizes("Topics with a group each: create, commit, delete", 10'000, use_topics);
  compare_sizes("The same, and then its report, page and trace", 10'000, show_topics);
  compare_sizes("Partitions: commit one by one during a wait for drained", 10'000,
                drain_partitions);
  compare_sizes("Members of a classic group: join, sync, leave", 500, use_classic_members);
  compare_sizes("Members of a KIP-848 group: join, reconcile, leave", 500, use_consumer_members);
  compare_sizes("Three-node clusters in one process", 200, use_clusters);
}

}  // namespace bench
