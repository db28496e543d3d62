#include <set>

#include <fmt/format.h>

#include "mini_broker/base/json/path.hpp"
#include "mini_broker/registry/protobuf/files.hpp"

namespace mini_broker::registry::proto {
namespace {

using Field = pb::FieldDescriptor;

// One type stands for all those that a field may change between.
Field::Type family_of(const Field& field) {
  switch (field.type()) {
    case Field::TYPE_INT32:
    case Field::TYPE_UINT32:
    case Field::TYPE_UINT64:
    case Field::TYPE_BOOL:
    case Field::TYPE_ENUM:
      return Field::TYPE_INT64;
    case Field::TYPE_SINT32:
      return Field::TYPE_SINT64;
    case Field::TYPE_SFIXED32:
      return Field::TYPE_FIXED32;
    case Field::TYPE_SFIXED64:
      return Field::TYPE_FIXED64;
    case Field::TYPE_STRING:
      return Field::TYPE_BYTES;
    default:
      return field.type();
  }
}

// The word in front of a number's type in the text, if there is one.
std::string_view label_of(const Field& field) {
  if (field.is_repeated()) return "repeated";
  if (field.is_required()) return "required";
  return field.has_presence() && field.real_containing_oneof() == nullptr ? "optional" : "";
}

std::string local_name(const pb::Descriptor& type) {
  const std::size_t package = type.file()->package().size();
  return std::string(type.full_name().substr(package == 0 ? 0 : package + 1));
}

std::string type_of(const Field& field) {
  if (field.is_map()) return "a map";
  return json::quote(field.message_type() == nullptr ? field.type_name()
                                                     : field.message_type()->full_name());
}

class ProtobufRules {
 public:
  ProtobufRules(const pb::FileDescriptor& reader, const pb::FileDescriptor& writer)
      : reader_(&reader), writer_(&writer) {}

  Outcome run() {
    return walk_.run([&] {
      Verdict verdict = Verdict::yes;
      if (reader_->package() != writer_->package()) {
        verdict =
            walk_.no(fmt::format("the package {} is written, but {} is read",
                                 json::quote(writer_->package()), json::quote(reader_->package())));
      }
      for (int index = 0; index < writer_->message_type_count(); ++index) {
        const pb::Descriptor& written = *writer_->message_type(index);
        verdict &= declares(reader_->FindMessageTypeByName(written.name()), written);
      }
      return verdict;
    });
  }

 private:
  Verdict declares(const pb::Descriptor* read, const pb::Descriptor& written) {
    if (written.options().map_entry()) return Verdict::yes;
    return walk_.at(written.name(), [&] {
      return read == nullptr ? walk_.no("the reader lacks this message") : message(*read, written);
    });
  }

  Verdict message(const pb::Descriptor& read, const pb::Descriptor& written) {
    return walk_.once({&read, &written}, [&] {
      walk_.spend(read.field_count() + written.field_count());
      Verdict verdict = Verdict::yes;
      for (int index = 0; index < written.field_count(); ++index) {
        const Field& field = *written.field(index);
        verdict &= walk_.at(field.name(), [&] { return keeps(read, field); });
      }
      for (int index = 0; index < read.field_count(); ++index) {
        const Field& field = *read.field(index);
        if (!field.is_required() || written.FindFieldByNumber(field.number()) != nullptr) continue;
        verdict &= walk_.at(field.name(),
                            [&] { return walk_.no("the field is required, but not written"); });
      }
      for (int index = 0; index < read.real_oneof_decl_count(); ++index)
        verdict &= joins_nothing(*read.oneof_decl(index), written);
      for (int index = 0; index < written.nested_type_count(); ++index) {
        const pb::Descriptor& inner = *written.nested_type(index);
        verdict &= declares(read.FindNestedTypeByName(inner.name()), inner);
      }
      return verdict;
    });
  }

  Verdict keeps(const pb::Descriptor& read, const Field& written) {
    if (const Field* same = read.FindFieldByNumber(written.number())) return field(*same, written);
    if (written.is_required()) return walk_.no("the reader lacks this required field");
    const pb::OneofDescriptor* const oneof = written.real_containing_oneof();
    if (oneof == nullptr) return Verdict::yes;
    // A oneof may go as a whole.
    const pb::OneofDescriptor* const namesake = read.FindOneofByName(oneof->name());
    bool stays = namesake != nullptr;
    walk_.spend(oneof->field_count());
    for (int index = 0; index < oneof->field_count(); ++index)
      stays = stays || read.FindFieldByNumber(oneof->field(index)->number()) != nullptr;
    return stays ? walk_.no("the reader lacks this field of a oneof") : Verdict::yes;
  }

  Verdict joins_nothing(const pb::OneofDescriptor& oneof, const pb::Descriptor& written) {
    std::set<const void*> origins;
    for (int index = 0; index < oneof.field_count(); ++index) {
      const Field* const field = written.FindFieldByNumber(oneof.field(index)->number());
      if (field == nullptr) continue;
      const void* const former = field->real_containing_oneof();
      origins.insert(former != nullptr ? former : field);
    }
    if (origins.size() <= 1) return Verdict::yes;
    return walk_.at(oneof.name(), [&] {
      return walk_.no("this oneof holds fields that may be written together");
    });
  }

  Verdict field(const Field& read, const Field& written) {
    const auto differs = [&](std::string_view wrote, std::string_view reads) {
      return walk_.no(fmt::format("{} is written, but {} is read", wrote, reads));
    };
    if (read.is_map() != written.is_map() || family_of(read) != family_of(written))
      return differs(type_of(written), type_of(read));
    const pb::Descriptor* const type = read.message_type();
    if (read.is_map()) {
      Verdict verdict = field(*type->field(0), *written.message_type()->field(0));
      return verdict &= field(*type->field(1), *written.message_type()->field(1));
    }
    if (type != nullptr) {
      if (local_name(*type) != local_name(*written.message_type()))
        return differs(type_of(written), type_of(read));
      // The two files' own messages are compared where they are declared.
      if (type->file() == reader_ && written.message_type()->file() == writer_) return Verdict::yes;
      return message(*type, *written.message_type());
    }
    const bool has_labels = !label_of(read).empty() && !label_of(written).empty();
    if (has_labels && label_of(read) != label_of(written) && family_of(read) != Field::TYPE_BYTES)
      return differs(label_of(written), label_of(read));
    return Verdict::yes;
  }

  const pb::FileDescriptor* reader_;
  const pb::FileDescriptor* writer_;
  Comparison walk_;
};

}  // namespace

Outcome compare(const pb::FileDescriptor& reader, const pb::FileDescriptor& writer) {
  return ProtobufRules(reader, writer).run();
}

}  // namespace mini_broker::registry::proto
