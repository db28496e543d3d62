#include <cstdint>
#include <string>
#include <vector>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/core/security/mechanisms.hpp"
#include "mini_broker/core/security/users.hpp"
#include "mini_broker/core/topology/listeners.hpp"
#include "tests/fuzz/target.hpp"

namespace mini_broker::fuzz {
namespace {

// A token's header and claims, the message's start and end, and then the values of the settings.
void run_logins(std::string_view input) {
  constexpr std::int64_t now_ms = 1'000'000;
  const std::string header = json::to_base64(take_document(input));
  const std::string claims = json::to_base64(take_document(input));
  const std::string start(take_document(input));
  const std::string end(take_document(input));
  ClusterOptions options;
  for (const char* name : {"listeners", "advertised.listeners", "listener.security.protocol.map",
                           "sasl.enabled.mechanisms", "listener.name.a.plain.sasl.jaas.config",
                           "listener.name.a.oauthbearer.sasl.jaas.config"}) {
    if (const auto value = take_document(input); !value.empty()) options.config[name] = value;
  }
  SaslOptions sasl;
  accepts([&] {
    const std::vector<ListenerPlan> listeners = plan_listeners(options);
    expect(!listeners.empty() && listeners.size() <= max_listeners, "the listeners are in bounds");
    sasl = listeners.front().sasl;
    check_listener_ports(listeners, 3);
  });

  Users users{Settings{}};
  const auto bearer = start_mechanism("OAUTHBEARER", {users, sasl, [] { return now_ms; }});
  const SaslStep step = bearer->respond(start + header + '.' + claims + end);
  if (step.outcome == SaslStep::Outcome::accepted) {
    expect(!step.user.empty() && step.lifetime_ms >= 0, "a login has a user and an end");
  } else {
    expect(!step.cause.empty(), "a refusal has a cause");
    expect(bearer->respond("\1").outcome == SaslStep::Outcome::refused, "a refusal is final");
  }
}

Seeds login_seeds(Random& random) {
  const std::vector<std::vector<std::string>> choices{
      {R"({"alg":"none"})", R"({"alg":"none","typ":"JWT"})", R"({"alg":"HS256"})"},
      {R"({"sub":"a","exp":2000})", R"({"sub":"a","iat":1.5,"exp":1e300,"scope":["x","y"]})",
       R"({"name":"b","exp":999,"scope":"x"})"},
      {"n,,\1auth=Bearer ", "n,a=a,\1trace=1\1auth=bearer  "},
      {".\1\1", ".\1x=y z\1\1"},
      {"A://:9092,CONTROLLER://c:9093", "a://[::1]:0, SSL://kafka:65533", ""},
      {"A://localhost:19092", "A://:0", ""},
      {"A:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT", "A:SASL_SSL"},
      {"OAUTHBEARER,PLAIN", ""},
      {R"(a.Module required user_a="s\"\n" user_b=t;)", ""},
      {"M required unsecuredValidatorRequiredScope='x y' "
       "unsecuredValidatorAllowableClockSkewMs=5000;",
       R"(M required unsecuredValidatorPrincipalClaimName="name" ;)", ""}};
  Seeds seeds(200);
  for (std::string& seed : seeds) {
    for (const auto& part : choices) seed += part[random() % part.size()] + '\0';
  }
  return seeds;
}

}  // namespace

FuzzTarget logins_target() { return {"logins", run_logins, login_seeds}; }

}  // namespace mini_broker::fuzz
