#include <vector>

#include <nlohmann/json.hpp>

#include "mini_broker/control/handlers.hpp"
#include "mini_broker/json/forms.hpp"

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

}  // namespace

void post_topic(const Call& call) {
  json::create_filled(json::read_topic(call.body), call.cluster);
  call.reply({});
}

void get_records(const Call& call) {
  ReadOptions options;
  if (call.query.has("from")) options.from = Offset{call.query.number("from")};
  if (call.query.has("limit")) options.limit = call.query.number("limit");
  const std::vector<Message> records = call.cluster.records(call.query.partition(), options);
  call.reply({.body = "{\"records\":" + json::list_text(records, json::write_message) + '}'});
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
