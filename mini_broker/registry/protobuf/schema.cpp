#include "mini_broker/registry/protobuf/schema.hpp"

#include <algorithm>
#include <utility>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/path.hpp"
#include "mini_broker/registry/protobuf/files.hpp"

namespace mini_broker::registry {
namespace {

namespace pb = google::protobuf;

// While one lives, libprotobuf does not write about bad input to the host's standard error.
#if GOOGLE_PROTOBUF_VERSION < 4022000
using QuietProtobuf = pb::LogSilencer;
#else
struct QuietProtobuf {};
#endif

// What the linked file holds, with the imports of `given`, some of which may have led nowhere.
proto::File with_full_names(const proto::Linked& linked, const proto::File& given) {
  proto::File file;
  linked.file->CopyTo(&file);
  *file.mutable_dependency() = given.dependency();
  *file.mutable_public_dependency() = given.public_dependency();
  proto::spell_options(file, linked);
  return file;
}

// Gives each map the form in which parse_text leaves `map<K, V>`.
void fold_maps(pb::DescriptorProto& message, const pb::Descriptor& type) {
  for (int index = 0; index < type.nested_type_count(); ++index)
    fold_maps(*message.mutable_nested_type(index), *type.nested_type(index));
  for (int index = 0; index < type.field_count(); ++index) {
    if (!type.field(index)->is_map()) continue;
    auto& entry = *message.mutable_nested_type(type.field(index)->message_type()->index());
    entry.mutable_options()->set_map_entry(true);
    message.mutable_field(index)->set_type_name(entry.name());
  }
}

void put_in_order(pb::Message& part) {
  const auto by_number = [](const auto* one, const auto* other) {
    return std::pair(one->number(), one->name()) < std::pair(other->number(), other->name());
  };
  if (part.GetDescriptor() == pb::DescriptorProto::descriptor()) {
    auto& fields = *static_cast<pb::DescriptorProto&>(part).mutable_field();
    std::sort(fields.pointer_begin(), fields.pointer_end(), by_number);
  } else if (part.GetDescriptor() == pb::EnumDescriptorProto::descriptor()) {
    // The first value stays first, since it is the default.
    auto& values = *static_cast<pb::EnumDescriptorProto&>(part).mutable_value();
    std::sort(values.pointer_begin() + 1, values.pointer_end(), by_number);
  }
}

}  // namespace

struct ProtobufSchema::Parts {
  proto::File file;
  std::string canonical;
  std::unique_ptr<proto::Linked> linked;
};

std::vector<std::string> ProtobufSchema::imported_by(std::string_view text) {
  [[maybe_unused]] const QuietProtobuf quiet;
  const proto::File file = proto::parse_text(text);
  return {file.dependency().begin(), file.dependency().end()};
}

ProtobufSchema::ProtobufSchema(std::string_view text, const Imports& imports)
    : parts_(std::make_unique<Parts>()) {
  [[maybe_unused]] const QuietProtobuf quiet;
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos)
    throw UsageError("the text is empty");
  proto::Files files;
  for (const auto& [name, import] : imports) files.emplace(name, &import->parts_->file);
  // Both forms go through text, so what is served and stored is what was checked.
  if (const auto given = proto::parse_serialized(text)) {
    proto::File file = with_full_names(*proto::link(*given, files), *given);
    file.set_syntax(given->syntax());
    parts_->canonical = proto::print(proto::parse_text(proto::print(file)));
  } else {
    parts_->canonical = proto::print(proto::parse_text(text));
  }
  if (parts_->canonical.empty()) throw UsageError("the text declares nothing");
  parts_->file = proto::parse_text(parts_->canonical);
  parts_->linked = proto::link(parts_->file, files);
}

ProtobufSchema::~ProtobufSchema() = default;

const std::string& ProtobufSchema::canonical() const { return parts_->canonical; }

std::string ProtobufSchema::normalized() const {
  [[maybe_unused]] const QuietProtobuf quiet;
  proto::File file = with_full_names(*parts_->linked, parts_->file);
  for (int index = 0; index < file.message_type_size(); ++index)
    fold_maps(*file.mutable_message_type(index), *parts_->linked->file->message_type(index));
  proto::each_part(file, put_in_order);
  // The public imports come last, and are known by their places.
  auto& names = *file.mutable_dependency();
  std::sort(names.begin(), names.end() - file.public_dependency_size());
  std::sort(names.end() - file.public_dependency_size(), names.end());
  return proto::print(file);
}

std::string ProtobufSchema::serialized() const {
  [[maybe_unused]] const QuietProtobuf quiet;
  proto::File file;
  parts_->linked->file->CopyTo(&file);
  return json::to_base64(file.SerializeAsString());
}

Outcome ProtobufSchema::reads(const ProtobufSchema& writer) const {
  return proto::compare(*parts_->linked->file, *writer.parts_->linked->file);
}

std::string ProtobufSchema::to_json(std::string_view payload,
                                    std::optional<std::string_view> indexes) const {
  [[maybe_unused]] const QuietProtobuf quiet;
  return proto::decode(*parts_->linked, payload, indexes);
}

}  // namespace mini_broker::registry
