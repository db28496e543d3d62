#include "mini_broker/runs/child.hpp"

#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/format.h>

namespace mini_broker::runs {
namespace {

constexpr const char* mark_variable = "MINI_BROKER_CHILD";
std::atomic<bool> adopts_orphans = false;

// Empty if the file is gone, as those of a process that has ended are.
std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

// Those of our own children that carry the mark. Without /proc there are none.
std::vector<pid_t> children_marked(const std::string& mark) {
  const std::string entry = fmt::format("{}={}{}", mark_variable, mark, '\0');
  std::vector<pid_t> found;
  if (!adopts_orphans) return found;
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

void adopt_orphans() {
#ifdef __linux__
  adopts_orphans = ::prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
#endif
}

Child::Child(const std::vector<std::string>& command, ProcessOptions options) : mark_(next_mark()) {
  if (adopts_orphans) options.environment[mark_variable] = mark_;
  process_.emplace(command, options);
}

Child::~Child() {
  process_.reset();
  // Each one's own children become ours as it dies.
  for (auto left = children_marked(mark_); !left.empty(); left = children_marked(mark_)) {
    bool killed = false;
    for (const pid_t pid : left) {
      if (::kill(pid, SIGKILL) == 0 && ::waitpid(pid, nullptr, 0) == pid) killed = true;
    }
    if (!killed) return;
  }
}

bool Child::has_orphans() const { return !children_marked(mark_).empty(); }

}  // namespace mini_broker::runs
