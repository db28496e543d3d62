#include "mini_broker/store/progress_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <string>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "mini_broker/base/file.hpp"

namespace mini_broker::store {
namespace {

// Twice, so that damage shows, and at a fixed width, so that each count covers the last.
std::string progress_text(std::int64_t writes) { return fmt::format("{0:019} {0:019}\n", writes); }

}  // namespace

ProgressFile::ProgressFile(std::filesystem::path path, std::filesystem::path log)
    : path_(std::move(path)), log_(std::move(log)) {}

ProgressFile::~ProgressFile() {
  std::error_code error;
  if (is_written() && !std::filesystem::exists(log_, error) && !error)
    std::filesystem::remove(path_, error);
}

std::optional<std::int64_t> ProgressFile::read() const {
  if (!std::filesystem::exists(path_)) {
    if (std::filesystem::exists(log_) && !std::filesystem::is_empty(log_)) return std::nullopt;
    return 0;
  }
  const std::string text = read_bytes(path_, 64);
  std::int64_t writes = 0;
  std::from_chars(text.data(), text.data() + text.size(), writes);
  return text == progress_text(writes) ? std::optional(writes) : std::nullopt;
}

void ProgressFile::write(std::int64_t writes) {
  const std::string text = progress_text(writes);
  if (!is_written()) {
    // The file gets its name only once it is whole.
    const std::string draft = path_.string() + ".new";
    write_file(draft, text);
    std::filesystem::rename(draft, path_);
    file_.reset(::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  }
  if (file_.get() < 0 || ::pwrite(file_.get(), text.data(), text.size(), 0) != std::ssize(text))
    throw std::system_error(errno, std::generic_category(), path_.filename().string());
}

}  // namespace mini_broker::store
