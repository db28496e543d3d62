#include <set>

#include <fmt/format.h>
#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/path.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/registry/protobuf/files.hpp"

namespace mini_broker::registry::proto {
namespace {

std::string at_position(int line, int column, std::string_view problem) {
  return fmt::format("line {}, column {}: {}", line + 1, column + 1,
                     printable(shortened(problem, 300)));
}

struct FirstSyntaxError : pb::io::ErrorCollector {
#if GOOGLE_PROTOBUF_VERSION < 4022000
  void AddError(int line, int column, const std::string& message) override {
#else
  void RecordError(int line, int column, absl::string_view message) override {
#endif
    if (text.empty()) text = at_position(line, column, {message.data(), message.size()});
  }

  std::string text;
};

struct Tokens {
  explicit Tokens(std::string_view text)
      : stream(text.data(), static_cast<int>(text.size())), tokenizer(&stream, &error) {}

  FirstSyntaxError error;
  pb::io::ArrayInputStream stream;
  pb::io::Tokenizer tokenizer;
};

// The parser recurses without a limit of its own.
void check_blocks(std::string_view text) {
  Tokens tokens(text);
  std::size_t braces = 0;
  std::size_t angles = 0;
  while (tokens.tokenizer.Next()) {
    const auto& token = tokens.tokenizer.current();
    if (token.text == "{") ++braces;
    if (token.text == "<") ++angles;
    if (token.text == "}" && braces > 0) --braces;
    if (token.text == ">" && angles > 0) --angles;
    if (braces + angles <= max_block_depth) continue;
    throw UsageError(at_position(token.line, token.column,
                                 fmt::format("it is nested more than {} deep", max_block_depth)));
  }
}

// A record's indexes count only the messages that the text declares with `message`.
void put_declared_messages_first(pb::DescriptorProto& message) {
  std::set<std::string> groups;
  for (const auto* fields : {&message.field(), &message.extension()}) {
    for (const auto& field : *fields) {
      if (field.type() == pb::FieldDescriptorProto::TYPE_GROUP) groups.insert(field.type_name());
    }
  }
  auto& nested = *message.mutable_nested_type();
  for (int index = 0, declared = 0; index < nested.size(); ++index) {
    if (!nested[index].options().map_entry() && !groups.contains(nested[index].name()))
      nested.SwapElements(index, declared++);
  }
  for (auto& inner : nested) put_declared_messages_first(inner);
}

void check_name(const std::string& name) {
  if (name.size() <= max_name_bytes) return;
  throw UsageError(
      fmt::format("{}: the full name is longer than {} bytes", json::quote(name), max_name_bytes));
}

void check_ranges(const std::string& name, int count) {
  if (count <= max_ranges) return;
  throw UsageError(fmt::format("{}: it has more than {} reserved or extension ranges",
                               json::quote(name), max_ranges));
}

template <class Enums>
void check_enums(const Enums& enums, const std::string& scope) {
  for (const auto& type : enums) {
    check_name(scope + '.' + type.name());
    check_ranges(type.name(), type.reserved_range_size());
  }
}

template <class Messages>
std::size_t check_messages(const Messages& messages, const std::string& scope) {
  std::size_t count = messages.size();
  for (const pb::DescriptorProto& message : messages) {
    const std::string name = scope + '.' + message.name();
    check_name(name);
    check_ranges(message.name(), message.reserved_range_size() + message.extension_range_size());
    check_enums(message.enum_type(), name);
    count += check_messages(message.nested_type(), name);
  }
  return count;
}

}  // namespace

File parse_text(std::string_view text) {
  if (text.size() > max_file_bytes) {
    throw UsageError(
        fmt::format("as Protobuf text it is larger than {} MiB", max_file_bytes >> 20));
  }
  if (text.find('\0') != std::string_view::npos) {
    throw UsageError("the text holds a NUL byte, as UTF-16 does; it must be UTF-8");
  }
  // A comment would swallow the rest of such a file.
  if (text.find('\r') != std::string_view::npos && text.find('\n') == std::string_view::npos) {
    throw UsageError("its lines end in CR alone; Protobuf needs LF or CR LF");
  }
  check_blocks(text);
  Tokens tokens(text);
  pb::compiler::Parser parser;
  parser.RecordErrorsTo(&tokens.error);
  File file;
  if (!parser.Parse(&tokens.tokenizer, &file) || !tokens.error.text.empty()) {
    throw UsageError("not valid Protobuf: " + tokens.error.text);
  }
  file.clear_source_code_info();
  for (auto& message : *file.mutable_message_type()) put_declared_messages_first(message);
  return file;
}

std::optional<File> parse_serialized(std::string_view text) {
  std::string letters(text);
  std::erase_if(letters, [](char c) { return c == '\r' || c == '\n'; });
  const auto bytes = json::from_base64(letters);
  File file;
  if (!bytes || !file.ParseFromString(*bytes)) return {};
  // Some words are base64 of fields that no descriptor has.
  const bool says_something = file.has_name() || file.has_syntax() || file.has_package() ||
                              !file.message_type().empty() || !file.enum_type().empty();
  if (!says_something) return {};
  file.clear_source_code_info();
  // Compilers leave none, and their text would escape the checks of parse_text.
  each_options(file, [](pb::Message& options, const pb::FieldDescriptor& list) {
    options.GetReflection()->ClearField(&options, &list);
  });
  return file;
}

std::size_t check_limits(const File& file) {
  check_name(file.package());
  check_enums(file.enum_type(), file.package());
  for (const auto& service : file.service()) check_name(file.package() + '.' + service.name());
  return check_messages(file.message_type(), file.package());
}

}  // namespace mini_broker::registry::proto
