#include <gmock/gmock.h>

#include <algorithm>
#include <set>
#include <type_traits>

#include "mini_broker/core/faults/diagnosis.hpp"
#include "mini_broker/core/wire/api.hpp"
#include "tests/script/script.hpp"

namespace mini_broker {
namespace {

using protocol::ApiKey;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

ClusterOptions with_authorizer(Settings more = {}) {
  more.emplace("authorizer.class.name", standard_authorizer);
  return {.config = std::move(more)};
}

ErrorCode write_error(Script& script, const std::string& topic) {
  return script.produce({"app"}, {topic, 0}, Script::batch({"v"})).error();
}

// Gives each list of a request one entry, each name "orders" and each code a valid number.
struct PlainFiller {
  template <class T>
  void operator()(const char* name, T& value, protocol::Field field = {}) {
    if (field.exists_in(version) && field.tag < 0 && name != std::string_view("cursor"))
      fill(value, name);
  }

  template <class T>
  void fill(T& value, std::string_view name) {
    if constexpr (protocol::HasFields<T>) {
      T::fields(value, *this);
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = "orders";
    } else if constexpr (std::is_same_v<T, protocol::Uuid>) {
      // These two take a name or an id, and not both.
      if (key != ApiKey::delete_topics && key != ApiKey::metadata) value = topic_id;
    } else if constexpr (std::is_same_v<T, std::int8_t>) {
      if (name != "key_type") value = name.starts_with("resource_type") ? 2 : 3;
    } else if constexpr (requires { value.emplace_back(); }) {
      fill(value.emplace_back(), name);
    } else if constexpr (requires { value.has_value(); }) {
      fill(value.emplace(typename T::value_type{}), name);
    } else if constexpr (std::is_same_v<T, std::int16_t>) {
      if (name == "acks") value = -1;
    }
  }

