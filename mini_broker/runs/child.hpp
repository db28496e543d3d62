#pragma once

#include <optional>
#include <string>
#include <vector>

#include <mini_broker/process.hpp>

namespace mini_broker::runs {

// On Linux, makes this process the parent of each descendant whose own parent dies, so that a Child
// also finds those that left its process group. A library must not do that to its host, so only the
// program calls it.
void adopt_orphans();

// A command and all that it starts. Nothing of it outlives this object.
class Child {
 public:
  // Throws UsageError if it cannot start.
  Child(const std::vector<std::string>& command, ProcessOptions options);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  Process& process() { return *process_; }
  // A wrapper such as `sh -c` dies of SIGTERM at once, while the service that it ran is closing.
  [[nodiscard]] bool has_orphans() const;

 private:
  std::string mark_;
  std::optional<Process> process_;
};

}  // namespace mini_broker::runs
