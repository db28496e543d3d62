#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/control/handlers.hpp"
#include "mini_broker/model/json/forms.hpp"
#include "mini_broker/runtime/stored_records.hpp"

// Topics, records and committed offsets.
namespace mini_broker::control {
namespace {

constexpr std::size_t max_decoded_bytes = std::size_t{256} << 20;

json::Json write_batch(const BatchInfo& batch) {
  json::Json object;
  object["first"] = batch.first;
  object["last"] = batch.last;
  object["compression"] = batch.compression;
  object["bytes"] = batch.bytes;
  return object;
}

// Adds a field to the text of an object. The decoded text goes in as it is, so that each number
// keeps its digits.
void add_decoded(std::string& object, std::string_view field, const Decoded& decoded) {
  if (!decoded.framed) return;
  object.pop_back();
  object += fmt::format(R"(,"{}":{{"schema_id":{},"{}":{}}}}})", field,
                        decoded.schema_id ? std::to_string(*decoded.schema_id) : "null",
                        decoded.json ? "json" : "problem",
                        decoded.json.value_or(json::compact(json::encode_prose(decoded.problem))));
}

// With a registry, each record is also decoded.
std::string records_text(const StoredRecords& records, const SchemaRegistry* registry) {
  std::string text = R"({"records":[)";
  // A string that grows is held twice for a moment, while room that stays unused costs no memory.
  constexpr std::size_t bytes_around_record = 128;
  const StoredRecords::Size size = records.rough_size();
  text.reserve(size.bytes * 3 / 2 + size.records * bytes_around_record);
  std::size_t decoded_bytes = 0;
  records.each([&](const Message& record) {
    std::string object = json::compact(json::write_message(record));
    const std::size_t plain_bytes = object.size();
    if (registry != nullptr && record.key) {
      add_decoded(object, "decoded_key",
                  registry->decode(*record.key, record.headers, RecordPart::key));
    }
    if (registry != nullptr && record.value)
      add_decoded(object, "decoded_value", registry->decode(*record.value, record.headers));
    decoded_bytes += object.size() - plain_bytes;
    if (decoded_bytes > max_decoded_bytes) {
      throw UsageError(fmt::format("the decoded records are larger than {} MiB; set a lower limit",
                                   max_decoded_bytes >> 20));
    }
    text.append(text.back() == '[' ? "\n" : ",\n").append(object);
  });
  text += "]}";
  return text;
}

bool asks_for(const Query& query, const char* flag) {
  const json::Json choice = query.has(flag) ? json::encode_prose(query.text(flag)) : "false";
  return json::Input(choice, json::Path(flag)).choice({"true", "false"}) == "true";
}

}  // namespace

void post_topic(const Call& call) {
  json::create_filled(json::read_topic(call.body), call.cluster);
  call.reply({});
}

void get_records(const Call& call) {
  ReadOptions options{.read_committed = asks_for(call.query, "read_committed")};
  if (call.query.has("from")) options.from = Offset{call.query.number("from")};
  if (call.query.has("limit")) options.limit = call.query.number("limit");
  std::optional<int> partition;
  if (call.query.has("partition")) partition = call.query.partition().partition;
  const StoredRecords records(call.cluster, call.query.name("topic"), partition, options);
  call.reply({.body = records_text(
                  records, asks_for(call.query, "decode") ? &call.service.registry : nullptr)});
}

void get_batches(const Call& call) {
  const std::vector<BatchInfo> batches = call.cluster.batches(call.query.partition());
  call.reply({.body = "{\"batches\":" + json::list_text(batches, write_batch) + '}'});
}

void get_committed_offset(const Call& call) {
  const auto offset =
      call.cluster.committed_offset(call.query.name("group"), call.query.partition());
  call.reply(response_with("offset", offset ? json::Json(offset->value) : json::Json()));
}

}  // namespace mini_broker::control
