#include "mini_broker/cli/runs/child.hpp"

#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <algorithm>
#include <atomic>
#include <csignal>
#include <deque>
#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mini_broker::cli {
namespace {

constexpr const char* mark_variable = "MINI_BROKER_CHILD";

// Empty if the file is gone, as those of a process that has ended are.
std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void adopt_orphans() {
#ifdef __linux__
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
}

// Those of our own children that carry the mark. Without /proc there are none.
std::vector<pid_t> children_marked(const std::string& mark) {
  const std::string entry = fmt::format("{}={}{}", mark_variable, mark, '\0');
  std::vector<pid_t> found;
  std::error_code no_proc;
  for (const auto& process : std::filesystem::directory_iterator("/proc", no_proc)) {
    pid_t pid = 0;
    if (!(std::istringstream(process.path().filename()) >> pid)) continue;
    siginfo_t unused{};
    const bool is_ours = ::waitid(P_PID, pid, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (is_ours && contents_of(process.path() / "environ").find(entry) != std::string::npos)
      found.push_back(pid);
  }
  return found;
}

std::string next_mark() {
  static std::atomic<unsigned> count = 0;
  return fmt::format("{}.{}", ::getpid(), ++count);
}

}  // namespace

Child::Child(const std::vector<std::string>& command, ProcessOptions options)
    : mark_(next_mark()), output_(options.output_file) {
  adopt_orphans();
  options.environment[mark_variable] = mark_;
  process_.emplace(command, options);
}

Child::~Child() {
  process_.reset();
  // Each one's own children become ours as it dies.
  for (auto left = children_marked(mark_); !left.empty(); left = children_marked(mark_)) {
    bool killed = false;
    for (const pid_t pid : left) {
      if (::kill(pid, SIGKILL) == 0) killed = ::waitpid(pid, nullptr, 0) == pid;
    }
    if (!killed) return;
  }
}

std::optional<mini_broker::ExitStatus> Child::status() { return process_->wait_for({}); }

void Child::terminate() { process_->terminate(); }

bool Child::has_orphans() const { return !children_marked(mark_).empty(); }

std::string Child::last_output() const {
  constexpr std::streamoff most_bytes = 4096;
  constexpr std::size_t most_lines = 20;
  std::ifstream file(output_, std::ios::binary | std::ios::ate);
  file.seekg(std::max<std::streamoff>(file.tellg() - most_bytes, 0));
  std::deque<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back("\n| " + line);
    if (lines.size() > most_lines) lines.pop_front();
  }
  return fmt::to_string(fmt::join(lines, ""));
}

}  // namespace mini_broker::cli