  ApiKey key;
  std::int16_t version;
  protocol::Uuid topic_id;
};

TEST(Enforcement, EveryServedApiRefusesAUserWithoutAcls) {
  // Kafka asks for no permission in the first four. The others leave things out of their lists.
  std::set<ApiKey> covered{ApiKey::api_versions,      ApiKey::sasl_handshake,
                           ApiKey::sasl_authenticate, ApiKey::describe_cluster,
                           ApiKey::list_groups,       ApiKey::list_transactions};
  Script script(with_authorizer());
  script.create_topic("orders");
  protocol::for_each_api([&]<class Request>(std::type_identity<Request>) {
    if (!covered.insert(Request::key).second) return;
    for (std::int16_t version = Request::min_version; version <= Request::max_version; ++version) {
      // These have no place for an error.
      if (Request::key == ApiKey::describe_log_dirs && version < 3) continue;
      Request request;
      PlainFiller filler{Request::key, version, script.broker.topics.require("orders").id};
      Request::fields(request, filler);
      const auto reply = script.send({"app"}, request, version);
      EXPECT_THAT(reply.arrived() ? std::string(name_of(reply.error())) : "no reply",
                  testing::EndsWith("_AUTHORIZATION_FAILED"))
          << name_of(Request::key) << " v" << version;
    }
  });
  for (const Api& api : served_apis()) EXPECT_TRUE(covered.contains(api.key)) << name_of(api.key);
  EXPECT_TRUE(script.broker.groups.all().empty());
  EXPECT_EQ(script.broker.topics.require(TopicPartition{"orders", 0}).log.end(), 0);
}

TEST(Enforcement, ListsHoldOnlyWhatMayBeDescribed) {
  Script script(with_authorizer());
  script.create_topic("orders");
  script.perform(allow("ANONYMOUS", "Write", "transactional_id:*"));
  for (const char* name : {"open", "secret"}) {
    script.perform(commit(name, {"orders", 0}, Offset{0}));
    script.call({"app"}, protocol::InitProducerIdRequest{name, 1000});
  }
  script.perform(deny("ANONYMOUS", "Describe", "transactional_id:secret"));
  script.perform(allow("ANONYMOUS", "Read", "group:open"));
  const auto groups = script.call({"app"}, protocol::ListGroupsRequest{}).groups;
  ASSERT_EQ(groups.size(), 1);
  EXPECT_EQ(groups[0].group_id, "open");
  const auto listed = script.call({"app"}, protocol::ListTransactionsRequest{}).transaction_states;
  ASSERT_EQ(listed.size(), 1);
  EXPECT_EQ(listed[0].transactional_id, "open");
}

TEST(Enforcement, APatternSubscribesOnlyToWhatMayBeDescribed) {
  Script script(with_authorizer());
  script.create_topic("open");
  script.create_topic("secret");
  script.perform(allow("ANONYMOUS", "Read", "group:g"));
  script.perform(allow("ANONYMOUS", "Read", "topic:open"));
  protocol::ConsumerGroupHeartbeatRequest join{.group_id = "g", .member_id = "m"};
  join.rebalance_timeout_ms = 1000;
  join.subscribed_topic_regex = ".*";
  join.topic_partitions.emplace();
  ASSERT_EQ(script.send({"app"}, join).error(), ErrorCode::none);
  const Group& group = *script.broker.groups.find("g");
  EXPECT_THAT(group.subscribed_topics(), testing::ElementsAre("open"));
  script.perform(allow("ANONYMOUS", "Read", "topic:secret"));
  EXPECT_THAT(group.subscribed_topics(), testing::ElementsAre("open", "secret"));
}

TEST(Enforcement, EveryoneIsAllowedOnlyWhileAResourceHasNoAcl) {
  Script script(with_authorizer({{"allow.everyone.if.no.acl.found", "true"}}));
  script.create_topic("orders");
  script.create_topic("other");
  script.perform(allow("bob", "Describe", "topic:ord*"));
  EXPECT_EQ(write_error(script, "other"), ErrorCode::none);
  EXPECT_EQ(write_error(script, "orders"), ErrorCode::topic_authorization_failed);
  script.perform(remove_acls("bob"));
  EXPECT_EQ(write_error(script, "orders"), ErrorCode::none);
}

TEST(Enforcement, ASuperUserPassesADenial) {
  Script script(with_authorizer({{"super.users", " User:bob ; User:ANONYMOUS;"}}));
  script.create_topic("orders");
  script.perform(deny("*", "All", "topic:*"));
  EXPECT_EQ(write_error(script, "orders"), ErrorCode::none);
}

TEST(Enforcement, AHostIsComparedAsJavaWritesIt) {
  Script script(with_authorizer());
  script.perform(allow("a", "Read", "topic:t", "0:0:0:0:0:0:0:1"));
  script.perform(allow("a", "Read", "topic:t", "10.0.0.1"));
  const auto reads = [&](std::string_view host) {
    return script.broker.authorizer.allows({"User:a", host}, AclOperation::read, on_topic("t"));
  };
  EXPECT_TRUE(reads("::1"));
  EXPECT_TRUE(reads("::ffff:10.0.0.1"));
  EXPECT_FALSE(reads("::2"));
}

TEST(Enforcement, TheReportNamesAMissingPermissionOnceAndUntilItIsGiven) {
  const std::string missing = "User:ANONYMOUS lacks Write on topic:orders";
  Script script(with_authorizer());
  script.create_topic("orders");
  script.transcript();
  for (int attempt = 0; attempt < 3; ++attempt) write_error(script, "orders");
  EXPECT_EQ(script.transcript(),
            "\napp was refused Produce: " + missing +
                "\napp got TOPIC_AUTHORIZATION_FAILED for Produce from node 1 (3 times)\n");
  for (int later = 0; later < 100; ++later) script.create_topic("t" + std::to_string(later));
  EXPECT_THAT(timeline(script.broker.journal.history(0)), HasSubstr(missing));
  EXPECT_THAT(messages_of(find_blockers(script.broker)), Contains(missing));
  script.perform(allow("ANONYMOUS", "Write", "topic:orders"));
  EXPECT_THAT(messages_of(find_blockers(script.broker)), Not(Contains(missing)));
}

TEST(Enforcement, MistakesInTheSetUpAreNamed) {
  const auto refused = [](const char* part) { return ThrowsMessage<UsageError>(HasSubstr(part)); };
  EXPECT_THAT([] { Script({.config = {{"authorizer.class.name", "my.Own"}}}); }, refused("my.Own"));
  EXPECT_THAT([] { Script(with_authorizer({{"super.users", "root"}})); }, refused("User:alice"));
  EXPECT_THAT([] { Script().perform(allow("a", "Read", "cluster")); },
              refused("authorizer.class.name="));
  Script script(with_authorizer());
  EXPECT_THAT([&] { script.perform(allow("a", "Read", "orders")); }, refused("topic:NAME"));
  EXPECT_THAT([&] { script.perform(allow("a", "Read", "topic:*-dlq")); },
              refused("only at its end"));
  EXPECT_THAT([&] { script.perform(allow("a", "Look", "topic:t")); }, refused("Describe"));
  EXPECT_THAT([&] { script.perform(remove_acls("a")); }, refused("User:a has no ACL"));
}

TEST(Enforcement, TheLimitsOnAclsHold) {
  Script script(with_authorizer({{"super.users", "User:ANONYMOUS"}}));
  protocol::CreateAclsRequest request{{{2, std::string(1025, 't'), 3, "User:a", "*", 3, 3}}};
  EXPECT_EQ(script.send({"admin"}, request).error(), ErrorCode::invalid_request);
  for (std::size_t count = 0; count < max_acls; ++count) {
    ASSERT_FALSE(script.broker.authorizer.add({ResourceType::topic, PatternType::literal,
                                               std::to_string(count), "User:a", "*",
                                               AclOperation::read, AclEffect::allow}));
  }
  request.creations[0].resource_name = "more";
  EXPECT_EQ(script.send({"admin"}, request).error(), ErrorCode::policy_violation);
  protocol::DeleteAclsRequest all{{{1, std::nullopt, 1, std::nullopt, std::nullopt, 1, 1}}};
  EXPECT_EQ(script.send({"admin"}, all).error(), ErrorCode::invalid_request);
  all.filters.resize(1001, all.filters[0]);
  EXPECT_FALSE(script.send({"admin"}, all).arrived());
  EXPECT_EQ(script.broker.authorizer.acls().size(), max_acls);
}

}  // namespace
}  // namespace mini_broker
