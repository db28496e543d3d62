#pragma once

#include <map>
#include <string>

#include <mini_broker/pact/provider.hpp>

namespace mini_broker::pact {

// The messages that a provider in another language has made, by the id or description of their
// interaction: [{"interaction": ..., "topic": ..., "message": {...}}]. Throws UsageError.
std::map<std::string, Produced> read_messages_file(const std::string& file);

}  // namespace mini_broker::pact
