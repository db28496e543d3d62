#pragma once

#include <optional>
#include <string>
#include <string_view>

// JSON strings hold only Unicode, while Kafka's records and names may hold any bytes.
namespace mini_broker::json {

bool is_utf8(std::string_view bytes);

std::string to_base64(std::string_view bytes);
// Nothing unless the text is standard, padded base64.
std::optional<std::string> from_base64(std::string_view text);

// A name as itself, or as "base64:..." if it is not UTF-8 or itself begins that way.
std::string encode_name(std::string_view name);
std::optional<std::string> decode_name(std::string_view text);

// Text for people. If it is not UTF-8, the offending bytes are escaped.
std::string encode_prose(std::string_view text);

// JSON strings with their quotes, for output too long to build as a Json.
void append_literal(std::string& out, std::string_view utf8);
std::string prose_literal(std::string_view text);

}  // namespace mini_broker::json
