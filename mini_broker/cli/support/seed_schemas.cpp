#include "mini_broker/cli/support/seed_schemas.hpp"

#include <algorithm>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/input.hpp"
#include "mini_broker/base/json/source_text.hpp"
#include "mini_broker/registry/protobuf/schema.hpp"

namespace mini_broker::cli {
namespace {

SchemaType type_of_schema_file(const std::string& path) {
  if (path.ends_with(".avsc")) return SchemaType::avro;
  if (path.ends_with(".proto")) return SchemaType::protobuf;
  if (path.ends_with(".json")) return SchemaType::json;
  refuse("--schema: the name {} must end in .avsc, .proto or, for JSON Schema, .json",
         json::quote(path));
}

// As for Confluent's serializers, an imported file's subject is the name that it is imported by.
std::vector<SchemaReference> references_of(std::string_view proto,
                                           const std::vector<std::string>& subjects) {
  std::vector<SchemaReference> references;
  for (const std::string& name : registry::ProtobufSchema::imported_by(proto)) {
    if (std::ranges::count(subjects, name) != 0) references.push_back({name, name});
  }
  return references;
}

}  // namespace

void SeedSchemas::read(const std::vector<std::string>& arguments) {
  if (arguments.empty()) return;
  // So that a bad one is refused before any cluster starts, and with the name of its file.
  SchemaRegistry trial;
  for (const std::string& argument : arguments) {
    const std::size_t mark = argument.find('=');
    if (mark == std::string::npos)
      refuse("--schema: expected SUBJECT=FILE, found {}", json::quote(argument));
    const std::string subject = argument.substr(0, mark);
    const std::string path = argument.substr(mark + 1);
    json::with_file(path, [&, type = type_of_schema_file(path)](const std::string& text) {
      Schema schema{text, type};
      if (type == SchemaType::protobuf) schema.references = references_of(text, trial.subjects());
      trial.add(subject, schema);
      schemas_.emplace_back(subject, std::move(schema));
    });
  }
}

void SeedSchemas::apply(SchemaRegistry& registry) const {
  for (const auto& [subject, schema] : schemas_) registry.add(subject, schema);
}

}  // namespace mini_broker::cli
