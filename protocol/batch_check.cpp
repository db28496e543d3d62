#include <algorithm>
#include <exception>
#include <string>
#include <utility>

#include "protocol/batch_layout.hpp"
#include "protocol/big_endian.hpp"
#include "protocol/record_batch.hpp"

namespace mini_broker::protocol {
namespace {

// A record of magic 0 with no key or value.
constexpr int32_t smallest_batch_length = 14;

// Each check below returns false once it has refused the batch.
bool refuse(BatchCheck& check, ErrorCode error, std::string reason) {
  check.error = error;
  check.reason = std::move(reason);
  return false;
}

bool refuse_as_invalid(BatchCheck& check, std::string reason) {
  return refuse(check, ErrorCode::invalid_record, std::move(reason));
}

bool check_envelope(std::string_view batch, BatchCheck& check) {
  using namespace batch_layout;
  if (batch.size() < leader_epoch_at) return refuse_as_invalid(check, "there is no record batch");
  const auto length = load_big_endian<int32_t>(batch.data() + length_at);
  if (length < smallest_batch_length) {
    return refuse(check, ErrorCode::corrupt_message,
                  "the batch's length is " + std::to_string(length));
  }
  const size_t size = leader_epoch_at + length;
  if (size > batch.size()) return refuse_as_invalid(check, "the batch is truncated");
  const int found_magic = load_big_endian<int8_t>(batch.data() + magic_at);
  if (found_magic != magic) {
    const bool once_valid = found_magic == 0 || found_magic == 1;
    return refuse(check, once_valid ? ErrorCode::invalid_record : ErrorCode::corrupt_message,
                  "the batch's magic is " + std::to_string(found_magic) + ", not 2");
  }
  if (size < batch.size()) return refuse_as_invalid(check, "a partition takes exactly one batch");
  if (size < records_at)
    return refuse(check, ErrorCode::corrupt_message, "the batch is shorter than its header");
  if (load_big_endian<uint32_t>(batch.data() + crc_at) != compute_crc(batch)) {
    return refuse(check, ErrorCode::corrupt_message, "the batch's CRC does not match its content");
  }
  return true;
}

bool check_header(BatchCheck& check) {
  const BatchHeader& header = check.header;
  if (header.base_offset != 0) {
    return refuse_as_invalid(
        check, "the base offset is " + std::to_string(header.base_offset) + ", not 0");
  }
  if (header.record_count <= 0 || header.last_offset_delta != header.record_count - 1) {
    return refuse_as_invalid(check, "the record count is " + std::to_string(header.record_count) +
                                        " and the last offset delta is " +
                                        std::to_string(header.last_offset_delta));
  }
  if (header.control) return refuse_as_invalid(check, "a client may not write a control batch");
  if (header.producer_id >= 0 && header.base_sequence < 0) {
    return refuse_as_invalid(check, "the batch has a producer id but a negative sequence");
  }
  return true;
}

bool check_records(std::string_view records, BatchCheck& check) {
  using namespace batch_layout;
  int64_t max_timestamp = no_timestamp;
  bool has_null_key = false;
  int64_t parts = 0;
  RecordView record;
  for (int32_t index = 0; index < check.header.record_count; ++index) {
    if (!parse_record(records, record, [&](std::string_view, NullableView) { ++parts; })) {
      return refuse_as_invalid(check,
                               "record " + std::to_string(index) + " is missing or malformed");
    }
    if (record.offset_delta != index) {
      return refuse_as_invalid(check, "record " + std::to_string(index) + " has offset delta " +
                                          std::to_string(record.offset_delta));
    }
    max_timestamp =
        std::max(max_timestamp, wrapping_add(check.header.base_timestamp, record.timestamp_delta));
    has_null_key |= !record.key;
  }
  if (!records.empty()) return refuse_as_invalid(check, "bytes follow the last record");
  if (parts + check.header.record_count > max_records_and_headers) {
    return refuse(check, ErrorCode::message_too_large,
                  "the batch has more than " + std::to_string(max_records_and_headers) +
                      " records and headers");
  }
  check.header.max_timestamp = max_timestamp;
  check.has_null_key = has_null_key;
  return true;
}

}  // namespace

BatchCheck check_batch(const Bytes& batch, size_t decompression_limit) {
  BatchCheck check;
  if (!check_envelope(batch.view(), check)) return check;
  try {
    check.header = read_batch_header(batch);
    if (!check_header(check)) return check;
    std::string storage;
    check.expanded_bytes = decompression_limit;
    const std::string_view records = batch_layout::plain_records(
        batch.view(), check.header.compression, storage, decompression_limit);
    check.expanded_bytes = storage.size();
    check_records(records, check);
  } catch (const DecompressionLimitError& error) {
    refuse(check, ErrorCode::message_too_large, error.what());
  } catch (const DecodeError& error) {
    refuse_as_invalid(check, error.what());
  } catch (const std::exception& error) {
    refuse(check, ErrorCode::unknown_server_error, error.what());
  }
  return check;
}

}  // namespace mini_broker::protocol
