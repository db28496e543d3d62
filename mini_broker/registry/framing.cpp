#include "mini_broker/registry/framing.hpp"

namespace mini_broker::registry {
namespace {

// The frame that the bytes begin with, or nothing.
std::string_view frame_of(std::string_view bytes) {
  const std::size_t size = bytes.starts_with('\0') ? id_frame_bytes : 0;
  return bytes.substr(0, bytes.size() < size ? 0 : size);
}

std::string_view schema_header(const std::vector<Header>& headers, RecordPart part) {
  const std::string_view key = part == RecordPart::key ? "__key_schema_id" : "__value_schema_id";
  std::string_view last;
  for (const Header& header : headers) {
    if (header.key == key && header.value) last = *header.value;
  }
  return last;
}

std::string_view frame_in(std::string_view header) {
  const bool has_guid = header.starts_with('\1') && header.size() >= guid_frame_bytes;
  return has_guid ? header.substr(0, guid_frame_bytes) : frame_of(header);
}

}  // namespace

std::string_view take_frame(std::string_view& bytes, const std::vector<Header>& headers,
                            RecordPart part) {
  std::string_view frame = frame_in(schema_header(headers, part));
  if (frame.empty()) {
    frame = frame_of(bytes);
    bytes.remove_prefix(frame.size());
  }
  return frame;
}

std::optional<std::string_view> after_frame(const std::vector<Header>& headers, RecordPart part) {
  const std::string_view header = schema_header(headers, part);
  const std::size_t size = frame_in(header).size();
  return size == 0 ? std::nullopt : std::optional(header.substr(size));
}

}  // namespace mini_broker::registry
