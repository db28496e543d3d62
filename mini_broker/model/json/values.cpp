#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::json {
namespace {

// Bytes stand in `field` if they are UTF-8, and otherwise in `field`_base64.
std::optional<std::string> read_bytes(const Input& input, const std::string& field) {
  const auto plain = input.find(field);
  const auto encoded = input.find(field + "_base64");
  if (plain && encoded) input.refuse(fmt::format("give {0} or {0}_base64, not both", field));
  if (plain) return plain->text();
  if (!encoded) return {};
  auto bytes = from_base64(encoded->text());
  if (!bytes) encoded->refuse_all_but("standard base64 with padding");
  return bytes;
}

void write_bytes(Json& object, const std::string& field, const std::optional<std::string>& bytes) {
  if (!bytes) {
    object[field] = nullptr;
  } else if (is_utf8(*bytes)) {
    object[field] = *bytes;
  } else {
    object[field + "_base64"] = to_base64(*bytes);
  }
}

Header read_header(const Input& input) {
  input.allow_only({"key", "key_base64", "value", "value_base64"});
  auto key = read_bytes(input, "key");
  if (!key) input.refuse("missing field \"key\"");
  return {.key = std::move(*key), .value = read_bytes(input, "value")};
}

}  // namespace

std::vector<int> read_numbers(const Input& input) {
  return input.list([](const Input& item) { return item.small_number(0); });
}

std::vector<std::string> read_names(const Input& input) {
  return input.list([](const Input& item) { return item.name(); });
}

Settings read_settings(const Input& input) {
  Settings settings;
  for (const auto& [key, setting] : input.entries()) {
    const Json& value = setting.value();
    if (value.is_structured() || value.is_null()) {
      setting.refuse_all_but("a string, a number, true or false");
    }
    settings[key] = value.is_string() ? setting.name() : compact(value);
  }
  return settings;
}

Assignment read_assignment(const Input& input) {
  Assignment assignment;
  for (const auto& [member, topics] : input.entries()) {
    Partitions& partitions = assignment[member];
    for (const auto& [topic, numbers] : topics.entries()) partitions[topic] = read_numbers(numbers);
  }
  return assignment;
}

Message read_message(const Input& input) {
  input.allow_only({"key", "key_base64", "value", "value_base64", "headers", "partition",
                    "timestamp", "offset"});
  Message message{.key = read_bytes(input, "key"), .value = read_bytes(input, "value")};
  if (const auto field = input.find("headers")) message.headers = field->list(read_header);
  if (const auto field = input.find("partition")) message.partition = field->small_number(0);
  if (const auto field = input.find("timestamp")) message.timestamp = field->number(-1);
  if (const auto field = input.find("offset")) message.offset = field->number(0);
  return message;
}

TopicPartition read_partition(const Input& input) {
  return {.topic = input.at("topic").name(), .partition = input.at("partition").small_number(0)};
}

Json write_names(const std::vector<std::string>& names) {
  Json list = Json::array();
  for (const auto& name : names) list.push_back(encode_name(name));
  return list;
}

Json write_prose(const std::vector<std::string>& lines) {
  Json list = Json::array();
  for (const auto& line : lines) list.push_back(encode_prose(line));
  return list;
}

Json write_settings(const Settings& settings) {
  Json object = Json::object();
  for (const auto& [key, value] : settings) object[encode_name(key)] = encode_name(value);
  return object;
}

Json write_assignment(const Assignment& assignment) {
  Json object = Json::object();
  for (const auto& [member, partitions] : assignment) {
    Json& topics = object[encode_name(member)] = Json::object();
    for (const auto& [topic, numbers] : partitions) topics[encode_name(topic)] = numbers;
  }
  return object;
}

Json write_message(const Message& message) {
  Json object;
  write_bytes(object, "key", message.key);
  write_bytes(object, "value", message.value);
  for (const Header& header : message.headers) {
    Json& written = object["headers"].emplace_back();
    write_bytes(written, "key", header.key);
    write_bytes(written, "value", header.value);
  }
  if (message.partition) object["partition"] = *message.partition;
  if (message.timestamp) object["timestamp"] = *message.timestamp;
  if (message.offset >= 0) object["offset"] = message.offset;
  return object;
}

Json write_messages(const std::vector<Message>& messages) {
  Json list = Json::array();
  for (const Message& message : messages) list.push_back(write_message(message));
  return list;
}

}  // namespace mini_broker::json
