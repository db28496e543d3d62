#pragma once

#include <string>

#include <mini_broker/values.hpp>

namespace mini_broker {

// The settings for one client library. Throws UsageError with the valid choices.
Settings client_settings(const std::string& library, const std::string& bootstrap,
                         const std::string& id, bool debug);

// Whether that library takes the setting as a number, so that JSON should give it as one.
bool is_number_setting(const std::string& library, const std::string& name);

}  // namespace mini_broker
