#include "protocol/writer.hpp"

#include <bit>
#include <stdexcept>
#include <utility>

#include "protocol/big_endian.hpp"
#include "protocol/codec.hpp"
#include "protocol/varint.hpp"

namespace mini_broker::protocol {
namespace {

constexpr size_t frame_prefix_size = 4;
// Below this, a copy is cheaper than one more buffer in a gathered write.
constexpr size_t smallest_spliced_size = 4096;

template <class Integer>
void append_big_endian(std::string& out, Integer value) {
  char bytes[sizeof value];
  store_big_endian(bytes, value);
  out.append(bytes, sizeof bytes);
}

// Cuts between UTF-8 characters.
std::string_view cut_to_string_limit(std::string_view text) {
  if (text.size() <= max_string_bytes) return text;
  size_t size = max_string_bytes;
  while (size > max_string_bytes - 3 && (text[size] & 0xc0) == 0x80) --size;
  return text.substr(0, size);
}

}  // namespace

Writer::Writer(int16_t version, bool flexible) : version_(version), flexible_(flexible) {
  buffer_.reserve(256);
  buffer_.resize(frame_prefix_size);
}

bool Writer::enter(Field field) {
  nullable_ = field.nullable_in(version_);
  return !writing_tags_ && field.exists_in(version_);
}

// The first pass over the list writes the untagged fields and counts the tags that have something
// to say. A second pass, seldom needed, writes those.
void Writer::write_struct(const void* self, VisitFields visit_fields) {
  const bool outer_writing_tags = std::exchange(writing_tags_, false);
  const uint32_t outer_tag_count = std::exchange(tag_count_, 0);
  visit_fields(self, *this);
  if (flexible_) append_unsigned_varint(buffer_, tag_count_);
  if (tag_count_ > 0) {
    writing_tags_ = true;
    visit_fields(self, *this);
  }
  writing_tags_ = outer_writing_tags;
  tag_count_ = outer_tag_count;
}

size_t Writer::begin_tag(Field field) {
  append_unsigned_varint(buffer_, field.tag);
  return buffer_.size();
}

// No tagged field holds Bytes, so the insertion displaces no splice.
void Writer::end_tag(size_t start) {
  std::string size;
  append_unsigned_varint(size, buffer_.size() - start);
  buffer_.insert(start, size);
}

void Writer::write_header_tags() {
  if (flexible_) append_unsigned_varint(buffer_, 0);
}

void Writer::write_length(int64_t length) {
  flexible_ ? append_unsigned_varint(buffer_, length + 1) : write(static_cast<int32_t>(length));
}

void Writer::append(const Bytes& bytes) {
  splices_.push_back({buffer_.size(), bytes});
  spliced_size_ += bytes.size();
  check_size();
}

void Writer::check_size() const {
  if (buffer_.size() + spliced_size_ > INT32_MAX)
    throw std::length_error("a frame would pass 2 GiB");
}

void Writer::write(bool value) { buffer_ += static_cast<char>(value); }
void Writer::write(int8_t value) { buffer_ += static_cast<char>(value); }
void Writer::write(int16_t value) { append_big_endian(buffer_, value); }
void Writer::write(int32_t value) { append_big_endian(buffer_, value); }
void Writer::write(int64_t value) { append_big_endian(buffer_, value); }
void Writer::write(double value) { write(std::bit_cast<int64_t>(value)); }
void Writer::write(ErrorCode value) { write(static_cast<int16_t>(value)); }
void Writer::write(const Uuid& value) {
  buffer_.append(reinterpret_cast<const char*>(value.bytes.data()), value.bytes.size());
}

void Writer::write_classic_string(std::string_view text) {
  text = cut_to_string_limit(text);
  write(static_cast<int16_t>(text.size()));
  buffer_ += text;
}

void Writer::write(const std::string& value) {
  if (!flexible_) return write_classic_string(value);
  const std::string_view text = cut_to_string_limit(value);
  write_length(text.size());
  buffer_ += text;
}

void Writer::write(const std::optional<std::string>& value) {
  if (value) return write(*value);
  flexible_ ? write_length(null_length()) : write(static_cast<int16_t>(null_length()));
}

void Writer::write(const Bytes& value) {
  write_length(value.size());
  append(value);
}

void Writer::write(const std::optional<Bytes>& value) {
  value ? write(*value) : write_length(null_length());
}

void Writer::write(const std::vector<Bytes>& batches) {
  size_t size = 0;
  for (const Bytes& batch : batches) size += batch.size();
  write_length(size);
  for (const Bytes& batch : batches) append(batch);
}

std::vector<Bytes> Writer::take_frame_chunks() {
  check_size();
  store_big_endian(buffer_.data(),
                   static_cast<int32_t>(buffer_.size() + spliced_size_ - frame_prefix_size));
  if (splices_.empty()) return {Bytes{std::move(buffer_)}};

  // The small parts are copied once, into memory of the right size.
  size_t copied_size = buffer_.size();
  for (const Splice& splice : splices_) {
    if (splice.bytes.size() < smallest_spliced_size) copied_size += splice.bytes.size();
  }
  Bytes copied = Bytes::allocate(copied_size);
  size_t filled = 0;
  const auto copy = [&](std::string_view part) {
    filled += part.copy(copied.mutable_data() + filled, part.size());
  };
  std::vector<Bytes> chunks;
  size_t emitted = 0;
  const auto emit_copied = [&] {
    if (filled > emitted) chunks.push_back(copied.slice(emitted, filled - emitted));
    emitted = filled;
  };
  const std::string_view written = buffer_;
  size_t done = 0;
  for (Splice& splice : splices_) {
    copy(written.substr(done, splice.position - done));
    done = splice.position;
    if (splice.bytes.size() < smallest_spliced_size) {
      copy(splice.bytes.view());
    } else {
      emit_copied();
      chunks.push_back(std::move(splice.bytes));
    }
  }
  copy(written.substr(done));
  emit_copied();
  return chunks;
}

Bytes Writer::take_frame() {
  std::string frame;
  for (const Bytes& chunk : take_frame_chunks()) frame += chunk.view();
  return Bytes{std::move(frame)};
}

Bytes Writer::take_body() {
  const Bytes frame = take_frame();
  return frame.slice(frame_prefix_size, frame.size() - frame_prefix_size);
}

}  // namespace mini_broker::protocol
