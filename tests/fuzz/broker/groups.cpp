#include "protocol/consumer_protocol.hpp"
#include "tests/fuzz/broker/scene.hpp"
#include "tests/fuzz/target.hpp"

// An input is two subscriptions and two assignments, each behind a byte of length, then choices.
namespace mini_broker::fuzz {
namespace {

void check_round_trips(const protocol::Bytes& bytes) {
  if (const auto read = read_subscription(bytes))
    expect(read_subscription(write_subscription(*read)) == read, "a subscription reads back");
  if (const auto read = protocol::read_assignment(bytes))
    expect(protocol::read_assignment(write_assignment(*read)) == read, "an assignment reads back");
}

// Each of these makes the broker read or rewrite what members embed.
void interfere(Script& script, Choices& choices) {
  const int ways = choices.below(16);
  if ((ways & 1) != 0) accepts([&] { script.perform(add_member("g", "played")); });
  if ((ways & 2) != 0) {
    accepts([&] {
      script.perform(assign("g", {{"a", {{"orders", {1}}}}, {"b", {{"orders", {0}}}}}));
    });
  }
  if ((ways & 4) != 0) {
    script.send({"c"}, protocol::ConsumerGroupHeartbeatRequest{
                           .group_id = "g",
                           .member_id = "c-id",
                           .member_epoch = (ways & 8) != 0 ? -1 : 0,
                           .rebalance_timeout_ms = 1000,
                           .subscribed_topic_names = std::vector<std::string>{"orders"},
                           .topic_partitions =
                               std::vector<protocol::ConsumerGroupHeartbeatRequest::Topic>{}});
  }
}

void run_generation(Script& script, const std::vector<protocol::Bytes>& embedded,
                    Choices& choices) {
  const auto id_of = [&](std::size_t client) -> std::string {
    const Group* group = script.broker.groups.find("g");
    const Member* member = group == nullptr ? nullptr : group->sole_member_of(client_names[client]);
    return member == nullptr ? "" : member->id;
  };
  const auto turn = static_cast<std::size_t>(choices.below(2));
  std::vector<Reply<protocol::JoinGroupRequest>> joins;
  for (std::size_t client = 0; client < 2; ++client) {
    auto request = Script::join_request("g", {});
    request.member_id = id_of(client);
    request.protocols[0].metadata = embedded[(client + turn) % 2];
    joins.push_back(script.send({client_names[client]}, request, 3));
  }
  for (std::size_t client = 0; client < 2; ++client) {
    if (!joins[client].arrived()) continue;
    script.send({client_names[client]},
                protocol::SyncGroupRequest{
                    .group_id = "g",
                    .generation_id = joins[client].get().generation_id,
                    .member_id = id_of(client),
                    .assignments = {{id_of(0), embedded[2]}, {id_of(1), embedded[3]}}},
                3);
  }
}

void run_groups(std::string_view input) {
  Choices choices(input);
  std::vector<protocol::Bytes> embedded;
  while (embedded.size() < 4) check_round_trips(embedded.emplace_back(choices.bytes()));
  Scene scene({.debug = false}, choices);
  scene.create_topics();
  scene.script.perform(expect_members("g", 2));
  for (int round = choices.below(3); round >= 0; --round) {
    interfere(scene.script, choices);
    run_generation(scene.script, embedded, choices);
  }
  scene.script.send({"admin"}, protocol::DescribeGroupsRequest{{"g"}});
  scene.script.send({"admin"}, protocol::ConsumerGroupDescribeRequest{{"g"}});
  scene.play();
  scene.finish();
}

Seeds group_seeds(Random& random) {
  Seeds seeds;
  for (int count = 0; count < 64; ++count) {
    const auto version = static_cast<std::int16_t>(count % 4);
    const Partitions first{{"orders", {0}}};
    const Partitions second{{"orders", {1}}, {"keyed", {0}}};
    std::string& seed = seeds.emplace_back();
    for (const protocol::Bytes& bytes :
         {protocol::write_subscription({version, {"orders"}, {}, first, 1, "rack"}),
          protocol::write_subscription({version, {"orders", "keyed"}, protocol::Bytes("data")}),
          protocol::write_assignment({version, first}),
          protocol::write_assignment({version, second})}) {
      seed += static_cast<char>(bytes.size()) + std::string(bytes.view());
    }
    seed += random_bytes(random, 8 + random() % 40);
  }
  return seeds;
}

}  // namespace

FuzzTarget groups_target() { return {"groups", run_groups, group_seeds}; }

}  // namespace mini_broker::fuzz
