// What Linux tells of threads and processes in /proc.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mini_broker/base/descriptor.hpp"
#include "mini_broker/runs/clock/page.hpp"

namespace mini_broker::virtual_time {

// A small file that is read again and again. It stays open while descriptors are plentiful.
class ProcFile {
 public:
  explicit ProcFile(std::string path) : path_(std::move(path)) {}
  ProcFile(const ProcFile&) = delete;
  ProcFile& operator=(const ProcFile&) = delete;
  ~ProcFile();

  // Valid until this thread's next read of any. If empty, `errno` may say why.
  std::string_view read();

 private:
  std::string path_;
  Descriptor kept_;
};

std::string path_of(ThreadId id, std::string_view file);

// Whether this kernel shows all that is needed.
bool can_watch_threads();

struct ThreadState {
  enum class Kind { running, asleep, stopped, in_debugger, ended, gone, unreadable };
  Kind kind = Kind::gone;
  int threads_in_process = 0;
};
ThreadState read_state(ProcFile& stat);

std::vector<int> threads_of(int process);
std::vector<int> children_of(ThreadId id);
// 0 if it is gone. A thread's own can only be read from its process.
Nanos processor_time_of_process(int process);
Nanos processor_time_of_thread(int thread);

// What a thread is asleep in that has not told us.
struct Blocked {
  enum class Kind {
    not_at_all,
    idly,      // Only another thread, a process or a signal can end it.
    on_futex,  // Without a timeout.
    in_epoll,
    unknown,
  };
  Kind kind = Kind::unknown;
  // If the futex may be a mutex, its address.
  std::uintptr_t mutex = 0;
  // The number of the system call, if that could be read.
  std::optional<long> call{};
};
Blocked read_blocked(ThreadId id);
// The thread that holds a mutex of this process, or 0.
int owner_of(std::uintptr_t mutex);

}  // namespace mini_broker::virtual_time
