#include "mini_broker/cli/runs/junit.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/cli/support/words.hpp"

namespace mini_broker::cli {
namespace {

// XML has no way to write most control characters, so they are spelled out as on a terminal.
std::string xml_text(std::string_view text) {
  std::string xml;
  for (const char letter : printable_lines(text)) {
    if (std::string_view("&<>\"").find(letter) == std::string_view::npos) {
      xml += letter;
    } else {
      xml += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return xml;
}

std::string xml_verdict(std::string_view tag, std::string_view message, std::string_view text) {
  return fmt::format(R"(<{0} message="{1}">{2}</{0}>)", tag,
                     xml_text(message.substr(0, message.find('\n'))), xml_text(text));
}

double seconds_in(std::chrono::duration<double> span) { return span.count(); }

}  // namespace

JunitFile::JunitFile(const std::string& path, std::string suite)
    : path_(path), suite_(std::move(suite)) {
  if (path.empty()) return;
  std::error_code shown_below;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), shown_below);
  file_.open(path, std::ios::binary);
  if (!file_) refuse("--junit: cannot write {}: {}", path, std::generic_category().message(errno));
}

void JunitFile::add(const RunResult& result) {
  if (path_.empty()) return;
  std::string body;
  if (result.outcome != Outcome::passed) {
    const bool failed = result.outcome == Outcome::failed;
    ++(failed ? failures_ : skipped_);
    body =
        xml_verdict(failed ? "failure" : "skipped",
                    result.reasons.empty() ? "" : result.reasons.front().message, describe(result));
  }
  add_case(result.schedule.name, result.took, body);
}

void JunitFile::add_error(std::string_view name, std::string_view message) {
  ++errors_;
  add_case(name, {}, xml_verdict("error", message, message));
}

void JunitFile::add_case(std::string_view name, std::chrono::microseconds took,
                         std::string_view body) {
  ++tests_;
  cases_ +=
      fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">{}</testcase>\n",
                  xml_text(suite_), xml_text(name), seconds_in(took), body);
}

void JunitFile::write() {
  if (path_.empty()) return;
  const std::string counts =
      fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", tests_, failures_,
                  errors_, seconds_in(std::chrono::steady_clock::now() - started_));
  file_ << fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n"
      "  <testsuite name=\"{1}\" {0} skipped=\"{2}\">\n{3}  </testsuite>\n</testsuites>\n",
      counts, xml_text(suite_), skipped_, cases_);
  if (!file_.flush())
    refuse("--junit: cannot write {}: {}", path_, std::generic_category().message(errno));
}

}  // namespace mini_broker::cli
