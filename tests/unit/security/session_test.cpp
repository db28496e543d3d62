// Tokens, and how long a login lasts.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "mini_broker/base/json/bytes.hpp"
#include "tests/script/script.hpp"

namespace mini_broker {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class SessionTest : public testing::Test {
 public:
  void start(Settings config = {}) {
    config["sasl.enabled.mechanisms"] = "OAUTHBEARER,PLAIN";
    script.emplace(ClusterOptions{.config = config, .users = {{"alice", "secret"}}});
  }
  protocol::SaslAuthenticateResponse log_in(const std::string& mechanism,
                                            const std::string& bytes) {
    EXPECT_EQ(script->send(app, protocol::SaslHandshakeRequest{mechanism}).error(),
              ErrorCode::none);
    return script->call(app, protocol::SaslAuthenticateRequest{protocol::Bytes(bytes)});
  }
  protocol::SaslAuthenticateResponse show(const std::string& claims) {
    return log_in("OAUTHBEARER",
                  "n,,\1auth=Bearer eyJhbGciOiJub25lIn0." + json::to_base64(claims) + ".\1\1");
  }
  protocol::SaslAuthenticateResponse give_password() {
    return log_in("PLAIN", std::string("\0alice\0secret", 13));
  }
  bool is_served() { return script->send(app, protocol::MetadataRequest{}).arrived(); }

  // Its clock starts at 1700000000 s.
  std::optional<Script> script;
  const From app{"app"};
};

TEST_F(SessionTest, ASessionEndsWithItsToken) {
  start();
  EXPECT_EQ(show(R"({"sub":"bob","exp":1700000060})").session_lifetime_ms, 60'000);
  EXPECT_EQ(script->broker.connections.all().begin()->second.origin.principal, "User:bob");
  script->wait(60s);
  EXPECT_TRUE(is_served());
  script->wait(1ms);
  EXPECT_FALSE(is_served());
  EXPECT_THAT(script->transcript(), HasSubstr("its SASL session expired"));
}

TEST_F(SessionTest, AdvanceEndsNeitherASessionNorAToken) {
  start({{"connections.max.reauth.ms", "5000"}});
  script->perform(advance(24h));
  EXPECT_EQ(show(R"({"sub":"bob","exp":1700000060})").session_lifetime_ms, 5000);
  script->perform(advance(24h));
  EXPECT_TRUE(is_served());
}

TEST_F(SessionTest, ARenewalStartsTheTimeAgainAtMostOnceASecond) {
  start({{"connections.max.reauth.ms", "1"},
         {"listener.name.sasl_plaintext.plain.connections.max.reauth.ms", "5000"}});
  EXPECT_EQ(give_password().session_lifetime_ms, 5000);
  // Even a session that is over can be renewed.
  script->wait(6s);
  EXPECT_EQ(give_password().session_lifetime_ms, 5000);
  EXPECT_EQ(script->send(app, protocol::SaslHandshakeRequest{"PLAIN"}).error(),
            ErrorCode::illegal_sasl_state);
  script->wait(4s);
  EXPECT_TRUE(is_served());
  EXPECT_EQ(script->broker.connections.all().begin()->first, 1U);
}

TEST_F(SessionTest, ARenewalCannotChangeTheUser) {
  start();
  show(R"({"sub":"bob","exp":1700000060})");
  EXPECT_EQ(show(R"({"sub":"eve","exp":1700000060})").error_message,
            "Cannot change principals during re-authentication from User.bob: User.eve");
  EXPECT_FALSE(script->is_connected(app));
}

TEST_F(SessionTest, TheTimelineSaysWhatIsWrongWithAToken) {
  start(
      {{"listener.name.sasl_plaintext.oauthbearer.sasl.jaas.config",
        R"(M required unsecuredValidatorPrincipalClaimName=who unsecuredValidatorRequiredScope="a b"
             unsecuredValidatorAllowableClockSkewMs="2000";)"}});
  for (const auto& [claims, cause] :
       {std::pair{R"({"who":"x","exp":1699999998})", "as \"x\" failed: the token has expired"},
        {R"({"who":"x","exp":1e99,"iat":1700000003})", "issued in the future"},
        {R"({"sub":"x","exp":1e99})", "no name in its claim \"who\""},
        {R"({"who":"x","exp":1e99,"scope":["a"]})", "lacks the scope \"b\""},
        {"[]", "claims are malformed"}}) {
    EXPECT_THAT(std::string(show(claims).auth_bytes.view()), HasSubstr("status"));
    EXPECT_THAT(script->transcript(), HasSubstr(cause));
    const protocol::SaslAuthenticateRequest acknowledgement{protocol::Bytes(std::string("\1"))};
    EXPECT_EQ(script->send(app, acknowledgement).error(), ErrorCode::sasl_authentication_failed);
    EXPECT_FALSE(script->is_connected(app));
  }
  EXPECT_EQ(show(R"({"who":"x","exp":1700000009,"iat":1700000002,"scope":["b","a"]})")
                .session_lifetime_ms,
            9000);
}

TEST(ScramUsers, AreLimitedInNumberAndSize) {
  Script script;
  const protocol::Bytes few(std::string("x"));
  protocol::AlterUserScramCredentialsRequest request;
  for (int i = 0; i < 10'001; ++i)
    request.upsertions.push_back({std::to_string(100'000 + i), 1, 4096, few, few});
  const auto results = script.call({"admin"}, request).results;
  EXPECT_EQ(results.at(9999).error_code, ErrorCode::none);
  EXPECT_EQ(results.at(10'000).error_code, ErrorCode::policy_violation);
  request.upsertions = {{"100000", 1, 4096, protocol::Bytes(std::string(1025, 's')), few}};
  EXPECT_EQ(script.send({"admin"}, request).error(), ErrorCode::unacceptable_credential);
  request.upsertions[0].salt = few;
  EXPECT_EQ(script.send({"admin"}, request).error(), ErrorCode::none);
}

}  // namespace
}  // namespace mini_broker
