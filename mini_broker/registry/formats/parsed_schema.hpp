#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <mini_broker/registry.hpp>

#include "mini_broker/registry/formats/avro.hpp"
#include "mini_broker/registry/formats/json_schema.hpp"

namespace mini_broker::registry {

// A valid schema of any type. It never changes, so threads may share it.
class ParsedSchema {
 public:
  // Each under the name that refers to it.
  using References = std::set<std::pair<std::string, std::shared_ptr<const ParsedSchema>>>;

  // Throws UsageError, which names the place.
  ParsedSchema(SchemaType type, std::string_view text, const References& references);
  ~ParsedSchema();

  // The same for texts that differ only in spelling.
  [[nodiscard]] const std::string& canonical() const { return canonical_; }
  [[nodiscard]] Outcome reads(const ParsedSchema& writer) const;
  // Throws UsageError for a payload that is not of this format.
  [[nodiscard]] std::string to_json(std::string_view payload) const;

 private:
  void gather(const References& references);

  SchemaType type_;
  // Indirect ones too.
  References references_;
  std::unique_ptr<json::Json> document_;
  std::optional<AvroSchema> avro_;
  std::optional<JsonSchema> json_schema_;
  std::string canonical_;
};

std::string_view without_bom(std::string_view text);

}  // namespace mini_broker::registry
