#include "mini_broker/core/security/sasl_options.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>
#include <vector>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/security/jaas.hpp"
#include "mini_broker/core/security/mechanisms.hpp"
#include "mini_broker/core/security/users.hpp"
#include "mini_broker/core/setting.hpp"

namespace mini_broker {
namespace {

std::string in_small_letters(std::string_view name) {
  std::string small(name);
  for (char& letter : small) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return small;
}

// A century is as good as for ever, and can be added to a time.
std::int64_t span_in_ms(const Settings::value_type& setting) {
  constexpr std::int64_t century = 100LL * 365 * 24 * 3600 * 1000;
  const auto value = setting_number(setting.second);
  if (!value || *value < 0)
    refuse("{} is \"{}\", but must be a whole number from 0 on", setting.first, setting.second);
  return std::min(*value, century);
}

TokenRules token_rules(const Settings& module) {
  TokenRules rules;
  for (const auto& option : module) {
    const auto& [name, value] = option;
    std::istringstream text(value);
    const std::vector<std::string> words{std::istream_iterator<std::string>(text), {}};
    if (words.empty()) continue;
    if (name == "unsecuredValidatorPrincipalClaimName") rules.principal_claim = words.front();
    if (name == "unsecuredValidatorScopeClaimName") rules.scope_claim = words.front();
    if (name == "unsecuredValidatorRequiredScope") rules.required_scopes = words;
    if (name == "unsecuredValidatorAllowableClockSkewMs") rules.clock_skew_ms = span_in_ms(option);
  }
  return rules;
}

Settings plain_passwords(const Settings& module) {
  constexpr std::string_view mark = "user_";
  Settings passwords;
  for (const auto& [name, value] : module) {
    if (name.starts_with(mark)) passwords[name.substr(mark.size())] = value;
  }
  check_passwords(passwords);
  return passwords;
}

}  // namespace

std::string listener_prefix(std::string_view listener) {
  return fmt::format("listener.name.{}.", in_small_letters(listener));
}

const Settings::value_type* listener_setting(const Settings& given, std::string_view listener,
                                             const std::string& name) {
  auto found = given.find(listener_prefix(listener) + name);
  if (found == given.end()) found = given.find(name);
  return found == given.end() ? nullptr : &*found;
}

SaslOptions sasl_options(const Settings& given, std::string_view listener) {
  // Anyone can make an unsecured token, so OAUTHBEARER has to be asked for.
  const auto* enabled = listener_setting(given, listener, "sasl.enabled.mechanisms");
  const std::vector<std::string> names =
      list_items(enabled != nullptr ? enabled->second : "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512");
  if (names.empty()) refuse("sasl.enabled.mechanisms is empty, but listener {} has SASL", listener);

  SaslOptions options;
  for (const std::string& name : names) {
    if (std::ranges::count(sasl_mechanisms, name) == 0) {
      refuse("sasl.enabled.mechanisms has \"{}\", but the choices are {}", name,
             list_of(sasl_mechanisms));
    }
    const std::string own = listener_prefix(listener) + in_small_letters(name) + '.';
    const std::string lifetime = "connections.max.reauth.ms";
    const auto own_limit = given.find(own + lifetime);
    const auto* limit =
        own_limit != given.end() ? &*own_limit : listener_setting(given, listener, lifetime);
    options.mechanisms[name] = limit == nullptr ? 0 : span_in_ms(*limit);

    const auto jaas = given.find(own + "sasl.jaas.config");
    if (jaas == given.end()) continue;
    const Settings module = jaas_options(jaas->first, jaas->second);
    if (name == "PLAIN") options.passwords = plain_passwords(module);
    if (name == "OAUTHBEARER") options.tokens = token_rules(module);
  }
  return options;
}

}  // namespace mini_broker
