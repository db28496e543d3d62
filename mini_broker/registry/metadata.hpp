#pragma once

#include <optional>
#include <string>

#include <mini_broker/registry.hpp>

// A schema's metadata and rules, which are JSON objects as text, or empty.
namespace mini_broker::registry {

// The property in which Confluent's registry repeats the number of a version that was asked for.
inline constexpr const char* version_property = "confluent:version";

std::optional<std::string> metadata_property(const Schema& schema, const std::string& name);
void set_metadata_property(Schema& schema, const std::string& name, const std::string& value);

// What the schema has not got, it takes from the former version.
void inherit_metadata(Schema& schema, const Schema& former);

// Whether a lookup with the metadata and rules of `given` may find that version.
bool metadata_finds(const Schema& given, const Schema& stored, int version);

}  // namespace mini_broker::registry
