#include <memory>

#include <google/protobuf/text_format.h>

#include "mini_broker/registry/protobuf/files.hpp"

namespace mini_broker::registry::proto {
namespace {

void spell_value(const pb::Message& options, const pb::FieldDescriptor& field, int index,
                 pb::UninterpretedOption& option) {
  auto& name = *option.add_name();
  name.set_name_part(field.is_extension() ? field.full_name() : field.name());
  name.set_is_extension(field.is_extension());
  pb::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  printer.SetHideUnknownFields(true);
  std::string text;
  printer.PrintFieldValueToString(options, &field, index, &text);
  // An identifier is printed as it stands, so it serves for any literal.
  if (field.message_type() == nullptr) return option.set_identifier_value(text);
  option.set_aggregate_value(text.substr(0, text.find_last_not_of(' ') + 1));
}

}  // namespace

void spell_options(File& file, const Linked& linked) {
  each_options(file, [&](pb::Message& options, const pb::FieldDescriptor& list) {
    // Only the schema's own pool knows its custom options.
    const auto* type = linked.pool.FindMessageTypeByName(options.GetDescriptor()->full_name());
    const bool has_custom =
        type != nullptr && known_file(std::string(type->file()->name())) != nullptr;
    const std::unique_ptr<pb::Message> values(has_custom ? linked.factory.GetPrototype(type)->New()
                                                         : options.New());
    if (!values->ParsePartialFromString(options.SerializePartialAsString())) values->Clear();
    options.Clear();
    std::vector<const pb::FieldDescriptor*> fields;
    values->GetReflection()->ListFields(*values, &fields);
    for (const pb::FieldDescriptor* field : fields) {
      const bool is_list = field->is_repeated();
      const int count = is_list ? values->GetReflection()->FieldSize(*values, field) : 1;
      for (int index = 0; index < count; ++index) {
        pb::Message& added = *options.GetReflection()->AddMessage(&options, &list);
        spell_value(*values, *field, is_list ? index : -1,
                    static_cast<pb::UninterpretedOption&>(added));
      }
    }
  });
}

}  // namespace mini_broker::registry::proto
