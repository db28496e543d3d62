#pragma once

#include <filesystem>
#include <string>

#include "mini_broker/base/descriptor.hpp"
#include "mini_broker/store/database.hpp"

namespace mini_broker::store {

constexpr const char* database_name = "mini-broker.db";

// A data folder that this process alone has, with a sound file in a format that it knows.
class Folder {
 public:
  // Creates what is missing. Throws Damage or std::runtime_error.
  explicit Folder(const std::filesystem::path& path);

  [[nodiscard]] Database& database() { return database_; }

 private:
  Descriptor lock_;
  Database database_;
};

}  // namespace mini_broker::store
