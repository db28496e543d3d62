#include "mini_broker/registry/formats/parsed_schema.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/input.hpp"
#include "mini_broker/base/json/syntax.hpp"
#include "mini_broker/registry/formats/limits.hpp"

namespace mini_broker::registry {
namespace {

// Protobuf is not parsed, so only line ends and the space around the text are spelling.
std::string canonical_protobuf(std::string_view text) {
  if (!json::is_utf8(text) || text.find('\0') != std::string_view::npos) {
    throw UsageError("the text is not UTF-8");
  }
  std::string canonical(text);
  std::erase(canonical, '\r');
  canonical.erase(canonical.find_last_not_of(" \t\n") + 1);
  canonical.erase(0, canonical.find_first_not_of(" \t\n"));
  if (canonical.empty()) throw UsageError("the text is empty");
  return canonical;
}

}  // namespace

std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

ParsedSchema::ParsedSchema(SchemaType type, std::string_view text, const References& references)
    : type_(type) {
  if (text.size() > max_schema_bytes) {
    throw UsageError(fmt::format("the text is larger than {} MiB", max_schema_bytes >> 20));
  }
  gather(references);
  if (type == SchemaType::protobuf) {
    canonical_ = canonical_protobuf(text);
    return;
  }
  // Avro's own parser takes comments, so many .avsc files have them.
  document_ = std::make_unique<json::Json>(
      json::parse(text, {.max_depth = max_nesting, .comments = type == SchemaType::avro}));
  if (type == SchemaType::avro) {
    std::vector<const AvroSchema*> imports;
    for (const auto& [name, schema] : references_) imports.push_back(&*schema->avro_);
    avro_.emplace(*document_, imports);
  } else {
    JsonSchema::Imports imports;
    for (const auto& [name, schema] : references_) imports.emplace(name, &*schema->json_schema_);
    json_schema_.emplace(*document_, imports);
  }
  canonical_ = json::compact(*document_);
}

ParsedSchema::~ParsedSchema() = default;

void ParsedSchema::gather(const References& references) {
  for (const auto& [name, schema] : references) {
    if (schema->type_ != type_) {
      throw UsageError(
          fmt::format("the reference {} is of another schema type", json::quote(name)));
    }
    references_.emplace(name, schema);
    references_.insert(schema->references_.begin(), schema->references_.end());
    if (references_.size() > max_references) {
      throw UsageError(fmt::format("it has more than {} references", max_references));
    }
  }
}

Outcome ParsedSchema::reads(const ParsedSchema& writer) const {
  if (type_ != writer.type_) return {Verdict::no, {"the schema type differs"}};
  if (avro_) return avro_reads(avro_->root(), writer.avro_->root());
  if (json_schema_) return json_schema_reads(*json_schema_, *writer.json_schema_);
  return {Verdict::unknown, {"Protobuf schemas are not compared"}};
}

std::string ParsedSchema::to_json(std::string_view payload) const {
  if (avro_) return avro_to_json(avro_->root(), payload);
  if (!json_schema_) throw UsageError("Protobuf records are not decoded");
  // The text itself goes on, so that each number keeps its digits.
  json::check_syntax(payload, {.max_depth = max_nesting});
  return std::string(without_bom(payload));
}

}  // namespace mini_broker::registry
