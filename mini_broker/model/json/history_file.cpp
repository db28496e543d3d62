#include "mini_broker/model/json/history_file.hpp"

#include <memory>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/file.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker {
namespace {

std::string history_file_problem(const std::string& path, const std::system_error& error) {
  return fmt::format("cannot write the history to {}: {}", printable(path),
                     explain(error.code().value()));
}

}  // namespace

std::function<void(const Event&)> open_history_file(const std::string& path,
                                                    std::function<void(std::string)> failed) {
  std::shared_ptr<OutputFile> file;
  try {
    file = std::make_shared<OutputFile>(path, OutputFile::Mode::replace);
  } catch (const std::system_error& error) {
    throw UsageError(history_file_problem(path, error));
  }
  return [file, path, failed = std::move(failed)](const Event& event) mutable {
    try {
      if (file) file->write(json::compact(json::write_event(event)) + '\n');
    } catch (const std::system_error& error) {
      file.reset();
      failed("mini-broker " + history_file_problem(path, error));
    }
  };
}

}  // namespace mini_broker
