#include "protocol/reader.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "protocol/big_endian.hpp"
#include "protocol/decode_error.hpp"
#include "protocol/record_batch.hpp"
#include "protocol/varint.hpp"

namespace mini_broker::protocol {

void Reader::fail(const std::string& cause) const {
  throw DecodeError(std::string{message_} + " v" + std::to_string(version_) + ", " + field_ +
                    " at byte " + std::to_string(position_) + ": " + cause);
}

const char* Reader::take(size_t size) {
  if (size > end_ - position_) {
    fail("truncated: needs " + std::to_string(size) + " bytes, has " +
         std::to_string(end_ - position_));
  }
  return source_.data() + std::exchange(position_, position_ + size);
}

bool Reader::enter(const char* name, Field field) {
  if (field.tag != wanted_tag_ || !field.exists_in(version_)) return false;
  field_ = name;
  nullable_ = field.nullable_in(version_);
  is_name_ = field.subject != Subject::none;
  return true;
}

// One pass over the list reads the untagged fields. Each tag then takes a pass of its own, confined
// to the tag's bytes, in which an unknown tag matches no field.
void Reader::read_struct(void* self, VisitFields visit_fields) {
  const int64_t outer_tag = std::exchange(wanted_tag_, untagged);
  visit_fields(self, *this);
  if (flexible_) {
    field_ = "tagged fields";
    for (uint32_t count = read_unsigned_varint(); count > 0; --count) {
      field_ = "tagged fields";
      wanted_tag_ = read_unsigned_varint();
      const size_t size = read_unsigned_varint();
      const size_t start = position_;
      skip(size);
      const size_t outer_end = std::exchange(end_, std::exchange(position_, start));
      visit_fields(self, *this);
      position_ = std::exchange(end_, outer_end);
    }
  }
  wanted_tag_ = outer_tag;
}

void Reader::skip_header_tags() {
  read_struct(nullptr, [](void*, Reader&) {});
}

uint32_t Reader::read_unsigned_varint() {
  const char* at = source_.data() + position_;
  uint32_t value = 0;
  if (!parse_unsigned_varint(at, source_.data() + end_, value))
    fail("truncated or overlong varint");
  position_ = at - source_.data();
  return value;
}

template <class Classic>
std::optional<size_t> Reader::read_length(bool nullable) {
  const int64_t length = flexible_ ? int64_t{read_unsigned_varint()} - 1
                                   : load_big_endian<Classic>(take(sizeof(Classic)));
  if (length < 0) {
    if (!nullable) fail("null is not allowed");
    return std::nullopt;
  }
  if (static_cast<size_t>(length) > end_ - position_) {
    fail("truncated: length is " + std::to_string(length) + " but " +
         std::to_string(end_ - position_) + " bytes remain");
  }
  return length;
}

std::optional<size_t> Reader::read_count(bool nullable) {
  const auto count = read_length<int32_t>(nullable);
  if (count > elements_left_) {
    fail("more than " + std::to_string(max_array_elements) + " array elements in one message");
  }
  elements_left_ -= count.value_or(0);
  return count;
}

std::optional<std::string_view> Reader::read_text(bool nullable) {
  const auto size = read_length<int16_t>(nullable);
  if (!size) return std::nullopt;
  if (*size > max_string_bytes)
    fail("string is over " + std::to_string(max_string_bytes) + " bytes");
  if (is_name_) longest_name_ = std::max(longest_name_, *size);
  return std::string_view{take(*size), *size};
}

void Reader::check_names(size_t client_id_size) const {
  const size_t longest = std::max(longest_name_, client_id_size);
  const size_t elements = max_array_elements - elements_left_;
  if (longest < 256 || longest * elements <= max_repeated_name_bytes) return;
  fail("a name of " + std::to_string(longest) + " bytes allows only " +
       std::to_string(max_repeated_name_bytes / longest) + " array elements");
}

std::optional<Bytes> Reader::read_slice(bool nullable) {
  const auto size = read_length<int32_t>(nullable);
  if (!size) return std::nullopt;
  return source_.slice(std::exchange(position_, position_ + *size), *size);
}

bool Reader::read_presence() { return load_big_endian<int8_t>(take(1)) >= 0; }

void Reader::read(bool& value) { value = *take(1) != 0; }
void Reader::read(int8_t& value) { value = load_big_endian<int8_t>(take(1)); }
void Reader::read(int16_t& value) { value = load_big_endian<int16_t>(take(2)); }
void Reader::read(uint16_t& value) {
  value = static_cast<uint16_t>(load_big_endian<int16_t>(take(2)));
}
void Reader::read(int32_t& value) { value = load_big_endian<int32_t>(take(4)); }
void Reader::read(int64_t& value) { value = load_big_endian<int64_t>(take(8)); }
void Reader::read(double& value) {
  int64_t bits = 0;
  read(bits);
  value = std::bit_cast<double>(bits);
}

void Reader::read(ErrorCode& value) { value = ErrorCode{load_big_endian<int16_t>(take(2))}; }
void Reader::read(Uuid& value) {
  std::memcpy(value.bytes.data(), take(value.bytes.size()), value.bytes.size());
}
void Reader::read(std::string& value) { value = *read_text(false); }
void Reader::read(std::optional<std::string>& value) { value = read_text(nullable_); }
void Reader::read(Bytes& value) { value = *read_slice(false); }
void Reader::read(std::optional<Bytes>& value) { value = read_slice(nullable_); }
void Reader::read(std::vector<Bytes>& batches) {
  batches = split_batches(read_slice(true).value_or(Bytes{}));
}

}  // namespace mini_broker::protocol
