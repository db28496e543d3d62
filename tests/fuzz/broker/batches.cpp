#include "protocol/batch_layout.hpp"
#include "protocol/big_endian.hpp"
#include "tests/fuzz/broker/scene.hpp"
#include "tests/fuzz/target.hpp"

namespace mini_broker::fuzz {
namespace {

using protocol::Bytes;
using protocol::Compression;
namespace layout = protocol::batch_layout;

// The first byte of an input says how much of the batch that follows is put right.
enum Repair : char { nothing, envelope, envelope_and_compression, repairs };

// Small, so that the fuzzer meets the limit and stays quick.
constexpr std::size_t expansion_limit = 1 << 16;

Bytes sealed(std::string batch) {
  if (batch.size() >= layout::records_at) {
    protocol::store_big_endian(batch.data() + layout::length_at,
                               static_cast<std::int32_t>(batch.size() - layout::leader_epoch_at));
    protocol::store_big_endian(batch.data() + layout::crc_at, layout::compute_crc(batch));
  }
  return Bytes(std::move(batch));
}

Bytes repaired(int repair, std::string batch) {
  if (repair == nothing) return Bytes(std::move(batch));
  if (repair == envelope_and_compression && batch.size() >= layout::records_at) {
    const int codec = batch[layout::attributes_at + 1] & layout::compression_bits;
    const std::string plain = batch.substr(layout::records_at);
    if (codec <= static_cast<int>(Compression::zstd)) {
      batch.resize(layout::records_at);
      batch += compress(static_cast<Compression>(codec), plain);
    }
  }
  return sealed(std::move(batch));
}

void check_rewriting(const Bytes& batch, const protocol::BatchHeader& header) {
  const std::vector<protocol::Record> records = read_records(batch);
  expect(std::ssize(records) == header.record_count, "an accepted batch has all its records");
  const Bytes rebuilt = build_batch(header, records);
  expect(check_batch(rebuilt).error == ErrorCode::none, "a rebuilt batch is accepted");
  expect(header.log_append_time || read_records(rebuilt) == records, "rebuilding keeps records");
  const std::vector<protocol::Record> half =
      read_records(cut_batch(batch, header.record_count / 2));
  expect(std::ssize(half) == header.record_count / 2 + 1 &&
             std::equal(half.begin(), half.end(), records.begin()),
         "a cut keeps the records before it");
}

// Everything in the broker that opens a stored batch.
void store_and_serve(const Bytes& batch) {
  Choices none("");
  Scene scene({.debug = false}, none);
  Script& script = scene.script;
  script.create_topic("orders", 1, 1,
                      {{"cleanup.policy", batch.size() % 2 == 0 ? "compact" : "delete"},
                       {"compression.type", batch.size() % 3 == 0 ? "lz4" : "producer"}});
  script.when(about_to_deliver("g", {"orders", 0}, Record{1}), {delay(Millis{1})});
  for (int copy = 0; copy < 2; ++copy)
    script.produce({"a"}, {"orders", 0}, Bytes(std::string(batch.view())));
  script.fetch({"a"}, {"orders", 0}, 0);
  for (const std::int64_t time : {-3, 1}) {
    script.send({"b"}, protocol::ListOffsetsRequest{.topics = {{"orders", {{.timestamp = time}}}}});
  }
  accepts([&] { script.perform(compact("orders")); });
  script.perform(advance(std::chrono::days{8}));
  scene.finish();
}

void run_batches(std::string_view input) {
  Choices choices(input);
  const int repair = choices.below(repairs);
  const Bytes batch = repaired(repair, std::string(choices.rest()));
  accepts<protocol::DecodeError>([&] { split_batches(batch); });
  const protocol::BatchCheck check = check_batch(batch, expansion_limit);
  expect(check.error != ErrorCode::unknown_server_error, check.reason);
  if (check.error != ErrorCode::none) return;
  check_rewriting(batch, check.header);
  if (layout::compute_crc(batch.view()) % 4 == 0) store_and_serve(batch);
}

Seeds batch_seeds(Random& random) {
  Seeds seeds;
  for (int count = 0; count < 100; ++count) {
    const std::string bytes = random_bytes(random, 200);
    Choices choices(bytes);
    const Bytes batch = any_batch({}, choices);
    seeds.push_back(static_cast<char>(count % 2) + std::string(batch.view()));
    if (batch.view()[layout::attributes_at + 1] != 0) continue;
    seeds.push_back(char{envelope_and_compression} + std::string(batch.view()));
    seeds.back()[1 + layout::attributes_at + 1] = static_cast<char>(1 + count % 4);
  }
  return seeds;
}

}  // namespace

Bytes any_batch(protocol::BatchHeader header, Choices& choices) {
  if (choices.one_in(4)) header.compression = static_cast<Compression>(1 + choices.below(4));
  if (choices.one_in(16))
    header.base_sequence = static_cast<std::int32_t>(choices.hostile_number());
  std::vector<protocol::Record> records;
  do {
    protocol::Record record{std::ssize(records), 1'700'000'000'000};
    if (choices.one_in(8)) record.timestamp = choices.hostile_number();
    if (!choices.one_in(8)) record.key = choices.among(client_names);
    if (!choices.one_in(4)) record.value = choices.bytes(4);
    if (choices.one_in(8)) record.headers.push_back({"traceparent", choices.bytes(60)});
    records.push_back(std::move(record));
  } while (choices.one_in(2));
  std::string batch(build_batch(header, records).view());
  while (choices.one_in(16)) choices.among(batch) = static_cast<char>(choices.hostile_number());
  return sealed(std::move(batch));
}

FuzzTarget batches_target() { return {"batches", run_batches, batch_seeds}; }

}  // namespace mini_broker::fuzz
