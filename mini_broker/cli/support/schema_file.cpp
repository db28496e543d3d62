#include "mini_broker/cli/support/schema_file.hpp"

#include "mini_broker/base/json/source_text.hpp"
#include "mini_broker/registry/formats/parsed_schema.hpp"
#include "mini_broker/registry/framing.hpp"

namespace mini_broker::cli {

SchemaFile::SchemaFile(const std::string& path, SchemaType type)
    : schema_(json::with_file(path, [type](const std::string& text) {
        return std::make_shared<registry::ParsedSchema>(type, text,
                                                        registry::ParsedSchema::References{});
      })) {}

void SchemaFile::decode(Message& record) const {
  if (!record.value) return;
  std::string_view payload = *record.value;
  if (registry::take_frame(payload, record.headers, RecordPart::value).empty())
    throw UsageError("--schema: the value does not begin with a zero byte and a schema's id");
  record.value = json::at_place("the value does not fit --schema", [&] {
    return schema_->to_json(payload, registry::after_frame(record.headers, RecordPart::value));
  });
}

}  // namespace mini_broker::cli
