#include "mini_broker/registry/formats/parsed_schema.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/path.hpp"
#include "mini_broker/base/json/source_text.hpp"
#include "mini_broker/base/json/syntax.hpp"
#include "mini_broker/registry/formats/limits.hpp"

namespace mini_broker::registry {

ParsedSchema::ParsedSchema(SchemaType type, std::string_view text, const References& references)
    : type_(type) {
  if (text.size() > max_schema_bytes) {
    throw UsageError(fmt::format("the text is larger than {} MiB", max_schema_bytes >> 20));
  }
  gather(references);
  if (type == SchemaType::protobuf) {
    // The schema's own references come first, in case an indirect one has the same name.
    ProtobufSchema::Imports imports;
    for (const auto& [name, schema] : references) imports.emplace(name, &*schema->protobuf_);
    for (const auto& [name, schema] : references_) imports.emplace(name, &*schema->protobuf_);
    canonical_ = protobuf_.emplace(json::without_bom(text), imports).canonical();
    if (!json::is_utf8(canonical_)) throw UsageError("the text is not UTF-8");
    return;
  }
  // Avro's own parser takes comments, so many .avsc files have them.
  document_ = std::make_unique<json::Json>(
      json::parse(text, {.max_depth = max_nesting, .comments = type == SchemaType::avro}));
  if (type == SchemaType::avro) {
    std::vector<const AvroSchema*> imports;
    for (const auto& [name, schema] : references_) imports.push_back(&*schema->avro_);
    canonical_ = avro_.emplace(*document_, OrderedJson::parse(text), imports).print({});
    // A name that came before its definition has moved that deeper.
    json::check_syntax(canonical_, {.max_depth = max_nesting});
  } else {
    JsonSchema::Imports imports;
    for (const auto& [name, schema] : references_) imports.emplace(name, &*schema->json_schema_);
    json_schema_.emplace(*document_, imports);
    canonical_ = OrderedJson::parse(text).compact(/*sort_keys=*/false);
  }
}

ParsedSchema::ParsedSchema(SchemaType type, Unreadable stored)
    : type_(type),
      canonical_(std::move(stored.text)),
      problem_("the stored schema is not valid: " + stored.problem) {}

ParsedSchema::~ParsedSchema() = default;

void ParsedSchema::gather(const References& references) {
  for (const auto& [name, schema] : references) {
    const std::string lead = "the reference " + json::quote(name);
    if (schema->type_ != type_) throw UsageError(lead + " is of another schema type");
    if (!schema->problem_.empty()) throw UsageError(lead + " is not a valid schema");
    references_.emplace(name, schema);
    references_.insert(schema->references_.begin(), schema->references_.end());
    if (references_.size() > max_references) {
      throw UsageError(fmt::format("it has more than {} references", max_references));
    }
  }
}

void ParsedSchema::require_readable() const {
  if (!problem_.empty()) throw UsageError(problem_);
}

std::string ParsedSchema::normalized() const {
  if (avro_) return avro_->print({.sort_keys = true});
  if (json_schema_) return OrderedJson::parse(canonical_).compact(/*sort_keys=*/true);
  return protobuf_ ? protobuf_->normalized() : canonical_;
}

std::string ParsedSchema::formatted(std::string_view format) const {
  if (format == "resolved" && avro_) return avro_->print({.inline_imports = true});
  if (format != "serialized" || type_ != SchemaType::protobuf) return canonical_;
  if (!protobuf_ && json::from_base64(canonical_)) return canonical_;
  require_readable();
  return protobuf_->serialized();
}

std::string ParsedSchema::former_identity(std::string_view text) const {
  if (document_) return json::compact(*document_);
  std::string trimmed(text);
  std::erase(trimmed, '\r');
  trimmed.erase(trimmed.find_last_not_of(" \t\n") + 1);
  return trimmed.erase(0, trimmed.find_first_not_of(" \t\n"));
}

bool ParsedSchema::finds(const ParsedSchema& stored) const {
  if (avro_ && stored.avro_ && *document_ == *stored.document_) return true;
  return type_ == stored.type_ && canonical_ == stored.canonical_;
}

bool ParsedSchema::inlines(const ParsedSchema& stored) const {
  if (!avro_ || !stored.avro_ || !references_.empty() || stored.references_.empty()) return false;
  try {
    return normalized() == stored.avro_->print({.sort_keys = true, .inline_imports = true});
  } catch (const UsageError&) {
    return false;  // It is past a limit that this one is within.
  }
}

Outcome ParsedSchema::reads(const ParsedSchema& writer, Policy policy) const {
  if (type_ != writer.type_) return {Verdict::no, {"the schema type differs"}};
  if (!problem_.empty() || !writer.problem_.empty())
    return {Verdict::unknown, {problem_ + writer.problem_}};
  if (avro_) return avro_reads(avro_->root(), writer.avro_->root());
  if (json_schema_) return json_schema_reads(*json_schema_, *writer.json_schema_, policy);
  return protobuf_->reads(*writer.protobuf_);
}

std::string ParsedSchema::to_json(std::string_view payload,
                                  std::optional<std::string_view> after_id) const {
  require_readable();
  if (avro_) return avro_to_json(avro_->root(), payload);
  if (protobuf_) return protobuf_->to_json(payload, after_id);
  // The text itself goes on, so that each number keeps its digits.
  json::check_syntax(payload, {.max_depth = max_nesting});
  return std::string(json::without_bom(payload));
}

}  // namespace mini_broker::registry
