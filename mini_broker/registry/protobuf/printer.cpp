#include <limits>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/registry/protobuf/files.hpp"

// Writes .proto text in the layout of Confluent's canonical form.
namespace mini_broker::registry::proto {
namespace {

using FieldText = pb::FieldDescriptorProto;
using MessageText = pb::DescriptorProto;
// The messages that a field's map or group may be among, by name.
using Siblings = std::map<std::string, const MessageText*>;

std::string literal(const std::string& bytes) {
  const bool is_text = json::is_utf8(bytes);
  std::string text = "\"";
  for (const unsigned char byte : bytes) {
    if (byte == '"' || byte == '\\') text += '\\';
    const bool is_plain = byte >= 0x80 ? is_text : byte >= ' ' && byte != 0x7f;
    text += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
  }
  return text + '"';
}

std::string option_value(const pb::UninterpretedOption& option) {
  if (option.has_identifier_value()) return option.identifier_value();
  if (option.has_positive_int_value()) return std::to_string(option.positive_int_value());
  if (option.has_negative_int_value()) return std::to_string(option.negative_int_value());
  if (option.has_double_value()) return fmt::format("{:#}", option.double_value());
  if (option.has_string_value()) return literal(option.string_value());
  return "{ " + option.aggregate_value() + " }";
}

template <class Part>
std::vector<std::string> option_texts(const Part& part) {
  std::vector<std::string> texts;
  for (const pb::UninterpretedOption& option : part.options().uninterpreted_option()) {
    std::vector<std::string> names;
    for (const auto& name : option.name())
      names.push_back(name.is_extension() ? '(' + name.name_part() + ')' : name.name_part());
    texts.push_back(fmt::format("{} = {}", fmt::join(names, "."), option_value(option)));
  }
  return texts;
}

template <class Part>
std::string option_lines(const Part& part) {
  std::string text;
  for (const std::string& option : option_texts(part)) text += "option " + option + ";\n";
  return text;
}

std::string bracketed(const std::vector<std::string>& options) {
  return options.empty() ? "" : fmt::format(" [{}]", fmt::join(options, ", "));
}

// An empty line parts one kind of content from the next.
std::string section(const std::string& lines) { return lines.empty() ? "" : '\n' + lines; }

std::string block(const std::string& head, const std::string& lines) {
  std::string text = head + " {";
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (index > 0 && lines[index - 1] == '\n' && lines[index] != '\n') text += "  ";
    text += lines[index];
  }
  return text + "}\n";
}

std::string range_text(int first, std::int64_t last, int max) {
  if (first == last) return std::to_string(first);
  return fmt::format("{} to {}", first, last == max ? "max" : std::to_string(last));
}

// A message's ranges end after their last number, and an enum's at it.
template <class Type>
std::string reserved_lines(const Type& type, int past_end, int max) {
  std::string text;
  for (const auto& range : type.reserved_range())
    text +=
        "reserved " + range_text(range.start(), std::int64_t{range.end()} - past_end, max) + ";\n";
  for (const auto& name : type.reserved_name()) text += "reserved " + literal(name) + ";\n";
  return text;
}

std::string type_text(const FieldText& field) {
  if (field.has_type_name()) return field.type_name();
  return std::string(
      pb::FieldDescriptor::TypeName(static_cast<pb::FieldDescriptor::Type>(field.type())));
}

std::string default_text(const FieldText& field) {
  const std::string& value = field.default_value();
  if (field.has_type_name()) return value;
  if (field.type() == FieldText::TYPE_BYTES) return '"' + value + '"';  // It is escaped already.
  return field.type() == FieldText::TYPE_STRING ? literal(value) : value;
}

std::string enum_lines(const pb::EnumDescriptorProto& type) {
  std::string lines = reserved_lines(type, 0, std::numeric_limits<int>::max()) + option_lines(type);
  for (const auto& value : type.value())
    lines +=
        fmt::format("{} = {}{};\n", value.name(), value.number(), bracketed(option_texts(value)));
  return block("enum " + type.name(), section(lines));
}

std::string service_lines(const pb::ServiceDescriptorProto& service) {
  std::string lines;
  for (const auto& call : service.method()) {
    const std::string head = fmt::format(
        "rpc {} ({}{}) returns ({}{})", call.name(), call.client_streaming() ? "stream " : "",
        call.input_type(), call.server_streaming() ? "stream " : "", call.output_type());
    const std::string options = option_lines(call);
    lines += options.empty() ? head + ";\n" : block(head, section(options));
  }
  return block("service " + service.name(), section(option_lines(service)) + section(lines));
}

// Prints the content of a file or of a message.
class ScopePrinter {
 public:
  ScopePrinter(const pb::RepeatedPtrField<MessageText>& messages, bool is_proto3)
      : messages_(&messages), is_proto3_(is_proto3) {
    for (const MessageText& message : messages) siblings_[message.name()] = &message;
  }

