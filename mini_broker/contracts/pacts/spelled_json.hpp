#pragma once

#include <string>
#include <string_view>

#include "mini_broker/base/json/document.hpp"

// The JSON library would turn an example's 4.50 into 4.5, and round a long integer. A rule can tell
// the difference, so in a pact's document such a number is a binary value that holds its text.
namespace mini_broker::pact {

// Throws UsageError.
json::Json parse_pact_document(std::string_view text);

// As json::compact and json::indented, with such numbers as they were spelled.
std::string spelled_compact(const json::Json& value);
std::string spelled_indented(const json::Json& value);

// With such numbers as the library reads them.
json::Json without_spellings(json::Json value);

}  // namespace mini_broker::pact
