#include "mini_broker/runs/clock/hooks/replies.hpp"

#include <strings.h>

#include <algorithm>
#include <cstring>

namespace mini_broker::virtual_time {
namespace {

// Unlike string_view's own, these cannot throw, and so need no libstdc++.
bool begins_with(std::string_view text, std::string_view start) {
  return text.size() >= start.size() && strncasecmp(text.data(), start.data(), start.size()) == 0;
}

bool has_before_end(std::string_view text, std::string_view part, std::size_t distance = 0) {
  const std::size_t length = part.size() + distance;
  return text.size() >= length &&
         std::memcmp(text.data() + text.size() - length, part.data(), part.size()) == 0;
}

std::uint64_t number_in(std::string_view line) {
  std::uint64_t number = 0;
  for (const char c : line) {
    if (c >= '0' && c <= '9') number = number * 10 + static_cast<unsigned>(c - '0');
  }
  return number;
}

}  // namespace

void ReplyReader::wrote(std::string_view bytes) {
  if (begins_with(bytes, "HEAD /")) is_head_request_ = true;
}

void ReplyReader::read(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (state_ == State::http_head || (state_ == State::unknown && begins_with(bytes, "HTTP/1.")))
    return read_http_head(bytes);
  if (state_ == State::http_body) {
    owed_ -= std::min<std::uint64_t>(owed_, bytes.size());
    if (owed_ == 0) state_ = State::unknown;
  } else if (state_ == State::http_chunks) {
    if (has_before_end(bytes, "0\r\n\r\n")) state_ = State::unknown;
  } else if (has_before_end(bytes, "Z\0\0\0\5"sv, 1)) {  // ReadyForQuery
    state_ = State::sql_ready;
  } else if (state_ == State::sql_ready) {
    state_ = State::sql_busy;
  }
}

void ReplyReader::read_http_head(std::string_view bytes) {
  constexpr std::uint64_t in_chunks = ~std::uint64_t{0};
  if (state_ != State::http_head) owed_ = 0;
  state_ = State::http_head;
  for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;) {
    const std::string_view line(bytes.data(), end);
    bytes.remove_prefix(end + 1);
    if (begins_with(line, "content-length:")) owed_ = number_in(line);
    if (begins_with(line, "transfer-encoding:")) owed_ = in_chunks;
    if (line.size() > 1) continue;
    if (is_head_request_) owed_ = 0;
    is_head_request_ = false;
    state_ = owed_ == in_chunks ? State::http_chunks : State::http_body;
    return read(bytes);
  }
}

}  // namespace mini_broker::virtual_time
