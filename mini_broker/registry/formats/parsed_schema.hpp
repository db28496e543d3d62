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
#include "mini_broker/registry/protobuf/schema.hpp"

namespace mini_broker::registry {

// A schema of any type. It never changes, so threads may share it.
class ParsedSchema {
 public:
  // Each under the name that refers to it.
  using References = std::set<std::pair<std::string, std::shared_ptr<const ParsedSchema>>>;
  // A stored schema that is not valid. It is served, but can be neither compared nor used.
  struct Unreadable {
    std::string text;
    std::string problem;
  };

  // Throws UsageError, which names the place.
  ParsedSchema(SchemaType type, std::string_view text, const References& references);
  ParsedSchema(SchemaType type, Unreadable stored);
  ~ParsedSchema();

  // The form that is stored and served.
  [[nodiscard]] const std::string& canonical() const { return canonical_; }
  // The same for more schemas that mean the same, such as those with keys in another order.
  [[nodiscard]] std::string normalized() const;
  // For a call's `format`: "resolved" for Avro, "serialized" for Protobuf. Others are ignored.
  [[nodiscard]] std::string formatted(std::string_view format) const;
  // What told schemas apart in data folders of formats 1 and 2, and so went into their GUIDs.
  [[nodiscard]] std::string former_identity(std::string_view text) const;

  // Why it may be looked up and imported, but not added as a new schema. Else empty.
  [[nodiscard]] std::string objection() const { return avro_ ? avro_->objection() : ""; }
  // Whether a lookup of this finds `stored`, given that both have the same references.
  [[nodiscard]] bool finds(const ParsedSchema& stored) const;
  // Whether this is `stored` with the types of its references written out.
  [[nodiscard]] bool inlines(const ParsedSchema& stored) const;

  [[nodiscard]] Outcome reads(const ParsedSchema& writer, Policy policy = Policy::strict) const;
  // Throws UsageError for a payload that is not of this format. `after_id` is what follows the
  // schema's id in a header, if the id came in one.
  [[nodiscard]] std::string to_json(std::string_view payload,
                                    std::optional<std::string_view> after_id = {}) const;

 private:
  void gather(const References& references);
  void require_readable() const;

  SchemaType type_;
  // Indirect ones too.
  References references_;
  std::unique_ptr<json::Json> document_;
  std::optional<AvroSchema> avro_;
  std::optional<JsonSchema> json_schema_;
  std::optional<ProtobufSchema> protobuf_;
  std::string canonical_;
  std::string problem_;
};

}  // namespace mini_broker::registry
