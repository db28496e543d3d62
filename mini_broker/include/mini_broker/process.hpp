#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <mini_broker/values.hpp>

namespace mini_broker {

struct ProcessOptions {
  // Added to this process's environment, replacing variables of the same name.
  Settings environment;
  // If set, standard output and standard error replace this file's contents.
  std::string output_file;
  // If set, it starts in this folder.
  std::string directory{};
  // If false, `environment` is all that it gets.
  bool inherits_environment = true;
};

// How a process ended: by `signal` if that is not 0, else by exiting with `code`.
struct ExitStatus {
  int code = 0;
  int signal = 0;

  [[nodiscard]] bool success() const { return code == 0 && signal == 0; }
  friend bool operator==(const ExitStatus&, const ExitStatus&) = default;
};

// "exited with status 3" or "was ended by signal 9 (Killed)"
std::string to_string(const ExitStatus& status);

// A program that runs in a process group of its own. The whole group is killed when this object is
// destroyed or this process dies. It inherits the standard streams, except a terminal's input.
// Every method is thread-safe.
class Process {
 public:
  // Looks for command[0] on PATH. Throws UsageError with the cause if it cannot start.
  explicit Process(const std::vector<std::string>& command, const ProcessOptions& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] int pid() const;

  // Each of these signals the whole group and does not wait.
  void send_signal(int signal);
  void terminate();  // SIGTERM
  void kill();       // SIGKILL

  ExitStatus wait();
  // Nothing if the program still runs after this time.
  std::optional<ExitStatus> wait_for(std::chrono::milliseconds timeout);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mini_broker
