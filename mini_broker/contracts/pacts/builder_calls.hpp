#pragma once

#include <string_view>

#include <mini_broker/pact/pact.hpp>

namespace mini_broker::pact {

// Makes the calls to a PactBuilder that another language has written down as JSON, in the form
// that docs/fixtures.md describes. Throws UsageError.
Pact build_from_calls(std::string_view text);

}  // namespace mini_broker::pact
