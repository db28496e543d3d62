#include "protocol/record_batch.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "protocol/batch_layout.hpp"
#include "protocol/big_endian.hpp"
#include "protocol/varint.hpp"

namespace mini_broker::protocol {
namespace {

void require_batch_header(const Bytes& batch) {
  using namespace batch_layout;
  if (batch.size() < records_at) throw DecodeError("record batch: shorter than its header");
  if (batch.data()[magic_at] != magic) throw DecodeError("record batch: magic is not 2");
}

[[noreturn]] void fail_on_record(int32_t index) {
  throw DecodeError("record batch: record " + std::to_string(index) + " is missing or malformed");
}

void seal_batch(Bytes& batch) {
  store_big_endian(batch.mutable_data() + batch_layout::crc_at,
                   batch_layout::compute_crc(batch.view()));
}

// Writes the header as given, in front of `records`, which it compresses.
Bytes assemble_batch(const BatchHeader& header, std::string_view records) {
  using namespace batch_layout;
  const Compression compression = records.empty() ? Compression::none : header.compression;
  std::string packed;
  if (compression != Compression::none) records = packed = compress(compression, records);
  if (records.size() > INT32_MAX - records_at) throw std::length_error("a batch would pass 2 GiB");
  const int attributes =
      static_cast<int>(compression) | (header.log_append_time ? log_append_time_bit : 0) |
      (header.transactional ? transactional_bit : 0) | (header.control ? control_bit : 0);

  Bytes batch = Bytes::allocate(records_at + records.size());
  char* data = batch.mutable_data();
  store_big_endian(data + base_offset_at, header.base_offset);
  store_big_endian(data + length_at, static_cast<int32_t>(batch.size() - leader_epoch_at));
  store_big_endian(data + leader_epoch_at, header.leader_epoch);
  data[magic_at] = magic;
  store_big_endian(data + attributes_at, static_cast<int16_t>(attributes));
  store_big_endian(data + last_offset_delta_at, header.last_offset_delta);
  store_big_endian(data + base_timestamp_at, header.base_timestamp);
  store_big_endian(data + max_timestamp_at, header.max_timestamp);
  store_big_endian(data + producer_id_at, header.producer_id);
  store_big_endian(data + producer_epoch_at, header.producer_epoch);
  store_big_endian(data + base_sequence_at, header.base_sequence);
  store_big_endian(data + record_count_at, header.record_count);
  records.copy(data + records_at, records.size());
  seal_batch(batch);
  return batch;
}

void append_record_bytes(std::string& out, batch_layout::NullableView bytes) {
  append_varint(out, bytes ? static_cast<int64_t>(bytes->size()) : -1);
  if (bytes) out += *bytes;
}

// All of a record but its leading length.
void append_record_body(std::string& out, const Record& record, const BatchHeader& header) {
  out += '\0';
  append_varint(
      out, static_cast<int64_t>(static_cast<uint64_t>(record.timestamp) - header.base_timestamp));
  append_varint(out, record.offset - header.base_offset);
  append_record_bytes(out, record.key);
  append_record_bytes(out, record.value);
  append_varint(out, static_cast<int64_t>(record.headers.size()));
  for (const RecordHeader& record_header : record.headers) {
    append_record_bytes(out, record_header.key);
    append_record_bytes(out, record_header.value);
  }
}

}  // namespace

BatchHeader read_batch_header(const Bytes& batch) {
  using namespace batch_layout;
  require_batch_header(batch);
  const char* data = batch.data();
  const auto attributes = load_big_endian<int16_t>(data + attributes_at);
  return {
      .base_offset = load_big_endian<int64_t>(data + base_offset_at),
      .leader_epoch = load_big_endian<int32_t>(data + leader_epoch_at),
      .compression = static_cast<Compression>(attributes & compression_bits),
      .log_append_time = (attributes & log_append_time_bit) != 0,
      .transactional = (attributes & transactional_bit) != 0,
      .control = (attributes & control_bit) != 0,
      .last_offset_delta = load_big_endian<int32_t>(data + last_offset_delta_at),
      .base_timestamp = load_big_endian<int64_t>(data + base_timestamp_at),
      .max_timestamp = load_big_endian<int64_t>(data + max_timestamp_at),
      .producer_id = load_big_endian<int64_t>(data + producer_id_at),
      .producer_epoch = load_big_endian<int16_t>(data + producer_epoch_at),
      .base_sequence = load_big_endian<int32_t>(data + base_sequence_at),
      .record_count = load_big_endian<int32_t>(data + record_count_at),
  };
}

void stamp_batch(Bytes& batch, int64_t base_offset, int32_t leader_epoch) {
  require_batch_header(batch);
  store_big_endian(batch.mutable_data() + batch_layout::base_offset_at, base_offset);
  store_big_endian(batch.mutable_data() + batch_layout::leader_epoch_at, leader_epoch);
}

void set_max_timestamp(Bytes& batch, int64_t timestamp, bool log_append_time) {
  using namespace batch_layout;
  const BatchHeader header = read_batch_header(batch);
  if (header.max_timestamp == timestamp && header.log_append_time == log_append_time) return;
  char* data = batch.mutable_data();
  const int others = load_big_endian<int16_t>(data + attributes_at) & ~log_append_time_bit;
  store_big_endian(data + attributes_at,
                   static_cast<int16_t>(others | (log_append_time ? log_append_time_bit : 0)));
  store_big_endian(data + max_timestamp_at, timestamp);
  seal_batch(batch);
}

std::vector<Record> read_records(const Bytes& batch) {
  using namespace batch_layout;
  const BatchHeader header = read_batch_header(batch);
  std::string storage;
  std::string_view rest = plain_records(batch.view(), header.compression, storage);
  std::vector<Record> records;
  RecordView view;
  for (int32_t index = 0; index < header.record_count; ++index) {
    Record& record = records.emplace_back();
    const auto keep_header = [&](std::string_view key, NullableView value) {
      record.headers.push_back({std::string{key}, std::optional<std::string>{value}});
    };
    if (!parse_record(rest, view, keep_header)) fail_on_record(index);
    record.offset = wrapping_add(header.base_offset, view.offset_delta);
    record.timestamp = header.log_append_time
                           ? header.max_timestamp
                           : wrapping_add(header.base_timestamp, view.timestamp_delta);
    record.key = view.key;
    record.value = view.value;
  }
  return records;
}

Bytes build_batch(const BatchHeader& header, std::span<const Record> records) {
  BatchHeader built = header;
  built.record_count = static_cast<int32_t>(records.size());
  if (!records.empty()) {
    built.base_timestamp = built.max_timestamp = records.front().timestamp;
    built.last_offset_delta = std::max(
        header.last_offset_delta, static_cast<int32_t>(records.back().offset - header.base_offset));
  }
  std::string plain;
  std::string body;
  for (const Record& record : records) {
    built.max_timestamp = std::max(built.max_timestamp, record.timestamp);
    body.clear();
    append_record_body(body, record, built);
    append_record_bytes(plain, body);
  }
  return assemble_batch(built, plain);
}

// Records hold deltas from the batch's base, so those that stay need no new encoding.
Bytes cut_batch(const Bytes& batch, int64_t last_offset) {
  using namespace batch_layout;
  const BatchHeader header = read_batch_header(batch);
  if (last_offset >= header.last_offset()) return batch;
  if (last_offset < header.base_offset) throw std::out_of_range("cut is before the batch's start");

  std::string storage;
  const std::string_view plain = plain_records(batch.view(), header.compression, storage);
  BatchHeader cut = header;
  cut.last_offset_delta = static_cast<int32_t>(last_offset - header.base_offset);
  int64_t max_timestamp = no_timestamp;
  size_t kept_size = 0;
  std::string_view rest = plain;
  RecordView record;
  for (cut.record_count = 0; cut.record_count < header.record_count; ++cut.record_count) {
    if (!parse_record(rest, record)) fail_on_record(cut.record_count);
    if (record.offset_delta > cut.last_offset_delta) break;
    max_timestamp =
        std::max(max_timestamp, wrapping_add(header.base_timestamp, record.timestamp_delta));
    kept_size = plain.size() - rest.size();
  }
  if (!header.log_append_time) cut.max_timestamp = max_timestamp;
  return assemble_batch(cut, plain.substr(0, kept_size));
}

Bytes corrupt_batch(const Bytes& batch, int64_t offset) {
  using namespace batch_layout;
  const BatchHeader header = read_batch_header(batch);
  std::string copy(batch.view());
  std::string_view rest = std::string_view(copy).substr(records_at);
  size_t at = crc_at;
  if (header.compression != Compression::none && !rest.empty()) {
    at = records_at + rest.size() / 2;
  } else {
    for (RecordView record; parse_record(rest, record);) {
      if (header.base_offset + record.offset_delta < offset) continue;
      if (record.value && !record.value->empty()) at = &record.value->back() - copy.data();
      break;
    }
  }
  copy[at] ^= 1;
  return Bytes(std::move(copy));
}

Bytes build_marker(int64_t producer_id, int16_t epoch, bool commit, int32_t coordinator_epoch,
                   int64_t timestamp) {
  // The key and the value both start with an int16 version of 0.
  Record marker{.timestamp = timestamp, .key = std::string(4, '\0'), .value = std::string(6, '\0')};
  store_big_endian<int16_t>(marker.key->data() + 2, commit ? 1 : 0);
  store_big_endian(marker.value->data() + 2, coordinator_epoch);
  return build_batch(
      {.transactional = true, .control = true, .producer_id = producer_id, .producer_epoch = epoch},
      {&marker, 1});
}

std::optional<Marker> read_marker(const Bytes& batch) {
  const std::vector<Record> records = read_records(batch);
  if (records.empty()) return std::nullopt;
  // Both start with a version of two bytes.
  const std::string key = records.front().key.value_or("");
  const std::string value = records.front().value.value_or("");
  if (key.size() < 4 || value.size() < 6) throw DecodeError("a transaction marker is too short");
  return Marker{load_big_endian<int16_t>(key.data() + 2) == 1,
                load_big_endian<int32_t>(value.data() + 2)};
}

std::vector<Bytes> split_batches(const Bytes& batches) {
  using namespace batch_layout;
  std::vector<Bytes> parts;
  for (size_t at = 0; batches.size() - at >= leader_epoch_at;) {
    const auto length = load_big_endian<int32_t>(batches.data() + at + length_at);
    if (length < static_cast<int32_t>(records_at - leader_epoch_at)) {
      throw DecodeError("record batch: length " + std::to_string(length) +
                        " is shorter than a header");
    }
    const size_t size = leader_epoch_at + length;
    if (size > batches.size() - at) break;
    parts.push_back(batches.slice(at, size));
    at += size;
  }
  return parts;
}

}  // namespace mini_broker::protocol
