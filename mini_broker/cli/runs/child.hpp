#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/process.hpp>

namespace mini_broker::cli {

// A command and all that it starts. Nothing of it outlives this object. On Linux that goes also for
// a descendant that leaves the process group, as long as it keeps the environment.
class Child {
 public:
  // Throws UsageError if it cannot start.
  Child(const std::vector<std::string>& command, ProcessOptions options);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // How the command itself ended, if it has.
  std::optional<mini_broker::ExitStatus> status();
  void terminate();
  // A wrapper such as `sh -c` dies of SIGTERM at once, while the service that it ran is closing.
  [[nodiscard]] bool has_orphans() const;
  // The last lines that it wrote, each after a newline. Empty unless its output goes to a file.
  [[nodiscard]] std::string last_output() const;

 private:
  std::string mark_;
  std::filesystem::path output_;
  std::optional<Process> process_;
};

}  // namespace mini_broker::cli
