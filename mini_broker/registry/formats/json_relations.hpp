#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mini_broker/registry/formats/json_schema.hpp"

namespace re2 {
class RE2;
}

namespace mini_broker::registry {

// The schema that allows everything.
const json::Json& any_value_schema();

// What can be proved about the parts of two JSON Schemas. False means "not proved".
class JsonRelations {
 public:
  JsonRelations(const JsonSchema& reader, const JsonSchema& writer, Comparison& walk)
      : reader_(&reader), writer_(&writer), walk_(&walk) {}

  // Where its "$ref" leads, or null.
  [[nodiscard]] const json::Json* target(const json::Json& schema) const;
  // The schemas that an object's property of this name must meet. Nothing if one of the
  // "patternProperties" is beyond RE2.
  std::optional<std::vector<const json::Json*>> property_schemas(const json::Json& schema,
                                                                 const std::string& name);

  // They differ in notes at most, also behind each "$ref".
  bool same(const json::Json& left, const json::Json& right);
  // The same for one keyword of two schemas.
  bool same_keyword(const json::Json& left, const json::Json& right, const std::string& name);
  // No value of these kinds is valid for both.
  bool disjoint(const json::Json& left, const json::Json& right, unsigned among, int depth = 0);

 private:
  using Pairs = std::vector<std::pair<const json::Json*, const json::Json*>>;

  bool all_same(Pairs open);
  // Adds the schemas inside the keyword to `open`.
  bool may_be_same(const json::Json& left, const json::Json& right, const std::string& name,
                   Pairs& open);
  bool requires_what_other_bars(const json::Json& schema, const json::Json& other, int depth);

  const JsonSchema* reader_;
  const JsonSchema* writer_;
  Comparison* walk_;
  std::map<std::string, std::shared_ptr<const re2::RE2>> patterns_;
};

}  // namespace mini_broker::registry
