#include "protocol/record_batch.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "protocol/batch_layout.hpp"
#include "protocol/big_endian.hpp"
#include "tests/unit/protocol/test_bytes.hpp"

namespace mini_broker::protocol {
namespace {

constexpr Compression every_codec[] = {Compression::none, Compression::gzip, Compression::snappy,
                                       Compression::lz4, Compression::zstd};

// These two records, as the Java client of Kafka 4.3.1 encodes them.
const std::vector<Record> known_records = {{0, 1000, "k", "v", {{"h", "x"}, {"n", std::nullopt}}},
                                           {1, 999, std::nullopt, std::nullopt}};
Bytes known_batch() {
  return wire(
      "0000000000000000 00000048 ffffffff 02 a198c9dc 0000 00000001 "
      "00000000000003e8 00000000000003e8 0000000000000007 0002 00000005 00000002 "
      "1e 00 00 00 02'k' 02'v' 04 02'h' 02'x' 02'n' 01 "
      "0c 00 01 02 01 01 00");
}

// With a length and CRC that fit, so that the checks behind those are reached.
Bytes resealed(const Bytes& original) {
  using namespace batch_layout;
  Bytes batch = first_bytes(original, original.size());
  store_big_endian(batch.mutable_data() + length_at,
                   static_cast<int32_t>(batch.size() - leader_epoch_at));
  store_big_endian(batch.mutable_data() + crc_at, compute_crc(batch.view()));
  return batch;
}

Bytes known_batch_with(size_t position, const char* spelling) {
  Bytes batch = known_batch();
  const Bytes patch = wire(spelling);
  patch.view().copy(batch.mutable_data() + position, patch.size());
  return batch;
}

std::string verdict(const Bytes& batch, size_t limit = max_decompressed_bytes) {
  const BatchCheck check = check_batch(batch, limit);
  return std::string{name_of(check.error)} + ": " + check.reason;
}

std::vector<Record> random_records(std::mt19937_64& random) {
  const auto text = [&]() -> std::optional<std::string> {
    if (random() % 4 == 0) return std::nullopt;
    return std::string(random() % 100, static_cast<char>(random()));
  };
  std::vector<Record> records;
  for (int64_t offset = 0, count = 1 + random() % 8; offset < count; ++offset) {
    records.push_back({offset, static_cast<int64_t>(random() >> 20), text(), text()});
    while (random() % 3 == 0) records.back().headers.push_back({text().value_or(""), text()});
  }
  return records;
}

TEST(RecordBatch, MatchesTheJavaClientByteForByte) {
  const BatchHeader header{.leader_epoch = -1,
                           .last_offset_delta = 1,
                           .base_timestamp = 1000,
                           .max_timestamp = 1000,
                           .producer_id = 7,
                           .producer_epoch = 2,
                           .base_sequence = 5,
                           .record_count = 2};
  EXPECT_EQ(build_batch(header, known_records), known_batch());
  EXPECT_TRUE(read_batch_header(known_batch()) == header);
  EXPECT_TRUE(read_records(known_batch()) == known_records);
  EXPECT_EQ(verdict(known_batch()), "NONE: ");
}

TEST(RecordBatch, RoundTripsInEveryCodec) {
  std::mt19937_64 random{1};
  for (const Compression codec : every_codec) {
    for (int round = 0; round < 40; ++round) {
      const auto records = random_records(random);
      const Bytes batch = build_batch({.compression = codec}, records);
      const BatchCheck check = check_batch(batch);
      ASSERT_EQ(check.reason, "") << name_of(codec);
      ASSERT_EQ(name_of(check.header.compression), name_of(codec));
      ASSERT_TRUE(check.header == read_batch_header(batch));
      ASSERT_EQ(check.has_null_key, std::any_of(records.begin(), records.end(),
                                                [](const Record& record) { return !record.key; }));
      ASSERT_TRUE(read_records(batch) == records);
    }
  }
}

TEST(RecordBatch, StampingMovesTheOffsetsAndKeepsTheCrc) {
  Bytes batch = known_batch();
  stamp_batch(batch, 40, 3);
  EXPECT_EQ(read_batch_header(batch).last_offset(), 41);
  EXPECT_EQ(read_batch_header(batch).leader_epoch, 3);
  EXPECT_EQ(read_records(batch).at(1).offset, 41);
  EXPECT_EQ(batch, resealed(batch));
}

TEST(RecordBatch, LogAppendTimeHidesTheRecordsOwnTimestamps) {
  Bytes batch = known_batch();
  set_max_timestamp(batch, 5000, true);
  EXPECT_EQ(batch, resealed(batch));
  EXPECT_EQ(read_records(batch).at(1).timestamp, 5000);
  EXPECT_EQ(read_records(cut_batch(batch, 0)).at(0).timestamp, 5000);
  set_max_timestamp(batch, 1000, false);
  EXPECT_EQ(batch, known_batch());
}

TEST(RecordBatch, ACutEqualsTheBatchOfItsFirstRecords) {
  std::mt19937_64 random{2};
  for (const Compression codec : every_codec) {
    for (int round = 0; round < 10; ++round) {
      auto records = random_records(random);
      for (Record& record : records) record.offset += 100;
      const BatchHeader header{.base_offset = 100,
                               .leader_epoch = 4,
                               .compression = codec,
                               .transactional = true,
                               .producer_id = 7,
                               .base_sequence = 5};
      const Bytes batch = build_batch(header, records);
      for (size_t kept = 1; kept <= records.size(); ++kept) {
        ASSERT_EQ(cut_batch(batch, 99 + kept), build_batch(header, {records.data(), kept}));
      }
      EXPECT_THROW(cut_batch(batch, 99), std::out_of_range);
    }
  }
}

TEST(RecordBatch, ACompactedBatchKeepsItsRangeAndCutsInsideAGap) {
  const std::vector<Record> records = {{12, 1, "a", "1"}, {15, 2, "b", "2"}};
  const Bytes batch = build_batch(
      {.base_offset = 10, .compression = Compression::lz4, .last_offset_delta = 9}, records);
  EXPECT_EQ(read_batch_header(batch).last_offset(), 19);
  EXPECT_TRUE(read_records(batch) == records);
  EXPECT_EQ(read_batch_header(cut_batch(batch, 14)).last_offset(), 14);
  EXPECT_EQ(read_records(cut_batch(batch, 14)).size(), 1U);
  EXPECT_EQ(cut_batch(batch, 11).size(), batch_layout::records_at);
  EXPECT_TRUE(read_records(cut_batch(batch, 11)).empty());
}

TEST(RecordBatch, AMarkerIsOneControlRecord) {
  const Bytes marker = build_marker(7, 2, true, 3, 1000);
  EXPECT_EQ(marker, resealed(wire(
                        "0000000000000000 00000000 00000000 02 00000000 0030 00000000 "
                        "00000000000003e8 00000000000003e8 0000000000000007 0002 ffffffff 00000001 "
                        "20 00 00 00 08 00000001 0c 000000000003 00")));
  EXPECT_EQ(Bytes{read_records(build_marker(7, 2, false, 3, 1000)).at(0).key.value()},
            wire("00000000"));
}

TEST(RecordBatch, SplittingDropsAPartialBatchAtTheEnd) {
  const std::vector<Bytes> whole = {known_batch(), build_marker(7, 2, true, 3, 1000)};
  for (const size_t partial : {0, 5, 70}) {
    EXPECT_TRUE(split_batches(joined({joined(whole), first_bytes(known_batch(), partial)})) ==
                whole);
  }
  EXPECT_THROW(split_batches(known_batch_with(batch_layout::length_at, "ffffffff")), DecodeError);
}

TEST(CheckBatch, RefusesABadEnvelope) {
  using namespace batch_layout;
  EXPECT_EQ(verdict({}), "INVALID_RECORD: there is no record batch");
  EXPECT_EQ(verdict(first_bytes(known_batch(), 70)), "INVALID_RECORD: the batch is truncated");
  EXPECT_EQ(verdict(joined({known_batch(), known_batch()})),
            "INVALID_RECORD: a partition takes exactly one batch");
  EXPECT_EQ(verdict(known_batch_with(length_at, "ffffffff")),
            "CORRUPT_MESSAGE: the batch's length is -1");
  EXPECT_EQ(verdict(known_batch_with(magic_at, "01")),
            "INVALID_RECORD: the batch's magic is 1, not 2");
  EXPECT_EQ(verdict(known_batch_with(magic_at, "03")),
            "CORRUPT_MESSAGE: the batch's magic is 3, not 2");
  EXPECT_EQ(verdict(resealed(first_bytes(known_batch(), 40))),
            "CORRUPT_MESSAGE: the batch is shorter than its header");
  EXPECT_EQ(verdict(known_batch_with(records_at + 5, "'K'")),
            "CORRUPT_MESSAGE: the batch's CRC does not match its content");
}

TEST(CheckBatch, RefusesBadContentUnderAGoodCrc) {
  using namespace batch_layout;
  const struct {
    size_t position;
    const char* patch;
    std::string reason;
  } cases[] = {
      {base_offset_at, "0000000000000001", "the base offset is 1, not 0"},
      {record_count_at, "00000003", "the record count is 3 and the last offset delta is 1"},
      {attributes_at, "0020", "a client may not write a control batch"},
      {attributes_at, "0005", "unknown compression type 5"},
      {attributes_at, "0001", "gzip data is malformed: incorrect header check"},
      {base_sequence_at, "ffffffff", "the batch has a producer id but a negative sequence"},
      {records_at, "20", "record 0 is missing or malformed"},
      {records_at + 3, "02", "record 0 has offset delta 1"},
      {records_at + 9, "01", "record 0 is missing or malformed"},
      {records_at + 22, "01", "record 1 is missing or malformed"},
  };
  for (const auto& [position, patch, reason] : cases) {
    EXPECT_EQ(verdict(resealed(known_batch_with(position, patch))), "INVALID_RECORD: " + reason);
  }
  EXPECT_EQ(verdict(resealed(joined({known_batch(), wire("00")}))),
            "INVALID_RECORD: bytes follow the last record");
  EXPECT_EQ(check_batch(build_batch({}, {})).error, ErrorCode::invalid_record);
}

TEST(CheckBatch, ReportsTheTrueMaxTimestamp) {
  Bytes batch = known_batch();
  set_max_timestamp(batch, -1, false);
  EXPECT_EQ(check_batch(batch).header.max_timestamp, 1000);
}

TEST(CheckBatch, RefusesRecordsThatExpandPastTheLimit) {
  const Record record{.value = std::string(5000, 'x')};
  EXPECT_EQ(verdict(build_batch({.compression = Compression::zstd}, {&record, 1}), 4096),
            "MESSAGE_TOO_LARGE: records expand to more than 4096 bytes");
}

TEST(CheckBatch, AcceptsOnlyMutantsThatCanBeReadAndCut) {
  std::mt19937_64 random{3};
  int accepted = 0;
  int refused = 0;
  for (const Compression codec : every_codec) {
    const Bytes original = build_batch({.compression = codec}, random_records(random));
    for (int round = 0; round < 1000; ++round) {
      const Bytes batch = resealed(mutated(original, random, batch_layout::attributes_at));
      const BatchCheck check = check_batch(batch);
      if (check.error != ErrorCode::none) {
        ASSERT_EQ(check.error, ErrorCode::invalid_record) << check.reason;
        ++refused;
        continue;
      }
      ASSERT_EQ(static_cast<int32_t>(read_records(batch).size()), check.header.record_count);
      ASSERT_EQ(verdict(cut_batch(batch, 0)), "NONE: ");
      ++accepted;
    }
  }
  EXPECT_GT(accepted, 100);
  EXPECT_GT(refused, 100);
}

}  // namespace

}  // namespace mini_broker::protocol
