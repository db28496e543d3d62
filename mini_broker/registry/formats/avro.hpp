#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mini_broker/base/json/document.hpp"
#include "mini_broker/registry/formats/comparison.hpp"
#include "mini_broker/registry/formats/ordered_json.hpp"

namespace mini_broker::registry {

enum class AvroKind {
  null,
  boolean,
  int32,
  int64,
  float32,
  float64,
  bytes,
  string,
  record,
  enumeration,
  fixed,
  array,
  map,
  choice  // A union.
};

struct AvroType;

struct AvroField {
  std::string name;
  std::set<std::string> aliases;
  const AvroType* type = nullptr;
  bool has_default = false;
  const OrderedJson* source = nullptr;
};

struct AvroType {
  AvroKind kind = AvroKind::null;
  // The full name of a record, enum or fixed; otherwise the kind's own name.
  std::string name;
  std::set<std::string> aliases;
  std::vector<AvroField> fields;
  std::vector<std::string> symbols;
  // The place of each field or symbol.
  std::map<std::string, std::size_t, std::less<>> places;
  bool has_default_symbol = false;
  std::size_t size = 0;
  // A union's branches, or the one type inside an array or map.
  std::vector<const AvroType*> members;
  // Set for the logical types that change how bytes are shown.
  std::optional<std::size_t> decimal_scale;
  bool is_uuid = false;
  // The object that defines it. Null for a union, and for a primitive without attributes.
  const OrderedJson* source = nullptr;
};

using AvroNames = std::map<std::string, const AvroType*>;

// Nothing unless the name is a word of Avro's own, such as "int" or "record".
std::optional<AvroKind> avro_kind(std::string_view name);
std::string avro_namespace(const std::string& full_name);
std::string_view avro_simple_name(std::string_view full_name);

struct AvroStyle {
  bool sort_keys = false;
  bool inline_imports = false;
};

class AvroSchema {
 public:
  // Throws UsageError, which names the place. The imports must outlive it. The document is
  // rewritten to the form that all spellings of the schema share.
  AvroSchema(json::Json& document, OrderedJson source,
             const std::vector<const AvroSchema*>& imports);
  AvroSchema(const AvroSchema&) = delete;
  AvroSchema& operator=(const AvroSchema&) = delete;

  [[nodiscard]] const AvroType& root() const { return *root_; }
  // A name or default that Confluent's registry refuses only in a new schema. Else empty.
  [[nodiscard]] const std::string& objection() const { return objection_; }
  // Throws UsageError past the limits of a schema.
  [[nodiscard]] std::string print(AvroStyle style) const;

 private:
  OrderedJson source_;
  std::string objection_;
  std::deque<AvroType> types_;
  AvroNames defined_;
  const AvroType* root_ = nullptr;
};

// Avro's rules of schema resolution.
Outcome avro_reads(const AvroType& reader, const AvroType& writer);

// Avro's binary encoding as plain JSON. Throws UsageError for bytes that do not fit the type.
std::string avro_to_json(const AvroType& type, std::string_view bytes);

}  // namespace mini_broker::registry
