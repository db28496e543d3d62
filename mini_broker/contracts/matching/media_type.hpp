#pragma once

#include <string>
#include <string_view>

namespace mini_broker::pact {

constexpr std::string_view json_media_type = "application/json";
// JSON behind a zero byte and a schema's id, as a registry's serialiser writes it.
constexpr std::string_view registry_media_type = "application/vnd.schemaregistry.v1+json";

// The payload without that frame, which is absent once a registry has decoded it.
inline std::string_view unframed(std::string_view payload) {
  return payload.size() > 5 && payload.front() == '\0' ? payload.substr(5) : payload;
}

// "text/plain" of "Text/Plain; charset=utf-8".
std::string base_media_type(std::string_view type);
bool is_json_type(std::string_view type);
bool is_text_type(std::string_view type);

// The type that bytes appear to have.
std::string_view sniff_media_type(std::string_view bytes);
// Throws UsageError for a type that sniffing never gives.
void require_sniffable(std::string_view type);

}  // namespace mini_broker::pact
