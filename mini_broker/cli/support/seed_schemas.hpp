#pragma once

#include <string>
#include <utility>
#include <vector>

#include <mini_broker/registry.hpp>

namespace mini_broker::cli {

// The schemas of --schema, read once for any number of registries. Each call throws UsageError.
class SeedSchemas {
 public:
  // Each is SUBJECT=FILE.
  void read(const std::vector<std::string>& arguments);
  void apply(SchemaRegistry& registry) const;

 private:
  std::vector<std::pair<std::string, Schema>> schemas_;
};

}  // namespace mini_broker::cli
