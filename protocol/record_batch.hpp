#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "protocol/bytes.hpp"
#include "protocol/compression.hpp"
#include "protocol/decode_error.hpp"
#include "protocol/error_code.hpp"

namespace mini_broker::protocol {

// Record batches of magic 2. Bytes from a client go through check_batch first: the other functions
// check no CRC, and throw DecodeError on a malformed batch.

struct RecordHeader {
  std::string key;
  std::optional<std::string> value;

  bool operator==(const RecordHeader&) const = default;
};

struct Record {
  int64_t offset = 0;
  int64_t timestamp = 0;
  std::optional<std::string> key;
  std::optional<std::string> value;  // Null in a tombstone.
  std::vector<RecordHeader> headers;

  bool operator==(const Record&) const = default;
};

struct BatchHeader {
  int64_t base_offset = 0;
  int32_t leader_epoch = 0;
  Compression compression = Compression::none;
  bool log_append_time = false;
  bool transactional = false;
  bool control = false;
  int32_t last_offset_delta = 0;
  int64_t base_timestamp = 0;
  int64_t max_timestamp = 0;
  int64_t producer_id = -1;
  int16_t producer_epoch = -1;
  int32_t base_sequence = -1;
  int32_t record_count = 0;

  int64_t last_offset() const { return base_offset + last_offset_delta; }
  bool operator==(const BatchHeader&) const = default;
};

BatchHeader read_batch_header(const Bytes& batch);

// Decoded, each takes about a hundred bytes, though it may be two bytes long before compression.
inline constexpr int64_t max_records_and_headers = 2'000'000;

struct BatchCheck {
  ErrorCode error = ErrorCode::none;
  std::string reason;
  // Its max_timestamp is the records' true maximum, whatever the batch claims.
  BatchHeader header;
  bool has_null_key = false;
  // What decompressing made. If that failed, the most that it may have made.
  size_t expanded_bytes = 0;
};

// Checks the records that a producer sent for one partition, as far as that needs neither the
// topic's settings nor the request's version. Never throws. Accepting an uncompressed batch
// allocates nothing. Records that expand past the limit, or are too many, get MESSAGE_TOO_LARGE.
BatchCheck check_batch(const Bytes& batch, size_t decompression_limit = max_decompressed_bytes);

// In place. The CRC does not cover these two fields.
void stamp_batch(Bytes& batch, int64_t base_offset, int32_t leader_epoch);
// In place, with a new CRC.
void set_max_timestamp(Bytes& batch, int64_t timestamp, bool log_append_time);

// With absolute offsets and timestamps, as a consumer sees them.
std::vector<Record> read_records(const Bytes& batch);

// The count and timestamps come from the records, whose offsets are absolute and ascending. The
// last offset is the header's or the last record's, whichever is greater. A batch of no records
// keeps the header's timestamps and, as in Kafka, is not compressed.
Bytes build_batch(const BatchHeader& header, std::span<const Record> records);

// The batch up to and including `last_offset`, in the same codec. Shares the batch itself if that
// is all of it. Throws std::out_of_range if the batch starts later.
Bytes cut_batch(const Bytes& batch, int64_t last_offset);

// A copy with one bit flipped, so that its checksum is wrong. The bit is in the value of the first
// record from `offset` on. If that is empty it is in the checksum, and in a compressed batch it is
// in the middle of the records.
Bytes corrupt_batch(const Bytes& batch, int64_t offset);

// The control batch that ends a transaction, at offset 0.
Bytes build_marker(int64_t producer_id, int16_t epoch, bool commit, int32_t coordinator_epoch,
                   int64_t timestamp);

struct Marker {
  bool commit = false;
  int32_t coordinator_epoch = 0;
};

// What such a batch says. Nothing if it has no record.
std::optional<Marker> read_marker(const Bytes& batch);

// Slices batches that lie end to end. Drops a partial one at the end, which a fetch may have.
std::vector<Bytes> split_batches(const Bytes& batches);

}  // namespace mini_broker::protocol
