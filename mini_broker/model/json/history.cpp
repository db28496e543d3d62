#include <cstdint>
#include <string>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <mini_broker/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/model/json/forms.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker::json {
namespace {

void write_event_extra(const EventExtra& extra, Json& object) {
  if (!extra.member_id.empty()) object["member_id"] = encode_name(extra.member_id);
  for (const std::string& topic : extra.topics) object["topics"].push_back(encode_name(topic));
  if (!extra.replicas.empty()) object["replicas"] = extra.replicas;
  if (!extra.in_sync.empty()) object["in_sync"] = extra.in_sync;
  if (!extra.method.empty()) object["method"] = encode_name(extra.method);
  if (!extra.path.empty()) object["path"] = encode_name(extra.path);
  if (extra.status != 0) object["status"] = extra.status;
  if (!extra.principal.empty()) {
    object["principal"] = encode_name(extra.principal);
    object["operation"] = extra.operation;
    object["resource"] = encode_name(extra.resource);
  }
  if (extra.rule != 0) object["rule"] = extra.rule;
  if (!extra.term.name.empty()) object[extra.rule != 0 ? "point" : "action"] = extra.term.name;
}

}  // namespace

Json write_event(const Event& event) {
  Json object;
  const auto number = [&](const char* field, std::int64_t value, std::int64_t unset) {
    if (value != unset) object[field] = value;
  };
  const auto name = [&](const char* field, const std::string& value) {
    if (!value.empty()) object[field] = encode_name(value);
  };
  object["sequence"] = event.sequence;
  object["time_us"] = event.time.count();
  object["kind"] = name_of(event.kind);
  name("group", event.group);
  name("member", event.member);
  name("client", event.client);
  name("topic", event.topic);
  name("owner", event.owner);
  name("error", event.error);
  number("partition", event.partition, -1);
  number("node", event.node, -1);
  number("former_node", event.former_node, -1);
  number("generation", event.generation, -1);
  number("first", event.first, -1);
  number("last", event.last, -1);
  number("offset", event.offset, -1);
  number("cause", event.cause, 0);
  number("repeats", event.repeats, 0);
  number("delivery_count", event.delivery_count, 0);
  number("member_ordinal", event.member_ordinal, 0);
  number("connection", static_cast<std::int64_t>(event.connection), 0);
  number("producer_id", event.producer_id, -1);
  name("transactional_id", event.transactional_id);
  if (!event.api.empty()) object["api"] = event.api;
  if (event.topic_id != TopicId{}) object["topic_id"] = to_string(protocol::Uuid{event.topic_id});
  if (event.reason != Reason::none) object["reason"] = name_of(event.reason);
  if (event.stage) object["stage"] = to_string(*event.stage);
  if (event.extra) write_event_extra(*event.extra, object);
  if (event.ambiguous) object["ambiguous"] = true;
  if (!event.detail.empty()) object["detail"] = encode_prose(event.detail);
  if (event.assignment) object["assignment"] = write_assignment(*event.assignment);
  if (event.note) {
    object["duration_us"] = event.note->duration.count();
    object["attributes"] = write_settings(event.note->attributes);
  }
  return object;
}

}  // namespace mini_broker::json

namespace mini_broker {

std::string to_json(const History& history) {
  const std::string dropped =
      history.dropped == 0 ? "" : fmt::format("\"dropped\":{},", history.dropped);
  const std::string clock = history.is_virtual ? R"("clock":"virtual",)" : "";
  return '{' + dropped + clock +
         "\"events\":" + json::list_text(history.events, json::write_event) + '}';
}

}  // namespace mini_broker
