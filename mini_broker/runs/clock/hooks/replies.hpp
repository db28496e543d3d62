#pragma once

#include <cstdint>
#include <string_view>

namespace mini_broker::virtual_time {

// Tells when a server has sent only a part of its reply, in the two protocols where that is common:
// HTTP/1 sends its headers first, and PostgreSQL its notices. Of any other it knows nothing.
class ReplyReader {
 public:
  void read(std::string_view bytes);
  [[nodiscard]] bool expects_more() const {
    return state_ != State::unknown && state_ != State::sql_ready;
  }
  // The reply to HEAD has a length and no body.
  void wrote(std::string_view bytes);

 private:
  enum class State { unknown, http_head, http_body, http_chunks, sql_ready, sql_busy };

  void read_http_head(std::string_view bytes);

  State state_;
  bool is_head_request_;
  std::uint64_t owed_;
};

}  // namespace mini_broker::virtual_time
