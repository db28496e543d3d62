#include "protocol/uuid.hpp"

namespace mini_broker::protocol {

std::string to_string(Uuid id) {
  constexpr char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string text;
  uint32_t pending = 0;
  int pending_bits = 0;
  for (const uint8_t byte : id.bytes) {
    pending = pending << 8 | byte;
    for (pending_bits += 8; pending_bits >= 6; pending_bits -= 6) {
      text += digits[pending >> (pending_bits - 6) & 63];
    }
  }
  return text + digits[pending << (6 - pending_bits) & 63];
}

}  // namespace mini_broker::protocol
