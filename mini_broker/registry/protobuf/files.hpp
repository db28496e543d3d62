#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>

#include "mini_broker/registry/formats/comparison.hpp"

// Functions that throw do so with a UsageError, which names the place.
namespace mini_broker::registry::proto {

namespace pb = google::protobuf;

// What a .proto file says. Its type names need not lead anywhere.
using File = pb::FileDescriptorProto;
using Files = std::map<std::string, const File*>;

// Of one file's text, and of a file with all that it imports.
constexpr std::size_t max_file_bytes = std::size_t{1} << 20;
constexpr std::size_t max_linked_bytes = std::size_t{16} << 20;
constexpr std::size_t max_linked_messages = 10'000;
constexpr std::size_t max_import_depth = 100;
constexpr std::size_t max_block_depth = 30;
constexpr std::size_t max_name_bytes = 512;
// Reserved and extension ranges in one message or enum, which libprotobuf compares pair by pair.
constexpr int max_ranges = 1000;

File parse_text(std::string_view text);
// Nothing unless the text is a FileDescriptorProto in base64.
std::optional<File> parse_serialized(std::string_view text);
// Returns the number of messages.
std::size_t check_limits(const File& file);

// A file that any schema may import without a reference, or null.
const File* known_file(const std::string& name);

// A file whose names all lead to their types.
struct Linked {
  pb::DescriptorPool pool;
  const pb::FileDescriptor* file = nullptr;
  mutable pb::DynamicMessageFactory factory;
};

std::unique_ptr<Linked> link(const File& file, const Files& imports);

// Rewrites each option's value to what parse_text would have made of it, which is what print takes.
void spell_options(File& file, const Linked& linked);
std::string print(const File& file);

// Confluent's rules for Protobuf.
Outcome compare(const pb::FileDescriptor& reader, const pb::FileDescriptor& writer);

std::string decode(const Linked& linked, std::string_view payload,
                   std::optional<std::string_view> indexes);

// Calls `visit` for a message and, before it, for each message inside it.
template <class Visit>
void each_part(pb::Message& part, const Visit& visit) {
  const pb::Reflection& reflection = *part.GetReflection();
  std::vector<const pb::FieldDescriptor*> fields;
  reflection.ListFields(part, &fields);
  for (const pb::FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) each_part(*reflection.MutableMessage(&part, field), visit);
    for (int index = 0; field->is_repeated() && index < reflection.FieldSize(part, field); ++index)
      each_part(*reflection.MutableRepeatedMessage(&part, field, index), visit);
  }
  visit(part);
}

// Calls `visit` with each set of options in the file, and its list of those still in text form.
template <class Visit>
void each_options(File& file, const Visit& visit) {
  each_part(file, [&](pb::Message& part) {
    if (const auto* list = part.GetDescriptor()->FindFieldByName("uninterpreted_option"))
      visit(part, *list);
  });
}

}  // namespace mini_broker::registry::proto
