#include "mini_broker/base/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/signals.hpp"

namespace mini_broker {
namespace {

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

int open_for_output(const std::string& path, OutputFile::Mode mode) {
  const int placing = mode == OutputFile::Mode::append ? O_APPEND : O_TRUNC;
  return secluded(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | placing,
                         mode == OutputFile::Mode::replace_secret ? 0600 : 0666));
}

void write_all(int file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(file, text.data(), text.size());
    if (written < 0 && errno != EINTR) throw_errno();
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
}

bool has_pending_sigpipe() {
  sigset_t pending;
  sigpending(&pending);
  return sigismember(&pending, SIGPIPE) == 1;
}

void write_all_to_pipe(int pipe, std::string_view text) {
  // Only this one, so that Ctrl-C still ends a write that nobody reads.
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  const BlockedSignals blocked(broken_pipe);
  const bool was_pending = has_pending_sigpipe();
  try {
    write_all(pipe, text);
  } catch (const std::system_error&) {
    if (int taken = 0; !was_pending && has_pending_sigpipe()) sigwait(&broken_pipe, &taken);
    throw;
  }
}

}  // namespace

OutputFile::OutputFile(const std::string& path, Mode mode) : file_(open_for_output(path, mode)) {
  struct stat status {};
  if (file_.get() < 0 || ::fstat(file_.get(), &status) != 0) throw_errno();
  is_regular_ = S_ISREG(status.st_mode);
  // The file may have been there already.
  if (mode == Mode::replace_secret && ::fchmod(file_.get(), 0600) != 0) throw_errno();
}

void OutputFile::write(std::string_view text) const {
  is_regular_ ? write_all(file_.get(), text) : write_all_to_pipe(file_.get(), text);
}

void write_file(const std::string& path, std::string_view text, OutputFile::Mode mode) {
  try {
    OutputFile(path, mode).write(text);
  } catch (const std::system_error& error) {
    refuse("cannot write {}: {}", path, explain(error.code().value()));
  }
}

std::string read_bytes(const std::string& path, std::size_t enough) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) throw_errno();
  std::string bytes;
  std::array<char, std::size_t{1} << 16> chunk{};
  while (bytes.size() < enough) {
    const ssize_t count = ::read(file.get(), chunk.data(), chunk.size());
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_errno();
    if (count > 0) bytes.append(chunk.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

}  // namespace mini_broker
