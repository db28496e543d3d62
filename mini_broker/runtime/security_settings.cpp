#include "mini_broker/runtime/security_settings.hpp"

#include <fmt/format.h>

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

}  // namespace

Settings security_settings(const Cluster& cluster, const std::string& library,
                           const std::string& id) {
  const ClusterOptions& options = cluster.options();
  const bool sasl = !options.users.empty();
  const bool tls = options.tls != Tls::off;
  if (!sasl && !tls) return {};
  const bool java = library.starts_with("java");
  const bool python = library.starts_with("kafka-python") || library.starts_with("aiokafka");
  const SecurityNames& names = python ? python_names : librdkafka_names;

  Settings settings{
      {names.protocol, fmt::format("{}{}", sasl ? "SASL_" : "", tls ? "SSL" : "PLAINTEXT")}};
  if (sasl) {
    const auto& [user, password] =
        *(options.users.contains(id) ? options.users.find(id) : options.users.begin());
    settings[names.mechanism] = "PLAIN";
    if (java) {
      settings["sasl.jaas.config"] = fmt::format(
          "org.apache.kafka.common.security.plain.PlainLoginModule required username={} "
          "password={};",
          jaas_string(user), jaas_string(password));
    } else {
      settings.insert({{names.user, user}, {names.password, password}});
    }
  }
  if (!tls) return settings;

  const Certificates& pem = cluster.certificates();
  const bool mutual = options.tls == Tls::mutual;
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
