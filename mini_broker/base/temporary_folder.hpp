#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include <unistd.h>

#include "mini_broker/base/errors.hpp"

namespace mini_broker {

// A new folder that only this user can enter. It is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "mini-broker-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr)
      refuse("cannot make the folder {}: {}", pattern, std::generic_category().message(errno));
    path_ = std::filesystem::absolute(pattern);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace mini_broker
