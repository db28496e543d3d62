#include "mini_broker/history/history_file.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/history/text.hpp"
#include "mini_broker/json/forms.hpp"

namespace mini_broker {
namespace {

std::string history_file_problem(const std::string& path) {
  const std::string reason = std::generic_category().message(errno);
  return fmt::format("cannot write the history to {}: {}", printable(path), reason);
}

}  // namespace

std::function<void(const Event&)> open_history_file(const std::string& path) {
  std::FILE* opened = std::fopen(path.c_str(), "we");  // "e" closes it on exec.
  if (opened == nullptr) throw UsageError(history_file_problem(path));
  const std::shared_ptr<std::FILE> file(opened, [](std::FILE* done) { std::fclose(done); });
  return [file, path](const Event& event) {
    if (std::ferror(file.get()) != 0) return;
    const std::string line = json::compact(json::write_event(event)) + '\n';
    if (std::fputs(line.c_str(), file.get()) < 0 || std::fflush(file.get()) != 0) {
      // A full disk must not take the cluster down, nor pass in silence.
      std::fputs(("mini-broker: " + history_file_problem(path) + '\n').c_str(), stderr);
    }
  };
}

}  // namespace mini_broker
