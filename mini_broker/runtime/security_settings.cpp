#include "mini_broker/runtime/security_settings.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/core/topology/listeners.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker {
namespace {

// A library's names for the same few things.
struct SecurityNames {
  const char* protocol;
  const char* mechanism;
  const char* user;
  const char* password;
  const char* ca_file;
  const char* certificate_file;
  const char* key_file;
};

constexpr SecurityNames librdkafka_names{
    "security.protocol", "sasl.mechanism",           "sasl.username",   "sasl.password",
    "ssl.ca.location",   "ssl.certificate.location", "ssl.key.location"};
constexpr SecurityNames python_names{"security_protocol",   "sasl_mechanism", "sasl_plain_username",
                                     "sasl_plain_password", "ssl_cafile",     "ssl_certfile",
                                     "ssl_keyfile"};

std::string jaas_string(const std::string& text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || letter == '\n' || letter == '\r') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

// Python's libraries take a token only from code.
Settings bearer_settings(const SecurityNames& names, bool java, const TokenRules& rules,
                         const std::string& id) {
  Settings settings{{names.mechanism, "OAUTHBEARER"}};
  const bool has_scopes = !rules.required_scopes.empty();
  const std::string scopes = fmt::to_string(fmt::join(rules.required_scopes, ","));
  if (java) {
    settings["sasl.jaas.config"] = fmt::format(
        "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required "
        "unsecuredLoginPrincipalClaimName={0} unsecuredLoginStringClaim_{1}={2} "
        "unsecuredLoginScopeClaimName={3}{4};",
        jaas_string(rules.principal_claim), rules.principal_claim, jaas_string(id),
        jaas_string(rules.scope_claim),
        has_scopes ? fmt::format(" unsecuredLoginListClaim_{}={}", rules.scope_claim,
                                 jaas_string(',' + scopes))
                   : "");
  } else if (&names == &librdkafka_names) {
    // Its settings end at a space, and it escapes nothing in the token's JSON.
    std::string name = id;
    std::ranges::replace_if(
        name, [](char c) { return (c > 0 && c <= ' ') || c == '"' || c == '\\'; }, '_');
    settings["enable.sasl.oauthbearer.unsecure.jwt"] = "true";
    settings["sasl.oauthbearer.config"] = fmt::format(
        "principalClaimName={} principal={}{}", rules.principal_claim, name,
        has_scopes ? fmt::format(" scopeClaimName={} scope={}", rules.scope_claim, scopes) : "");
  }
  return settings;
}

// By the first mechanism for which a password is known, or else with a token.
Settings login_settings(const SecurityNames& names, bool java, const SaslOptions& sasl,
                        const Settings& users, const std::string& id) {
  for (const std::string mechanism : {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}) {
    const bool plain = mechanism == "PLAIN";
    Settings known = plain ? sasl.passwords : Settings{};
    known.insert(users.begin(), users.end());
    if (!sasl.mechanisms.contains(mechanism) || known.empty()) continue;
    const auto& [user, password] = *(known.contains(id) ? known.find(id) : known.begin());
    if (!java)
      return {{names.mechanism, mechanism}, {names.user, user}, {names.password, password}};
    return {{names.mechanism, mechanism},
            {"sasl.jaas.config",
             fmt::format("org.apache.kafka.common.security.{}LoginModule required username={} "
                         "password={};",
                         plain ? "plain.Plain" : "scram.Scram", jaas_string(user),
                         jaas_string(password))}};
  }
  if (sasl.mechanisms.contains("OAUTHBEARER")) return bearer_settings(names, java, sasl.tokens, id);
  return {{names.mechanism, sasl.mechanisms.begin()->first}};
}

}  // namespace

Settings security_settings(const Cluster& cluster, const std::string& library,
                           const std::string& id) {
  const ListenerPlan& listener = Runtime::of(cluster).listeners().front();
  const bool sasl = listener.sasl.wanted();
  const bool tls = listener.tls != Tls::off;
  if (!sasl && !tls) return {};
  const bool java = library.starts_with("java");
  const bool python = library.starts_with("kafka-python") || library.starts_with("aiokafka");
  const SecurityNames& names = python ? python_names : librdkafka_names;

  Settings settings{{names.protocol, listener.protocol()}};
  if (sasl) settings.merge(login_settings(names, java, listener.sasl, cluster.options().users, id));
  if (!tls) return settings;

  const Certificates& pem = cluster.certificates();
  const bool mutual = listener.tls == Tls::mutual;
  if (java) {
    settings.insert({{"ssl.truststore.type", "PEM"}, {"ssl.truststore.location", pem.ca.file}});
    if (mutual) {
      settings.insert({{"ssl.keystore.type", "PEM"},
                       {"ssl.keystore.certificate.chain", pem.client_certificate.text},
                       {"ssl.keystore.key", pem.client_key.text}});
    }
  } else {
    settings[names.ca_file] = pem.ca.file;
    if (mutual)
      settings.insert({{names.certificate_file, pem.client_certificate.file},
                       {names.key_file, pem.client_key.file}});
  }
  return settings;
}

}  // namespace mini_broker
