#include "mini_broker/registry/framing.hpp"

namespace mini_broker::registry {
namespace {

// The frame that the bytes begin with, or nothing.
std::string_view frame_of(std::string_view bytes) {
  const std::size_t size = bytes.starts_with('\0') ? id_frame_bytes : 0;
  return bytes.substr(0, bytes.size() < size ? 0 : size);
}

std::string_view frame_in(const std::vector<Header>& headers, RecordPart part) {
  const std::string_view key = part == RecordPart::key ? "__key_schema_id" : "__value_schema_id";
  std::string_view last;
  for (const Header& header : headers) {
    if (header.key == key && header.value) last = *header.value;
  }
  const bool has_guid = last.starts_with('\1') && last.size() >= guid_frame_bytes;
  return has_guid ? last.substr(0, guid_frame_bytes) : frame_of(last);
}

}  // namespace

std::string_view take_frame(std::string_view& bytes, const std::vector<Header>& headers,
                            RecordPart part) {
  std::string_view frame = frame_in(headers, part);
  if (frame.empty()) {
    frame = frame_of(bytes);
    bytes.remove_prefix(frame.size());
  }
  return frame;
}

}  // namespace mini_broker::registry
