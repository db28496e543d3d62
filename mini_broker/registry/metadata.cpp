#include "mini_broker/registry/metadata.hpp"

#include <nlohmann/json.hpp>

#include "mini_broker/base/json/document.hpp"

namespace mini_broker::registry {
namespace {

json::Json object_in(const std::string& text) {
  return text.empty() ? json::Json::object() : json::parse(text);
}

// Clients differ in whether they send what is null or empty.
json::Json essence(const json::Json& value) {
  if (!value.is_structured()) return value;
  json::Json kept;
  for (const auto& entry : value.items()) {
    json::Json inner = essence(entry.value());
    if (!inner.is_null() && entry.key() != version_property) kept[entry.key()] = std::move(inner);
  }
  return kept;
}

}  // namespace

std::optional<std::string> metadata_property(const Schema& schema, const std::string& name) {
  const json::Json properties = object_in(schema.metadata).value("properties", json::Json());
  const auto found = properties.find(name);
  if (found == properties.end() || found->is_null()) return {};
  return found->is_string() ? found->get<std::string>() : json::compact(*found);
}

void set_metadata_property(Schema& schema, const std::string& name, const std::string& value) {
  json::Json metadata = object_in(schema.metadata);
  if (!metadata["properties"].is_object()) metadata["properties"] = json::Json::object();
  metadata["properties"][name] = value;
  schema.metadata = json::compact(metadata);
}

void inherit_metadata(Schema& schema, const Schema& former) {
  if (schema.metadata.empty()) schema.metadata = former.metadata;
  if (schema.rule_set.empty()) schema.rule_set = former.rule_set;
}

bool metadata_finds(const Schema& given, const Schema& stored, int version) {
  const auto wanted = metadata_property(given, version_property);
  if (wanted &&
      *wanted != metadata_property(stored, version_property).value_or(std::to_string(version)))
    return false;
  return essence(object_in(given.metadata)) == essence(object_in(stored.metadata)) &&
         essence(object_in(given.rule_set)) == essence(object_in(stored.rule_set));
}

}  // namespace mini_broker::registry
