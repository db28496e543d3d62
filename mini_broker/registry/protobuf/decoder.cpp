#include <algorithm>
#include <cstdint>
#include <utility>

#include <fmt/format.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/unknown_field_set.h>
#include <google/protobuf/util/json_util.h>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/path.hpp"
#include "mini_broker/registry/formats/decoded_text.hpp"
#include "mini_broker/registry/protobuf/files.hpp"

// libprotobuf's own JSON printer quotes 64-bit numbers, which a pact's `integer` would refuse, and
// fails on groups and on an Any whose type the schema does not import.
namespace mini_broker::registry::proto {
namespace {

constexpr int max_record_depth = 60;

// The indexes are a count and then each index, as zigzag varints. No index means the first message.
const pb::Descriptor& take_message_type(const pb::FileDescriptor& file, std::string_view& bytes) {
  pb::io::CodedInputStream input(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                 static_cast<int>(bytes.size()));
  const auto next = [&] {
    std::uint32_t number = 0;
    if (input.ReadVarint32(&number) && number % 2 == 0) return static_cast<int>(number / 2);
    throw UsageError("the message indexes are missing or negative");
  };
  // A schema that only passes on another file's messages stands for that file.
  const bool passes_on = file.message_type_count() == 0 && file.public_dependency_count() == 1;
  const pb::FileDescriptor& owner = passes_on ? *file.public_dependency(0) : file;
  const int count = next();
  const pb::Descriptor* type = nullptr;
  for (int level = 0; level < std::max(count, 1); ++level) {
    const int index = count == 0 ? 0 : next();
    if (index >= (type == nullptr ? owner.message_type_count() : type->nested_type_count()))
      throw UsageError(fmt::format("the schema has no message with the index {}", index));
    type = type == nullptr ? owner.message_type(index) : type->nested_type(index);
  }
  bytes.remove_prefix(input.CurrentPosition());
  return *type;
}

// Google's types that have a JSON form of their own, such as a timestamp's text. Else null.
const pb::Message* special_form(const pb::Descriptor& type) {
  const auto* const own = pb::DescriptorPool::generated_pool();
  const auto kind = type.well_known_type();
  if (kind == pb::Descriptor::WELLKNOWNTYPE_UNSPECIFIED ||
      kind == pb::Descriptor::WELLKNOWNTYPE_ANY ||
      known_file(std::string(type.file()->name())) == nullptr) {
    return nullptr;
  }
  return pb::MessageFactory::generated_factory()->GetPrototype(
      own->FindMessageTypeByName(type.full_name()));
}

class RecordPrinter {
 public:
  explicit RecordPrinter(std::size_t input_bytes) : limit_(decoded_text_limit(input_bytes)) {}

  // Two bytes can stand for a message of a thousand fields, so this comes before parsing.
  void check_size(const pb::Descriptor& type, const pb::UnknownFieldSet& fields, int depth) {
    if (depth > max_record_depth)
      throw UsageError(fmt::format("the record is nested more than {} deep", max_record_depth));
    if (type.options().message_set_wire_format()) throw UsageError("a MessageSet is not decoded");
    slots_ += type.field_count();
    require_room(slots_ * 8);
    for (int index = 0; index < fields.field_count(); ++index) {
      const pb::UnknownField& value = fields.field(index);
      const pb::FieldDescriptor* field = type.FindFieldByNumber(value.number());
      if (field == nullptr)
        field = type.file()->pool()->FindExtensionByNumber(&type, value.number());
      if (field == nullptr || field->message_type() == nullptr) continue;
      if (value.type() == pb::UnknownField::TYPE_GROUP)
        check_size(*field->message_type(), value.group(), depth + 1);
      pb::UnknownFieldSet inner;
      if (value.type() != pb::UnknownField::TYPE_LENGTH_DELIMITED) continue;
      if (!inner.ParseFromString(value.length_delimited())) refuse_as(*field->message_type());
      check_size(*field->message_type(), inner, depth + 1);
    }
  }

  [[noreturn]] static void refuse_as(const pb::Descriptor& type) {
    throw UsageError("the bytes are not a valid " + json::quote(type.full_name()));
  }

  void message(const pb::Message& record) {
    const pb::Descriptor& type = *record.GetDescriptor();
    if (const pb::Message* form = special_form(type)) return special(record, *form);
    text += '{';
    for (int index = 0; index < type.field_count(); ++index) {
      const pb::FieldDescriptor& field = *type.field(index);
      if (field.has_presence() && !record.GetReflection()->HasField(record, &field)) continue;
      text += fmt::format("\"{}\":", field.name());
      values(record, field);
      text += ',';
    }
    close('}');
  }

  std::string text;

 private:
  void require_room(std::size_t size) const {
    if (size > limit_) throw UsageError(fmt::format("its JSON is longer than {} bytes", limit_));
  }

  void close(char bracket) {
    if (text.back() == ',') text.pop_back();
    text += bracket;
    require_room(text.size());
  }

