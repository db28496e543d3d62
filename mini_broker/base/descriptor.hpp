#pragma once

#include <unistd.h>

#include <string>
#include <utility>

namespace mini_broker {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(-1); }

  [[nodiscard]] int get() const { return number_; }
  void reset(int number) {
    if (number_ >= 0) ::close(number_);
    number_ = number;
  }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

// Keeps a descriptor from the host's children, and where the system can, from raising SIGPIPE.
// Returns its argument, which may be -1.
int secluded(int descriptor);

// As socket, accept and pipe, but secluded. Where the system can, that is so from the start, since
// another thread may start a child at any moment.
int open_stream_socket(int family);
int accept_socket(int listening);
int open_pipe(int (&ends)[2]);

// The message for an errno, with what to do if the process is out of descriptors.
std::string explain(int error);

}  // namespace mini_broker
