#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <mutex>

#include <mini_broker/process.hpp>

#include "mini_broker/base/descriptor.hpp"
#include "mini_broker/base/errors.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it.

namespace mini_broker {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_of(const ProcessOptions& options) {
  const Settings& extra = options.environment;
  std::vector<std::string> variables;
  for (char** entry = environ; options.inherits_environment && *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!extra.contains(std::string(variable.substr(0, variable.find('=')))))
      variables.emplace_back(variable);
  }
  for (const auto& [name, value] : extra) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

struct Launch {
  std::vector<std::string> command;
  std::vector<std::string> environment;
  pid_t group = 0;  // 0 starts a new one.
  int input = -1;   // -1 inherits it.
  int output = -1;
  std::string directory{};
};

pid_t launch(Launch what) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (what.input >= 0) posix_spawn_file_actions_adddup2(&files, what.input, STDIN_FILENO);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (what.output >= 0) posix_spawn_file_actions_adddup2(&files, what.output, stream);
  }
  if (!what.directory.empty()) posix_spawn_file_actions_addchdir_np(&files, what.directory.c_str());
    // The host's own descriptors may be open on exec.
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
#endif
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  // The guard of a new group must outlive the signals that are sent to the group.
  if (what.group == 0) sigfillset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setpgroup(&attributes, what.group);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, what.command.front().c_str(), &files, &attributes,
                   pointers_to(what.command).data(), pointers_to(what.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) refuse("cannot start {}: {}", what.command.front(), explain(error));
  return pid;
}

std::optional<ExitStatus> reap(pid_t pid, int flags) {
  int status = 0;
  pid_t reaped = 0;
  do {
    reaped = ::waitpid(pid, &status, flags);
  } while (reaped < 0 && errno == EINTR);
  if (reaped == 0) return std::nullopt;
  // If the host ignores SIGCHLD the status is lost, and that must not count as success.
  if (reaped < 0) return ExitStatus{.code = -1};
  return WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)}
                             : ExitStatus{.code = WEXITSTATUS(status)};
}

}  // namespace

std::string to_string(const ExitStatus& status) {
  if (status.signal == 0) return fmt::format("exited with status {}", status.code);
  return fmt::format("was ended by signal {} ({})", status.signal, strsignal(status.signal));
}

// The group is led by a shell that waits on a pipe from us and then kills the group. However this
// process dies, the pipe closes.
struct Process::State {
  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (guard == 0) return;
    ::kill(-guard, SIGKILL);
    if (pid != 0 && !status) {
      signal_if_it_left(SIGKILL);
      reap(pid, 0);
    }
    // The guard, and any orphans of the group that this process has adopted.
    while (::waitpid(-guard, nullptr, 0) > 0 || errno == EINTR) {
    }
  }

  // `timeout` and `setsid` lead a group of their own.
  void signal_if_it_left(int signal) const {
    const pid_t group = ::getpgid(pid);
    if (group != guard) ::kill(group == pid ? -pid : pid, signal);
  }

  Descriptor lifeline;
  // Readable once the process has ended. Only Linux has one.
  Descriptor end_notice;
  pid_t guard = 0;
  pid_t pid = 0;
  std::mutex mutex;
  std::optional<ExitStatus> status;
};

Process::Process(const std::vector<std::string>& command, const ProcessOptions& options)
    : state_(std::make_unique<State>()) {
  if (command.empty()) refuse("the command is empty");
  const auto check = [](bool worked, const std::string& what) {
    if (!worked) refuse("cannot open {}: {}", what, explain(errno));
  };
  const Descriptor nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
  check(nothing.get() >= 0, "/dev/null");
  Descriptor output;
  if (!options.output_file.empty()) {
    output.reset(
        ::open(options.output_file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    check(output.get() >= 0, options.output_file);
  }
  int ends[2];
  check(open_pipe(ends) == 0, "a pipe");
  const Descriptor guard_input(ends[0]);
  state_->lifeline.reset(ends[1]);

  state_->guard = launch(
      {.command = {"/bin/sh", "-c", "trap '' HUP INT QUIT TERM USR1 USR2; read line; kill -9 0"},
       .input = guard_input.get(),
       .output = nothing.get()});
  // A background group that reads the terminal would be stopped.
  state_->pid = launch({.command = command,
                        .environment = environment_of(options),
                        .group = state_->guard,
                        .input = ::isatty(STDIN_FILENO) != 0 ? nothing.get() : -1,
                        .output = output.get(),
                        .directory = options.directory});
#ifdef SYS_pidfd_open
  state_->end_notice.reset(static_cast<int>(::syscall(SYS_pidfd_open, state_->pid, 0)));
#endif
}

Process::~Process() = default;

int Process::pid() const { return state_->pid; }

void Process::send_signal(int signal) {
  ::kill(-state_->guard, signal);
  const std::lock_guard lock(state_->mutex);
  if (!state_->status) state_->signal_if_it_left(signal);
}

void Process::terminate() { send_signal(SIGTERM); }

void Process::kill() { send_signal(SIGKILL); }

ExitStatus Process::wait() {
  while (true) {
    if (const auto status = wait_for(std::chrono::hours{1})) return *status;
  }
}

std::optional<ExitStatus> Process::wait_for(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (true) {
    {
      const std::lock_guard lock(state_->mutex);
      if (!state_->status) state_->status = reap(state_->pid, WNOHANG);
      if (state_->status) return state_->status;
    }
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) return std::nullopt;
    // POSIX has no wait with a timeout, and a library must not take over SIGCHLD.
    pollfd notice{.fd = state_->end_notice.get(), .events = POLLIN, .revents = 0};
    const std::chrono::milliseconds longest{notice.fd < 0 ? 1 : 1000};
    ::poll(&notice, 1, static_cast<int>(std::min(left, longest).count()));
  }
}

}  // namespace mini_broker
