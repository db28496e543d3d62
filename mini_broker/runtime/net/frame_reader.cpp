#include "mini_broker/runtime/net/frame_reader.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include <fmt/format.h>

namespace mini_broker {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{16} * 1024;
constexpr std::size_t prefix_bytes = 4;
// A frame that fills the buffer gets room for a producer's usual request, so that it is not copied.
// The memory that it really takes is at most `growth` times what has arrived of it.
constexpr std::size_t first_room = std::size_t{1100} * 1024;
constexpr std::size_t growth = 4;

protocol::Bytes copy_into(std::size_t size, const char* from, std::size_t count) {
  protocol::Bytes bytes = protocol::Bytes::allocate(size);
  std::memcpy(bytes.mutable_data(), from, count);
  return bytes;
}

}  // namespace

std::span<char> FrameReader::space() {
  if (large_length_ != 0) {
    if (large_filled_ == large_ready_) {
      large_ready_ = std::min(large_length_, large_filled_ * growth);
      if (large_ready_ > large_.size())
        large_ = copy_into(large_ready_, large_.data(), large_filled_);
      large_.prepare_pages(large_filled_, large_ready_);
    }
    return {large_.mutable_data() + large_filled_, large_ready_ - large_filled_};
  }
  if (buffer_.empty()) buffer_ = protocol::Bytes::allocate(buffer_bytes);
  std::memmove(buffer_.mutable_data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  return {buffer_.mutable_data() + end_, buffer_bytes - end_};
}

void FrameReader::arrived(std::size_t count) {
  (large_length_ != 0 ? large_filled_ : end_) += count;
}

std::optional<protocol::Bytes> FrameReader::next() {
  if (large_length_ != 0) {
    if (large_filled_ < large_length_) return std::nullopt;
    large_length_ = 0;
    return std::exchange(large_, {});
  }
  if (end_ - begin_ < prefix_bytes) return std::nullopt;
  const std::size_t length = checked_length();
  const std::size_t present = end_ - begin_ - prefix_bytes;
  const char* body = buffer_.data() + begin_ + prefix_bytes;
  if (present >= length) {
    begin_ += prefix_bytes + length;
    return copy_into(length, body, length);
  }
  if (prefix_bytes + present == buffer_bytes) {
    large_ = copy_into(std::min(length, first_room), body, present);
    large_length_ = length;
    large_filled_ = large_ready_ = present;
    begin_ = end_;
  }
  return std::nullopt;
}

std::size_t FrameReader::checked_length() const {
  const std::string_view prefix = buffer_.view().substr(begin_, prefix_bytes);
  std::uint32_t length = 0;
  for (const char byte : prefix) length = (length << 8U) | static_cast<unsigned char>(byte);
  if (length > 0 && length <= max_frame_bytes_) return length;
  if (prefix.starts_with("\x16\x03"))
    throw FrameError("it began a TLS handshake, but this port is plaintext");
  if (prefix == "GET " || prefix == "POST" || prefix == "HEAD") {
    throw FrameError("it sent HTTP, but this is a Kafka port");
  }
  throw FrameError(fmt::format(
      "it announced a frame of {} bytes; a request has 1 to {} (socket.request.max.bytes)",
      static_cast<std::int32_t>(length), max_frame_bytes_));
}

void FrameReader::discard() {
  begin_ = end_ = large_length_ = 0;
  large_ = {};
}

std::string FrameReader::unfinished() const {
  const std::size_t present = large_length_ != 0 ? prefix_bytes + large_filled_ : end_ - begin_;
  return present == 0
             ? ""
             : fmt::format("it hung up {} bytes into a frame, which is truncated", present);
}

}  // namespace mini_broker
