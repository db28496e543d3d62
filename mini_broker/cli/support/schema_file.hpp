#pragma once

#include <memory>
#include <string>

#include <mini_broker/registry.hpp>

namespace mini_broker::registry {
class ParsedSchema;
}

namespace mini_broker::cli {

// The schema that a producer's serializer wrote its values with.
class SchemaFile {
 public:
  // Throws UsageError, which names the file and the place.
  SchemaFile(const std::string& path, SchemaType type);

  // Makes the value JSON, whatever id its frame names. Throws UsageError if it does not fit.
  void decode(Message& record) const;

 private:
  std::shared_ptr<const registry::ParsedSchema> schema_;
};

}  // namespace mini_broker::cli
