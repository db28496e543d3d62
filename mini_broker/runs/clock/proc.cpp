#include "mini_broker/runs/clock/proc.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#include <fmt/format.h>

namespace mini_broker::virtual_time {
namespace {

std::atomic<rlim_t> files_kept;

bool may_keep_file() {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 && files_kept < limit.rlim_cur / 8;
}

// The kernel's numbering of processor clocks, which clock_getcpuclockid only wraps.
Nanos processor_time(int id, unsigned kind) {
  timespec time{};
  clock_gettime(static_cast<clockid_t>(~static_cast<unsigned>(id) << 3U | kind), &time);
  return time.tv_sec * second + time.tv_nsec;
}

bool is_idle_read(int process, unsigned long descriptor) {
  std::error_code gone;
  const std::string file =
      std::filesystem::read_symlink(fmt::format("/proc/{}/fd/{}", process, descriptor), gone);
  return file.starts_with("pipe:") || file.starts_with("/dev/pts/") ||
         file == "anon_inode:[eventfd]" || file == "anon_inode:[signalfd]";
}

using Arguments = std::array<unsigned long, 4>;

Blocked blocked_in(long call, const Arguments& with, int process) {
  using Kind = Blocked::Kind;
  switch (call) {
    case SYS_futex: {
      // glibc waits for a mutex until its word is no longer 2.
      const bool is_lock =
          (static_cast<int>(with[1]) & FUTEX_CMD_MASK) == FUTEX_WAIT && with[2] == 2;
      return with[3] != 0 ? Blocked{} : Blocked{Kind::on_futex, is_lock ? with[0] : 0};
    }
    case SYS_read:
    case SYS_readv:
      return {is_idle_read(process, with[0]) ? Kind::idly : Kind::unknown};
    case SYS_rt_sigtimedwait:
      return {with[2] == 0 ? Kind::idly : Kind::unknown};
#ifdef SYS_pause
    case SYS_pause:
#endif
    case SYS_rt_sigsuspend:
    case SYS_wait4:
    case SYS_waitid:
    case SYS_accept:
    case SYS_accept4:
      return {Kind::idly};
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
      return {Kind::in_epoll};
    default:
      return {Kind::unknown};
  }
}

}  // namespace

ProcFile::~ProcFile() {
  if (kept_.get() >= 0) --files_kept;
}

std::string_view ProcFile::read() {
  thread_local std::array<char, 4096> text;
  Descriptor opened(kept_.get() >= 0 ? -1 : ::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  if (opened.get() >= 0 && may_keep_file()) {
    kept_.reset(opened.release());
    ++files_kept;
  }
  const int file = std::max(kept_.get(), opened.get());
  const ssize_t size = file < 0 ? -1 : ::pread(file, text.data(), text.size() - 1, 0);
  const auto length = static_cast<std::size_t>(std::max<ssize_t>(size, 0));
  text[length] = '\0';
  return {text.data(), length};
}

std::string path_of(ThreadId id, std::string_view file) {
  return fmt::format("/proc/{}/task/{}/{}", id.process, id.thread, file);
}

bool can_watch_threads() {
  const ThreadId self{getpid(), gettid()};
  return access(path_of(self, "children").c_str(), R_OK) == 0 &&
         !ProcFile(path_of(self, "syscall")).read().empty() &&
         !ProcFile("/proc/loadavg").read().empty();
}

ThreadState read_state(ProcFile& stat) {
  using Kind = ThreadState::Kind;
  errno = 0;
  const std::string_view text = stat.read();
  // The name before it may hold anything.
  std::size_t at = text.rfind(") ");
  if (at == std::string_view::npos)
    return {errno == ESRCH || errno == ENOENT ? Kind::gone : Kind::unreadable};
  const char state = text[at + 2];
  constexpr int fields_before_threads = 17;
  for (int field = 0; field < fields_before_threads; ++field) at = text.find(' ', at + 2);
  const auto threads = static_cast<int>(std::strtol(text.data() + at, nullptr, 10));
  if (state == 'Z' || state == 'X') return {Kind::ended, threads};
  if (state == 't') return {Kind::in_debugger, threads};
  if (state == 'T') return {Kind::stopped, threads};
  return {state == 'S' ? Kind::asleep : Kind::running, threads};
}

std::vector<int> threads_of(int process) {
  std::vector<int> threads;
  DIR* folder = opendir(fmt::format("/proc/{}/task", process).c_str());
  if (folder == nullptr) return threads;
  while (const dirent* entry = readdir(folder)) {  // NOLINT(concurrency-mt-unsafe)
    if (const long thread = std::strtol(entry->d_name, nullptr, 10))
      threads.push_back(static_cast<int>(thread));
  }
  closedir(folder);
  return threads;
}

std::vector<int> children_of(ThreadId id) {
  std::vector<int> children;
  const std::string text(ProcFile(path_of(id, "children")).read());
  char* end = nullptr;
  for (const char* at = text.c_str(); const long child = std::strtol(at, &end, 10); at = end)
    children.push_back(static_cast<int>(child));
  return children;
}

Nanos processor_time_of_process(int process) { return processor_time(process, 2); }

Nanos processor_time_of_thread(int thread) { return processor_time(thread, 6); }

Blocked read_blocked(ThreadId id) {
  const std::string text(ProcFile(path_of(id, "syscall")).read());
  if (text.empty()) return {Blocked::Kind::unknown};
  if (text.starts_with("running") || text.starts_with('-')) return {Blocked::Kind::not_at_all};
  char* at = nullptr;
  const long call = std::strtol(text.c_str(), &at, 10);
  Arguments with{};
  for (unsigned long& argument : with) argument = std::strtoul(at, &at, 16);
  Blocked blocked = blocked_in(call, with, id.process);
  blocked.call = call;
  return blocked;
}

int owner_of(std::uintptr_t mutex) {
  pthread_mutex_t copy{};
  const iovec into{&copy, sizeof copy};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel reads it, since it may be gone.
  const iovec from{reinterpret_cast<void*>(mutex), sizeof copy};
  return process_vm_readv(getpid(), &into, 1, &from, 1, 0) > 0 ? copy.__data.__owner : 0;
}

}  // namespace mini_broker::virtual_time
