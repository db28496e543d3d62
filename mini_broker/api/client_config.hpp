#pragma once

#include <string>

#include <mini_broker/values.hpp>

namespace mini_broker {

// The settings for one client library. Throws UsageError with the valid choices.
Settings client_settings(const std::string& library, const std::string& bootstrap,
                         const std::string& id, bool debug);

}  // namespace mini_broker
