#pragma once

#include <unistd.h>

#include <chrono>
#include <iostream>
#include <string>

#include "mini_broker/cli/commands.hpp"

namespace mini_broker::cli {

// On a terminal, one line that is rewritten and finally erased. In a log, a line now and then.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (width_ > 0) std::cerr << '\r' + std::string(width_, ' ') + '\r';
  }

  void show(std::string text) {
    const auto now = std::chrono::steady_clock::now();
    if (is_terminal_) {
      width_ = std::max(width_, text.size());
      text.resize(width_, ' ');
      std::cerr << '\r' + text;
    } else if (now - logged_ >= std::chrono::seconds{10}) {
      logged_ = now;
      tell(text);
    }
  }

 private:
  bool is_terminal_ = ::isatty(STDERR_FILENO) != 0;
  std::size_t width_ = 0;
  std::chrono::steady_clock::time_point logged_ = std::chrono::steady_clock::now();
};

}  // namespace mini_broker::cli
