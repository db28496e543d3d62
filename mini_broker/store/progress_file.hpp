#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "mini_broker/base/descriptor.hpp"

namespace mini_broker::store {

// How many writes have been acknowledged, kept outside SQLite's write-ahead log. SQLite takes
// damage in that log for its end, so only this count shows that something is missing.
class ProgressFile {
 public:
  // `log` is the write-ahead log.
  ProgressFile(std::filesystem::path path, std::filesystem::path log);
  ProgressFile(const ProgressFile&) = delete;
  ProgressFile& operator=(const ProgressFile&) = delete;
  // A clean stop leaves no log, and then no count is needed.
  ~ProgressFile();

  // What an earlier process wrote: 0 if it stopped cleanly, and nothing if the count is lost.
  [[nodiscard]] std::optional<std::int64_t> read() const;
  [[nodiscard]] bool is_written() const { return file_.get() >= 0; }
  // Throws std::runtime_error or UsageError.
  void write(std::int64_t writes);

 private:
  std::filesystem::path path_;
  std::filesystem::path log_;
  Descriptor file_;
};

}  // namespace mini_broker::store
