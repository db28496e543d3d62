#include <memory>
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
                        decoded.json.value_or(json::prose_literal(decoded.problem)));
}

// Writes the answer a piece at a time, since a topic may be large. Each record has a line of its
// own, which `mini-broker records` relies on.
class RecordsText {
 public:
  // With a registry, each record is also decoded.
  RecordsText(StoredRecords records, const SchemaRegistry* registry)
      : records_(std::move(records)), registry_(registry) {}

  // False if this piece is the last.
  bool append_piece(std::string& text) {
    constexpr std::size_t piece_bytes = std::size_t{256} << 10;
    while (text.size() < piece_bytes) {
      const auto record = records_.next();
      if (!record) {
        text += "]}";
        return false;
      }
      text += std::exchange(separator_, ",\n");
      json::append_message(text, *record);
      if (registry_ == nullptr) continue;
      if (record->key) {
        add_decoded(text, "decoded_key",
                    registry_->decode(*record->key, record->headers, RecordPart::key));
      }
      if (record->value)
        add_decoded(text, "decoded_value", registry_->decode(*record->value, record->headers));
    }
    return true;
  }

 private:
  StoredRecords records_;
  const SchemaRegistry* registry_;
  std::string_view separator_ = "\n";
};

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
  const auto records = std::make_shared<RecordsText>(
      StoredRecords(call.cluster, call.query.name("topic"), partition, options),
      asks_for(call.query, "decode") ? &call.service.registry : nullptr);
  Response response{.body = R"({"records":[)"};
  if (records->append_piece(response.body))
    response.more = [records](std::string& text) { return records->append_piece(text); };
  call.reply(std::move(response));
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
