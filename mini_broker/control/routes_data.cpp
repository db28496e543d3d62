#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/control/handlers.hpp"
#include "mini_broker/model/json/forms.hpp"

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

std::string decoded_list(const std::vector<Message>& records, const SchemaRegistry& registry) {
  std::string list = "[";
  std::size_t decoded_bytes = 0;
  for (const Message& record : records) {
    std::string object = json::compact(json::write_message(record));
    const std::size_t plain_bytes = object.size();
    if (record.key) {
      add_decoded(object, "decoded_key",
                  registry.decode(*record.key, record.headers, RecordPart::key));
    }
    if (record.value)
      add_decoded(object, "decoded_value", registry.decode(*record.value, record.headers));
    decoded_bytes += object.size() - plain_bytes;
    if (decoded_bytes > max_decoded_bytes) {
      throw UsageError(fmt::format("the decoded records are larger than {} MiB; set a lower limit",
                                   max_decoded_bytes >> 20));
    }
    list.append(list.size() == 1 ? "\n" : ",\n").append(object);
  }
  return list + ']';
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
  const std::vector<Message> records =
      call.query.has("partition") ? call.cluster.records(call.query.partition(), options)
                                  : call.cluster.topic(call.query.name("topic")).records(options);
  const std::string list = asks_for(call.query, "decode")
                               ? decoded_list(records, call.service.registry)
                               : json::list_text(records, json::write_message);
  call.reply({.body = "{\"records\":" + list + '}'});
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
