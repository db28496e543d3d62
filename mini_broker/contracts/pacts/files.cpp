#include "mini_broker/contracts/pacts/files.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "mini_broker/base/crypto.hpp"
#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/contracts/matching/ascii.hpp"
#include "mini_broker/contracts/pacts/compiled.hpp"

namespace mini_broker::pact {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_new_file(const std::filesystem::path& path, std::string_view contents) {
  const File file(std::fopen(path.c_str(), "wbxe"));
  const bool written =
      file && std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
      std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0;
  return written ? std::error_code() : last_error();
}

}  // namespace

void replace_file(const std::filesystem::path& path, std::string_view contents) {
  const auto folder = std::filesystem::absolute(path).parent_path();
  const auto temporary = folder / ("." + short_hash(crypto::random_bytes(16)) + ".tmp");
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error) error = write_new_file(temporary, contents);
  if (!error) std::filesystem::rename(temporary, path, error);
  if (!error) return;
  std::error_code ignored;
  std::filesystem::remove(temporary, ignored);
  refuse("cannot write {}: {}", path.string(), error.message());
}

std::string file_name_for(std::string_view name) {
  constexpr std::size_t most_bytes = 200;
  if (name.empty()) refuse("a name, version, tag or environment cannot be empty");
  if (!json::is_utf8(name)) refuse("{} is not UTF-8", json::quote(name));
  std::string escaped;
  for (const char c : name) {
    const bool plain = ascii::is_word(c) || c == '+' || (c == '.' && !escaped.empty());
    escaped += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  if (escaped.size() > most_bytes) refuse("{} is too long for a file's name", json::quote(name));
  return escaped;
}

}  // namespace mini_broker::pact
