#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "protocol/bytes.hpp"

namespace mini_broker {

class FrameError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Cuts a stream into length-prefixed frames. Each frame gets memory of exactly its size, since the
// log keeps produced batches where they arrived. That memory grows only as bytes come in.
class FrameReader {
 public:
  explicit FrameReader(std::size_t max_frame_bytes) : max_frame_bytes_(max_frame_bytes) {}

  // Where to put what arrives next. Call it only after `next` has found nothing.
  std::span<char> space();
  void arrived(std::size_t count);
  // Throws FrameError for a length that no request has.
  std::optional<protocol::Bytes> next();
  void discard();

  // What is wrong if the stream ends now, or empty.
  [[nodiscard]] std::string unfinished() const;

 private:
  [[nodiscard]] std::size_t checked_length() const;

  std::size_t max_frame_bytes_;
  // Small frames arrive here, several to a read.
  protocol::Bytes buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  // A frame that is too long for the buffer is read straight into place.
  protocol::Bytes large_;
  std::size_t large_length_ = 0;
  std::size_t large_filled_ = 0;
  // How much of it has memory.
  std::size_t large_ready_ = 0;
};

}  // namespace mini_broker
