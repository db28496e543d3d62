#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "mini_broker/base/descriptor.hpp"

// Unlike streams, these are closed on exec and raise no SIGPIPE. They throw std::system_error.
namespace mini_broker {

class OutputFile {
 public:
  enum class Mode { replace, replace_secret, append };

  OutputFile(const std::string& path, Mode mode);

  void write(std::string_view text) const;

 private:
  Descriptor file_;
  bool is_regular_ = false;
};

// Throws UsageError, with the path and the cause.
void write_file(const std::string& path, std::string_view text,
                OutputFile::Mode mode = OutputFile::Mode::replace);

// Stops reading soon after `enough` bytes.
std::string read_bytes(const std::string& path, std::size_t enough);

}  // namespace mini_broker
