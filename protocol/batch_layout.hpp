#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/compression.hpp"
#include "protocol/varint.hpp"

// The bytes of a batch, shared by the code that checks batches and the code that rewrites them.
namespace mini_broker::protocol::batch_layout {

inline constexpr size_t base_offset_at = 0;
inline constexpr size_t length_at = 8;  // Counts the bytes from the next field on.
inline constexpr size_t leader_epoch_at = 12;
inline constexpr size_t magic_at = 16;
inline constexpr size_t crc_at = 17;  // Covers the bytes from the next field on.
inline constexpr size_t attributes_at = 21;
inline constexpr size_t last_offset_delta_at = 23;
inline constexpr size_t base_timestamp_at = 27;
inline constexpr size_t max_timestamp_at = 35;
inline constexpr size_t producer_id_at = 43;
inline constexpr size_t producer_epoch_at = 51;
inline constexpr size_t base_sequence_at = 53;
inline constexpr size_t record_count_at = 57;
inline constexpr size_t records_at = 61;

inline constexpr char magic = 2;
inline constexpr int64_t no_timestamp = -1;

inline constexpr int16_t compression_bits = 0x07;
inline constexpr int16_t log_append_time_bit = 0x08;
inline constexpr int16_t transactional_bit = 0x10;
inline constexpr int16_t control_bit = 0x20;

uint32_t compute_crc(std::string_view batch);

// The uncompressed records: a view of `batch`, or of `storage` if they had to be expanded.
std::string_view plain_records(std::string_view batch, Compression compression,
                               std::string& storage, size_t limit = max_decompressed_bytes);

// Timestamps are the client's to choose, so sums wrap as they do in Java.
inline int64_t wrapping_add(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

using NullableView = std::optional<std::string_view>;

struct RecordView {
  int64_t timestamp_delta = 0;
  int32_t offset_delta = 0;
  NullableView key, value;
};

[[gnu::always_inline]] inline bool parse_nullable(const char*& at, const char* end,
                                                  NullableView& bytes) {
  int32_t size = 0;
  if (!parse_varint(at, end, size) || size > end - at) return false;
  if (size < 0) {
    bytes.reset();
  } else {
    bytes.emplace(at, size);
    at += size;
  }
  return true;
}

// Takes one record off the front of `records`, and calls `on_header(key, value)` for each of its
// headers. False if the record is malformed.
template <class OnHeader>
bool parse_record(std::string_view& records, RecordView& record, OnHeader on_header) {
  const char* at = records.data();
  const char* end = at + records.size();
  int32_t size = 0;
  if (!parse_varint(at, end, size) || size < 1 || size > end - at) return false;
  end = at + size;
  ++at;  // The record's attributes, which have no use.
  int32_t header_count = 0;
  if (!parse_varint(at, end, record.timestamp_delta) ||
      !parse_varint(at, end, record.offset_delta) || !parse_nullable(at, end, record.key) ||
      !parse_nullable(at, end, record.value) || !parse_varint(at, end, header_count) ||
      header_count < 0) {
    return false;
  }
  for (NullableView key, value; header_count > 0; --header_count) {
    if (!parse_nullable(at, end, key) || !key || !parse_nullable(at, end, value)) return false;
    on_header(*key, value);
  }
  records.remove_prefix(end - records.data());
  return at == end;
}

inline bool parse_record(std::string_view& records, RecordView& record) {
  return parse_record(records, record, [](std::string_view, NullableView) {});
}

}  // namespace mini_broker::protocol::batch_layout
