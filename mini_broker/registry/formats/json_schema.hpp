#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "mini_broker/base/json/document.hpp"
#include "mini_broker/registry/formats/comparison.hpp"

namespace mini_broker::registry {

// A JSON Schema whose keywords have the right shapes and whose "$ref"s all lead somewhere.
class JsonSchema {
 public:
  using Imports = std::multimap<std::string, const JsonSchema*>;

  // Throws UsageError, which names the place. The document and the imports must outlive it.
  JsonSchema(const json::Json& document, const Imports& imports);

  [[nodiscard]] const json::Json& root() const { return *root_; }
  // Whether the address in "$schema" holds that text, such as "/draft-04/".
  [[nodiscard]] bool declares(std::string_view draft) const;
  // Where the "$ref" of an object in this schema, or in one that it imports, leads. Else null.
  [[nodiscard]] const json::Json* target(const json::Json& holder) const;

 private:
  class Reader;

  const json::Json* root_;
  // By "$id" or "#anchor".
  std::map<std::string, const json::Json*> named_;
  std::unordered_map<const json::Json*, const json::Json*> targets_;
  std::vector<const JsonSchema*> imports_;
};

// Whether Confluent's registry takes the reader as a backward compatible change of the writer.
Outcome json_schema_reads(const JsonSchema& reader, const JsonSchema& writer, Policy policy);

}  // namespace mini_broker::registry
