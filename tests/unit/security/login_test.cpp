#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/script/script.hpp"

namespace mini_broker {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

class LoginTest : public testing::Test {
 public:
  ~LoginTest() override {
    for (const Failure& failure : script.broker.failures()) ADD_FAILURE() << failure.message;
  }

  ErrorCode handshake(const std::string& mechanism, int version = 1) {
    return script.send(app, protocol::SaslHandshakeRequest{mechanism}, version).error();
  }
  protocol::SaslAuthenticateResponse token(const std::string& bytes) {
    return script.call(app, protocol::SaslAuthenticateRequest{protocol::Bytes(bytes)});
  }
  Reply<protocol::ListOffsetsRequest> work() {
    return script.send(app, protocol::ListOffsetsRequest{.topics = {{"t", {{0}}}}});
  }
  void expect_closed_because(const std::string& cause) {
    EXPECT_FALSE(script.is_connected(app));
    EXPECT_THAT(script.transcript(), HasSubstr(cause));
  }

  Script script{{.users = {{"alice", "secret"}}}};
  const From app{"app"};
};

TEST_F(LoginTest, OnlyApiVersionsComesBeforeTheHandshake) {
  EXPECT_FALSE(work().arrived());
  expect_closed_because("it sent ListOffsets without logging in, but this port needs SASL");
  EXPECT_EQ(script.send(app, protocol::ApiVersionsRequest{}, 0).error(), ErrorCode::none);
  EXPECT_FALSE(script.send(app, protocol::ApiVersionsRequest{}, 0).arrived());
  expect_closed_because("ApiVersions again");
  script.send_frame(app, protocol::Bytes(std::string(524'289, 'x')));
  expect_closed_because("524289 bytes before logging in");
}

TEST_F(LoginTest, ARequestInTheMiddleIsRefused) {
  ASSERT_EQ(handshake("PLAIN"), ErrorCode::none);
  EXPECT_EQ(work().error(), ErrorCode::illegal_sasl_state);
  expect_closed_because("in the middle of its SASL login");
}

TEST_F(LoginTest, AnUnknownMechanismGetsTheChoices) {
  const auto reply = script.call(app, protocol::SaslHandshakeRequest{"GSSAPI"});
  EXPECT_EQ(reply.error_code, ErrorCode::unsupported_sasl_mechanism);
  EXPECT_THAT(reply.mechanisms, testing::ElementsAre("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"));
  expect_closed_because("GSSAPI");
}

TEST_F(LoginTest, TheTimelineKnowsMoreThanTheClient) {
  for (const auto& [bytes, cause] :
       {std::pair{"\0alice\0secre"s, "as \"alice\" failed: the password is wrong"},
        {"\0bob\0secret"s, "there is no such user"},
        {"bob\0alice\0secret"s, "it asked to act as another user"},
        {"alice"s, "its token is malformed"}}) {
    ASSERT_EQ(handshake("PLAIN"), ErrorCode::none);
    EXPECT_EQ(token(bytes).error_code, ErrorCode::sasl_authentication_failed);
    expect_closed_because(cause);
  }
}

TEST_F(LoginTest, ThereIsNoSecondLogin) {
  ASSERT_EQ(handshake("PLAIN"), ErrorCode::none);
  ASSERT_EQ(token("\0alice\0secret"s).error_code, ErrorCode::none);
  EXPECT_EQ(handshake("PLAIN"), ErrorCode::illegal_sasl_state);
  EXPECT_EQ(token("").error_code, ErrorCode::illegal_sasl_state);
  EXPECT_EQ(work().error(), ErrorCode::unknown_topic_or_partition);
}

TEST_F(LoginTest, NoRandomScramTokenGetsIn) {
  const std::string pieces[] = {"n",
                                ",",
                                ",",
                                "n=alice",
                                "r=x",
                                "a=",
                                "=",
                                "=2",
                                "c=biws",
                                "p=",
                                "p=" + std::string(43, 'A') + "=",
                                "\0"s};
  std::mt19937 random(3);
  for (int round = 0; round < 600; ++round) {
    ASSERT_EQ(handshake("SCRAM-SHA-256"), ErrorCode::none);
    std::string bytes;
    if (round % 2 == 0) {
      const auto challenge = token("n,,n=alice,r=x");
      bytes = "c=biws," + std::string(challenge.auth_bytes.view().substr(
                              0, challenge.auth_bytes.view().find(',') + 1));
    }
    for (auto left = random() % 8; left > 0; --left) bytes += pieces[random() % std::size(pieces)];
    token(bytes);
    const auto after = work();
    ASSERT_TRUE(!after.arrived() || after.error() == ErrorCode::illegal_sasl_state) << bytes;
  }
}

TEST(Users, NeedANameAndAPassword) {
  EXPECT_THROW(Script({.users = {{"", "x"}}}), UsageError);
  EXPECT_THROW(Script({.users = {{"alice", ""}}}), UsageError);
  EXPECT_THROW(Script({.users = {{"alice", "a\0b"s}}}), UsageError);
}

}  // namespace
}  // namespace mini_broker
