#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mini_broker/base/descriptor.hpp"
#include "mini_broker/store/database.hpp"
#include "mini_broker/store/progress_file.hpp"

namespace mini_broker::store {

constexpr const char* database_name = "mini-broker.db";

// A data folder that this process alone has, with a sound file in a format that it knows.
class Folder {
 public:
  // Creates what is missing. Throws Damage or std::runtime_error.
  explicit Folder(const std::filesystem::path& path);

  [[nodiscard]] Database& database() { return database_; }
  // What is missing of the acknowledged writes, in words, or nothing.
  [[nodiscard]] const std::optional<std::string>& loss() const { return loss_; }

  // As Database::transaction. The first also brings the file up to the current format.
  void write(const std::function<void()>& changes);
  // The name of a file that was deleted or replaced while in use. Writes to it still succeed, but
  // nothing will read them.
  [[nodiscard]] std::optional<std::string> removed_file() const;

 private:
  Descriptor lock_;
  // Before the database, so that it outlasts the write-ahead log.
  ProgressFile progress_;
  Database database_;
  std::optional<int> format_to_upgrade_;
  std::optional<std::string> loss_;
  std::int64_t writes_ = 0;
  // The files as they were opened, by name.
  std::vector<std::pair<const char*, ino_t>> files_;
};

}  // namespace mini_broker::store