  // After all fields, since those print their own maps and groups.
  std::string types(const pb::RepeatedPtrField<pb::EnumDescriptorProto>& enums) {
    std::string lines;
    for (const MessageText& message : *messages_) {
      if (!printed_.contains(&message)) lines += block("message " + message.name(), body(message));
    }
    for (const auto& type : enums) lines += enum_lines(type);
    return section(lines);
  }

  std::string extends(const pb::RepeatedPtrField<FieldText>& fields) {
    std::string text;
    for (auto next = fields.begin(); next != fields.end();) {
      const std::string& target = next->extendee();
      std::string lines;
      for (; next != fields.end() && next->extendee() == target; ++next) lines += field(*next);
      text += block("extend " + target, section(lines));
    }
    return section(text);
  }

 private:
  [[nodiscard]] std::string body(const MessageText& message) const {
    constexpr int max = pb::FieldDescriptor::kMaxNumber;
    ScopePrinter inner(message.nested_type(), is_proto3_);
    std::string text = section(reserved_lines(message, 1, max)) + section(option_lines(message));
    text += inner.fields(message);
    std::string ranges;
    for (const auto& range : message.extension_range()) {
      ranges += fmt::format("extensions {}{};\n",
                            range_text(range.start(), std::int64_t{range.end()} - 1, max),
                            bracketed(option_texts(range)));
    }
    text += section(ranges) + inner.extends(message.extension());
    return text + inner.types(message.enum_type());
  }

  std::string fields(const MessageText& message) {
    std::string plain;
    std::map<int, std::string> choices;
    for (const FieldText& each : message.field()) {
      const bool is_choice = each.has_oneof_index() && !each.proto3_optional();
      (is_choice ? choices[each.oneof_index()] : plain) += field(each);
    }
    std::string oneofs;
    for (const auto& [index, lines] : choices) {
      const auto& oneof = message.oneof_decl(index);
      oneofs += block("oneof " + oneof.name(), section(option_lines(oneof)) + section(lines));
    }
    return section(plain) + section(oneofs);
  }

  [[nodiscard]] std::string_view label(const FieldText& field) const {
    if (field.label() == FieldText::LABEL_REPEATED) return "repeated ";
    if (field.label() == FieldText::LABEL_REQUIRED) return "required ";
    return field.proto3_optional() || !(is_proto3_ || field.has_oneof_index()) ? "optional " : "";
  }

  std::string field(const FieldText& field) {
    std::vector<std::string> options = option_texts(field);
    if (field.has_default_value()) options.push_back("default = " + default_text(field));
    if (field.has_json_name()) options.push_back("json_name = " + literal(field.json_name()));
    const std::string tail = fmt::format(" = {}{}", field.number(), bracketed(options));
    const auto found = siblings_.find(field.type_name().substr(field.type_name().rfind('.') + 1));
    const MessageText* const own = found == siblings_.end() ? nullptr : found->second;
    if (own != nullptr && field.type() == FieldText::TYPE_GROUP && printed_.insert(own).second)
      return block(fmt::format("{}group {}{}", label(field), own->name(), tail), body(*own));
    if (own != nullptr && own->options().map_entry() && own->name() == field.type_name() &&
        printed_.insert(own).second) {
      return fmt::format("map<{}, {}> {}{};\n", type_text(own->field(0)), type_text(own->field(1)),
                         field.name(), tail);
    }
    return fmt::format("{}{} {}{};\n", label(field), type_text(field), field.name(), tail);
  }

  const pb::RepeatedPtrField<MessageText>* messages_;
  bool is_proto3_;
  Siblings siblings_;
  std::set<const MessageText*> printed_;
};

std::string import_lines(const File& file) {
  const std::set<int> shared(file.public_dependency().begin(), file.public_dependency().end());
  std::string plain;
  std::string passed_on;
  for (int index = 0; index < file.dependency_size(); ++index) {
    const std::string name = literal(file.dependency(index));
    if (shared.contains(index)) {
      passed_on += "import public " + name + ";\n";
    } else {
      plain += "import " + name + ";\n";
    }
  }
  return plain + passed_on;
}

}  // namespace

std::string print(const File& file) {
  std::string text;
  if (!file.syntax().empty()) text += "syntax = " + literal(file.syntax()) + ";\n";
  if (!file.package().empty()) text += "package " + file.package() + ";\n";
  text += section(import_lines(file)) + section(option_lines(file));
  ScopePrinter scope(file.message_type(), file.syntax() == "proto3");
  const std::string extends = scope.extends(file.extension());
  text += scope.types(file.enum_type()) + extends;
  std::string services;
  for (const auto& service : file.service()) services += service_lines(service);
  return text + section(services);
}

}  // namespace mini_broker::registry::proto
