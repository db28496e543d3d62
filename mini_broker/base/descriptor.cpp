#include "mini_broker/base/descriptor.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>

#include <fmt/format.h>

namespace mini_broker {

int secluded(int descriptor) {
  if (descriptor < 0) return descriptor;
  ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
#ifdef F_SETNOSIGPIPE
  ::fcntl(descriptor, F_SETNOSIGPIPE, 1);
#endif
  return descriptor;
}

// `./dev portability` defines MINI_BROKER_POSIX_ONLY, to test the path that macOS takes.
#if defined(__linux__) && !defined(MINI_BROKER_POSIX_ONLY)

int open_stream_socket(int family) { return ::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0); }

int accept_socket(int listening) { return ::accept4(listening, nullptr, nullptr, SOCK_CLOEXEC); }

int open_pipe(int (&ends)[2]) { return ::pipe2(ends, O_CLOEXEC); }

#else

int open_stream_socket(int family) { return secluded(::socket(family, SOCK_STREAM, 0)); }

int accept_socket(int listening) { return secluded(::accept(listening, nullptr, nullptr)); }

int open_pipe(int (&ends)[2]) {
  if (::pipe(ends) != 0) return -1;
  for (const int end : ends) secluded(end);
  return 0;
}

#endif

std::string explain(int error) {
  std::string message = std::generic_category().message(error);
  rlimit limit{};
  if (error == EMFILE && ::getrlimit(RLIMIT_NOFILE, &limit) == 0)
    message +=
        fmt::format(" (this process may have {}; raise that with ulimit -n)", limit.rlim_cur);
  return message;
}

}  // namespace mini_broker