  void special(const pb::Message& record, const pb::Message& form) {
    const pb::Descriptor& type = *record.GetDescriptor();
    if (type.file()->name() == "google/protobuf/wrappers.proto")
      return value(record, *type.field(0), -1);
    const std::unique_ptr<pb::Message> copy(form.New());
    std::string printed;
    if (!copy->ParseFromString(record.SerializePartialAsString()) ||
        !pb::util::MessageToJsonString(*copy, &printed).ok()) {
      refuse_as(type);
    }
    text += printed.empty() ? "null" : printed;
  }

  void values(const pb::Message& record, const pb::FieldDescriptor& field) {
    if (!field.is_repeated()) return value(record, field, -1);
    if (field.is_map()) return entries(record, field);
    text += '[';
    for (int index = 0; index < record.GetReflection()->FieldSize(record, &field); ++index) {
      value(record, field, index);
      text += ',';
    }
    close(']');
  }

  // In the order of the keys, since libprotobuf's own order changes from run to run.
  void entries(const pb::Message& record, const pb::FieldDescriptor& field) {
    std::map<std::string, const pb::Message*> by_key;
    for (int index = 0; index < record.GetReflection()->FieldSize(record, &field); ++index) {
      const pb::Message& entry = record.GetReflection()->GetRepeatedMessage(record, &field, index);
      const std::size_t start = text.size();
      value(entry, *field.message_type()->field(0), -1);
      const std::string key = text.substr(start);
      text.resize(start);
      by_key[key.starts_with('"') ? key : '"' + key + '"'] = &entry;
    }
    text += '{';
    for (const auto& [key, entry] : by_key) {
      text += key + ':';
      value(*entry, *field.message_type()->field(1), -1);
      text += ',';
    }
    close('}');
  }

  // The index is -1 unless the field is repeated.
  void value(const pb::Message& record, const pb::FieldDescriptor& field, int index) {
    require_room(text.size());
    if (field.message_type() == nullptr) {
      text += scalar(record, field, index);
    } else if (index < 0) {
      message(record.GetReflection()->GetMessage(record, &field));
    } else {
      message(record.GetReflection()->GetRepeatedMessage(record, &field, index));
    }
  }

  static std::string scalar(const pb::Message& record, const pb::FieldDescriptor& field,
                            int index) {
    using Access = pb::Reflection;
    using Type = pb::FieldDescriptor;
    const Access& access = *record.GetReflection();
    const auto get = [&](auto single, auto repeated) {
      return index < 0 ? (access.*single)(record, &field)
                       : (access.*repeated)(record, &field, index);
    };
    switch (field.cpp_type()) {
      case Type::CPPTYPE_INT32:
        return std::to_string(get(&Access::GetInt32, &Access::GetRepeatedInt32));
      case Type::CPPTYPE_INT64:
        return std::to_string(get(&Access::GetInt64, &Access::GetRepeatedInt64));
      case Type::CPPTYPE_UINT32:
        return std::to_string(get(&Access::GetUInt32, &Access::GetRepeatedUInt32));
      case Type::CPPTYPE_UINT64:
        return std::to_string(get(&Access::GetUInt64, &Access::GetRepeatedUInt64));
      case Type::CPPTYPE_FLOAT:
        return floating_text(get(&Access::GetFloat, &Access::GetRepeatedFloat));
      case Type::CPPTYPE_DOUBLE:
        return floating_text(get(&Access::GetDouble, &Access::GetRepeatedDouble));
      case Type::CPPTYPE_BOOL:
        return get(&Access::GetBool, &Access::GetRepeatedBool) ? "true" : "false";
      case Type::CPPTYPE_ENUM: {
        const int number = get(&Access::GetEnumValue, &Access::GetRepeatedEnumValue);
        const auto* const named = field.enum_type()->FindValueByNumber(number);
        return named == nullptr ? std::to_string(number) : json::prose_literal(named->name());
      }
      default: {
        const std::string bytes = get(&Access::GetString, &Access::GetRepeatedString);
        return json::prose_literal(field.type() == Type::TYPE_BYTES ? json::to_base64(bytes)
                                                                    : bytes);
      }
    }
  }

  std::size_t limit_;
  std::size_t slots_ = 0;
};

}  // namespace

std::string decode(const Linked& linked, std::string_view payload,
                   std::optional<std::string_view> indexes) {
  const pb::Descriptor& type = take_message_type(*linked.file, indexes ? *indexes : payload);
  const int size = static_cast<int>(payload.size());
  RecordPrinter printer(payload.size());
  pb::UnknownFieldSet fields;
  if (!fields.ParseFromArray(payload.data(), size)) RecordPrinter::refuse_as(type);
  printer.check_size(type, fields, 0);
  const std::unique_ptr<pb::Message> record(linked.factory.GetPrototype(&type)->New());
  if (!record->ParsePartialFromArray(payload.data(), size)) RecordPrinter::refuse_as(type);
  if (!record->IsInitialized())
    throw UsageError("required fields are missing: " +
                     json::shortened(record->InitializationErrorString()));
  printer.message(*record);
  return std::move(printer.text);
}

}  // namespace mini_broker::registry::proto
