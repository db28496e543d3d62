#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include <mini_broker/values.hpp>

#include "mini_broker/core/security/bearer_token.hpp"

namespace mini_broker {

// How clients log in at one listener.
struct SaslOptions {
  // The mechanisms, each with its connections.max.reauth.ms. None if no login is wanted.
  std::map<std::string, std::int64_t> mechanisms;
  // For PLAIN, beside the cluster's users.
  Settings passwords;
  TokenRules tokens;

  [[nodiscard]] bool wanted() const { return !mechanisms.empty(); }
};

// From the broker settings. Throws UsageError.
SaslOptions sasl_options(const Settings& given, std::string_view listener);

// "listener.name.internal." for INTERNAL.
std::string listener_prefix(std::string_view listener);
// The setting as given for this listener, or else for all. Null if it is not given.
const Settings::value_type* listener_setting(const Settings& given, std::string_view listener,
                                             const std::string& name);

}  // namespace mini_broker
