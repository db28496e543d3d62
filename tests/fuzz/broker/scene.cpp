#include "tests/fuzz/broker/scene.hpp"

#include <mini_broker/json.hpp>
#include <mini_broker/page.hpp>
#include <mini_broker/trace.hpp>

#include "mini_broker/core/faults/diagnosis.hpp"
#include "mini_broker/core/faults/work.hpp"
#include "protocol/consumer_protocol.hpp"
#include "tests/fuzz/broker/request_filler.hpp"
#include "tests/fuzz/target.hpp"

namespace mini_broker::fuzz {

Scene::Scene(ClusterOptions options, Choices& choices)
    : script(std::move(options)), choices_(choices) {
  script.broker.topics.max_partitions = 64;
}

void Scene::create_topics() {
  script.create_topic("orders", 2, script.broker.nodes.count());
  script.create_topic("keyed", 1, 1, {{"cleanup.policy", "compact"}});
  script.perform(append("orders", numbered(3)));
}

void Scene::play() {
  while (choices_.any_left()) accepts([&] { step(); });
}

From Scene::any_client() {
  return {choices_.among(client_names),
          1 + choices_.below(static_cast<std::size_t>(script.broker.nodes.count()))};
}

void Scene::step() {
  const int kind = choices_.below(32);
  if (kind < 17) return send_any_request();
  if (kind < 20) return share_records();
  if (kind < 23) return join_and_sync();
  if (kind < 30) return disturb();
  if (kind < 31) return log_in();
  send_bytes();
}

template <class Request>
void Scene::send() {
  const auto version = static_cast<std::int16_t>(
      Request::max_version - choices_.below(Request::max_version - Request::min_version + 1));
  Request request;
  RequestFiller filler(script.broker, choices_, Request::key, version);
  Request::fields(request, filler);
  const bool lost = choices_.one_in(16) || filler.sender().node < 1;
  const auto reply = script.send(lost ? any_client() : filler.sender(), request, version);
  reply_checks_.emplace_back([reply] {
    if (reply.arrived()) static_cast<void>(reply.get());
  });
}

void Scene::send_any_request() {
  using namespace protocol;
  static const auto senders = [] {
    // These change the most state, so they come up more often.
    std::vector<void (Scene::*)()> all;
    for (int repeat = 0; repeat < 3; ++repeat) {
      all.insert(all.end(), {&Scene::send<ProduceRequest>, &Scene::send<ProduceRequest>,
                             &Scene::send<FetchRequest>, &Scene::send<OffsetCommitRequest>,
                             &Scene::send<ConsumerGroupHeartbeatRequest>,
                             &Scene::send<InitProducerIdRequest>, &Scene::send<EndTxnRequest>});
    }
    for_each_api(
        [&]<class Request>(std::type_identity<Request>) { all.push_back(&Scene::send<Request>); });
    return all;
  }();
  (this->*choices_.among(senders))();
}

// Chance alone seldom gets a classic group to Stable.
void Scene::join_and_sync() {
  const std::string name = choices_.among(group_names);
  const From from = script.coordinator(choices_.among(client_names), name);
  if (from.node < 1) return;
  const auto own = [&]() -> const Member* {
    const Group* group = script.broker.groups.find(name);
    return group == nullptr ? nullptr : group->sole_member_of(from.client);
  };
  auto request = Script::join_request(name, {"orders"});
  if (own() != nullptr) request.member_id = own()->id;
  // Version 3 needs no id first.
  if (!choices_.one_in(4)) script.send(from, request, 3);
  if (own() == nullptr) return;
  const Group& group = *script.broker.groups.find(name);
  protocol::SyncGroupRequest sync{name, group.generation, own()->id};
  for (const auto& [id, member] : group.members()) {
    const Partitions share{{"orders", {static_cast<int>(sync.assignments.size())}}};
    sync.assignments.push_back({id, protocol::write_assignment({.partitions = share})});
  }
  script.send(from, sync, 3);
}

// Nor does it get as far as a lock on some records, and their acknowledgement.
void Scene::share_records() {
  const std::string name = choices_.among(group_names);
  const From from = script.coordinator(choices_.among(client_names), name);
  const TopicPartition id{choices_.among({"orders", "keyed"}), 0};
  const Partition* partition = script.broker.topics.find(id);
  if (from.node < 1 || partition == nullptr || partition->leader < 1) return;
  const ShareSession::Key key{partition->leader, name, from.client + "-id"};
  const ShareSession* session = script.broker.groups.share_sessions.find(key);
  protocol::ShareFetchRequest fetch{
      .group_id = name,
      .member_id = key.member_id,
      .share_session_epoch = session == nullptr ? 0 : session->epoch,
      .max_wait_ms = choices_.among({0, 500}),
      .min_bytes = 1,
      .max_records = choices_.among({500, 1, 2}),
      .batch_size = choices_.among({500, 1, 0}),
      .share_acquire_mode = static_cast<std::int8_t>(choices_.below(2)),
      .topics = {{protocol::Uuid{partition->topic_id}, {{0}}}}};
  if (session == nullptr) {
    if (!choices_.one_in(4)) script.perform(commit(name, id, Offset{0}));
    script.send(from, protocol::ShareGroupHeartbeatRequest{
                          name, key.member_id, 0, {}, std::vector{id.topic}});
  } else if (!choices_.one_in(4)) {
    const std::int64_t first = choices_.below(4);
    fetch.topics[0].partitions[0].acknowledgement_batches = {
        {first, first + choices_.below(3), {static_cast<std::int8_t>(choices_.below(4))}}};
  }
  script.send({from.client, key.node}, fetch);
}

void Scene::disturb() {
  const int kind = choices_.below(12);
  if (kind < 6) {
    Action action;
    static_cast<Term&>(action) = any_term(TermKind::action, choices_);
    accepts([&] { script.perform(action); });
  } else if (kind < 9) {
    script.broker.rules.declare(any_rule(choices_));
  } else if (kind < 10) {
    script.wait(Millis{choices_.among({1, 600, 11'000, 301'000})});
  } else if (kind < 11) {
    script.broker.topics.require(TopicPartition{"orders", 0});
    note_work(script.broker, choices_.among({EventKind::processing, EventKind::processed}), "g",
              {"orders", 0}, Record{choices_.below(4)}, choices_.among(client_names), {});
  } else if (const From from = any_client(); script.is_connected(from)) {
    script.hang_up(from);
  }
  script.settle();
}

void Scene::send_bytes() {
  replies_are_known_ = false;
  const From from = any_client();
  script.send_frame(from, protocol::Bytes(choices_.bytes()));
}

// The tokens are right but for the SCRAM proof, until the choices change a part of one.
void Scene::log_in() {
  const From from = any_client();
  const std::string mechanism =
      choices_.among({"PLAIN", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"});
  const bool bare = choices_.one_in(4);
  script.send(from, protocol::SaslHandshakeRequest{mechanism}, bare ? 0 : 1);
  const auto say = [&](std::string token) {
    while (choices_.one_in(3)) {
      const auto at = static_cast<std::size_t>(choices_.below(token.size() % 256 + 1));
      const auto count = static_cast<std::size_t>(choices_.below(8));
      token.replace(at, count, choices_.bytes(8));
    }
    if (bare) {
      replies_are_known_ = false;
      script.send_frame(from, protocol::Bytes(token));
      return std::string();
    }
    const auto reply = script.send(from, protocol::SaslAuthenticateRequest{protocol::Bytes(token)});
    return reply.arrived() && replies_are_known_ ? std::string(reply.get().auth_bytes.view()) : "";
  };
  if (mechanism == "PLAIN") {
    say({"\0a,b\0secret", 11});
    return;
  }
  const std::string challenge = say("n,a=a=2Cb,n=a=2Cb,r=nonce");
  say(fmt::format(
      "c=biws,{},p={}", challenge.substr(0, challenge.find(',')),
      mechanism.ends_with("256") ? std::string(43, 'A') + "=" : std::string(86, 'A') + "=="));
}

void Scene::finish() {
  Broker& broker = script.broker;
  script.settle();
  for (const Failure& failure : broker.failures())
    expect(failure.message.find("internal error") == std::string::npos, failure.message);
  if (replies_are_known_) {
    for (const auto& check_reply : reply_checks_) check_reply();
  }
  // What reads the history takes longer than all the rest.
  if (broker.journal.last_sequence() % 8 != 0) return;
  const History history = broker.journal.history(0);
  explain_timeout(broker, "the end", Millis{1}, "");
  static_cast<void>(broker.rules.unfired());
  snapshot_from_json(to_json(broker.snapshot()));
  to_json(history);
  timeline_page(history, broker.snapshot());
  to_otlp_json(history);
}

}  // namespace mini_broker::fuzz
