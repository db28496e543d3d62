#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::json {
namespace {

// Bytes stand in the first field if they are UTF-8, and otherwise in the second.
struct BytesField {
  std::string_view plain;
  std::string_view encoded;
};
constexpr BytesField key_field{"key", "key_base64"};
constexpr BytesField value_field{"value", "value_base64"};

std::optional<std::string> read_bytes(const Input& input, BytesField field) {
  const auto plain = input.find(field.plain);
  const auto encoded = input.find(field.encoded);
  if (plain && encoded)
    input.refuse(fmt::format("give {} or {}, not both", field.plain, field.encoded));
  if (plain) return plain->text();
  if (!encoded) return {};
  auto bytes = from_base64(encoded->text());
  if (!bytes) encoded->refuse_all_but("standard base64 with padding");
  return bytes;
}

void append_bytes(std::string& out, BytesField field, std::optional<std::string_view> bytes) {
  const bool is_plain = !bytes || is_utf8(*bytes);
  out.append("\"").append(is_plain ? field.plain : field.encoded).append("\":");
  if (!bytes) {
    out += "null";
  } else if (is_plain) {
    append_literal(out, *bytes);
  } else {
    append_literal(out, to_base64(*bytes));
  }
}

void append_number(std::string& out, std::string_view field, std::int64_t number) {
  const fmt::format_int digits(number);
  out.append(",\"").append(field).append("\":").append(digits.data(), digits.size());
}

Header read_header(const Input& input) {
  static const std::vector<std::string_view> fields{"key", "key_base64", "value", "value_base64"};
  input.allow_only(fields);
  auto key = read_bytes(input, key_field);
  if (!key) input.refuse("missing field \"key\"");
  return {.key = std::move(*key), .value = read_bytes(input, value_field)};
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
  static const std::vector<std::string_view> fields{
      "key", "key_base64", "value", "value_base64", "headers", "partition", "timestamp", "offset"};
  input.allow_only(fields);
  Message message{.key = read_bytes(input, key_field), .value = read_bytes(input, value_field)};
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

void append_message(std::string& out, const Message& message) {
  out += '{';
  if (!message.headers.empty()) {
    out += R"("headers":[)";
    for (const Header& header : message.headers) {
      append_bytes(out += '{', key_field, header.key);
      append_bytes(out += ',', value_field, header.value);
      out += "},";
    }
    out.back() = ']';
    out += ',';
  }
  append_bytes(out, key_field, message.key);
  if (message.offset >= 0) append_number(out, "offset", message.offset);
  if (message.partition) append_number(out, "partition", *message.partition);
  if (message.timestamp) append_number(out, "timestamp", *message.timestamp);
  append_bytes(out += ',', value_field, message.value);
  out += '}';
}

Json write_message(const Message& message) {
  std::string text;
  append_message(text, message);
  return Json::parse(text);
}

Json write_messages(const std::vector<Message>& messages) {
  Json list = Json::array();
  for (const Message& message : messages) list.push_back(write_message(message));
  return list;
}

}  // namespace mini_broker::json
