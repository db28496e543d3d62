#include "mini_broker/registry/forms.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <nlohmann/json.hpp>

#include "mini_broker/base/json/syntax.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::registry {
namespace {

using json::Input;
using json::Json;

// Each in the order of its enum.
constexpr std::array<std::string_view, 3> type_names{"AVRO", "JSON", "PROTOBUF"};
constexpr std::array<std::string_view, 4> mode_names{"READWRITE", "READONLY", "IMPORT",
                                                     "READONLY_OVERRIDE"};
constexpr std::array<std::string_view, 2> policy_names{"STRICT", "LENIENT"};
constexpr std::array<std::string_view, 7> level_names{
    "NONE", "BACKWARD",       "BACKWARD_TRANSITIVE", "FORWARD", "FORWARD_TRANSITIVE",
    "FULL", "FULL_TRANSITIVE"};

template <class Enum, std::size_t Count>
Enum read_enum(const Input& input, const std::array<std::string_view, Count>& names) {
  std::string upper = input.text();
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  const Json value = upper;
  const std::string name = Input(value, input.path()).choice({names.begin(), names.end()});
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

std::string read_object_text(const Input& schema, std::string_view field) {
  const auto found = schema.find(field);
  if (found && !found->value().is_object()) found->refuse_all_but("an object");
  return found ? json::compact(found->value()) : "";
}

SchemaReference read_reference(const Input& input) {
  return {input.at("name").text(), input.at("subject").text(),
          input.at("version").small_number(-1)};
}

Json change_fields(const AddVersion& change) {
  Json object = write_schema(change.content.schema);
  object["change"] = "add";
  object["version"] = change.version;
  object["id"] = change.id;
  object["guid"] = change.content.guid;
  if (!change.replaces.empty()) object["replaces"] = change.replaces;
  return object;
}

Json change_fields(const DeleteVersions& change) {
  return {{"change", "delete"},
          {"versions", change.versions},
          {"permanent", change.permanent},
          {"clears_settings", change.clears_settings}};
}

Json change_fields(const Setting<Mode>& change) {
  return {{"change", "mode"}, {"value", change.value ? Json(name_of(*change.value)) : Json()}};
}

Json change_fields(const Setting<Config>& change) {
  return {{"change", "config"}, {"value", change.value ? write_config(*change.value) : Json()}};
}

Config read_level_alone(const Input& input) {
  return {.level = read_enum<Compatibility>(input, level_names)};
}

DeleteVersions read_deletion(const Input& input, const State& state) {
  DeleteVersions change{input.at("subject").text(), json::read_numbers(input.at("versions")),
                        input.at("permanent").flag()};
  if (const auto clears = input.find("clears_settings")) {
    change.clears_settings = clears->flag();
    return change;
  }
  // In formats 1 and 2, the settings went with the last live version.
  const std::set<int> going(change.versions.begin(), change.versions.end());
  change.clears_settings =
      std::ranges::all_of(state.version_numbers(change.subject, /*deleted=*/true), [&](int number) {
        return going.contains(number) || state.stored({change.subject, number}).deleted;
      });
  return change;
}

template <class Value>
Setting<Value> read_setting(const Input& input, Value (*read)(const Input&)) {
  const auto value = input.find("value");
  return {input.at("subject").text(), value ? std::optional(read(*value)) : std::nullopt};
}

}  // namespace

std::string_view name_of(Compatibility level) {
  return level_names.at(static_cast<std::size_t>(level));
}

std::string_view name_of(Mode mode) { return mode_names.at(static_cast<std::size_t>(mode)); }

Json write_config(const Config& config, const char* level_field) {
  Json object = Json::object();
  if (config.level) object[level_field] = name_of(*config.level);
  if (config.normalize) object["normalize"] = *config.normalize;
  if (config.policy)
    object["compatibilityPolicy"] = policy_names.at(static_cast<std::size_t>(*config.policy));
  if (config.group) object["compatibilityGroup"] = *config.group;
  return object;
}

Config read_config(const Input& input) {
  Config config;
  if (const auto level = input.find("compatibility")) config = read_level_alone(*level);
  if (const auto flag = input.find("normalize")) config.normalize = flag->flag();
  if (const auto policy = input.find("compatibilityPolicy"))
    config.policy = read_enum<Policy>(*policy, policy_names);
  if (const auto group = input.find("compatibilityGroup")) config.group = group->text();
  return config;
}

Mode read_mode(const Input& input) { return read_enum<Mode>(input, mode_names); }

Json write_schema(const Schema& schema) {
  Json object;
  object["schema"] = schema.text;
  object["schemaType"] = type_names.at(static_cast<std::size_t>(schema.type));
  for (const auto& [name, subject, version] : schema.references) {
    object["references"].push_back({{"name", name}, {"subject", subject}, {"version", version}});
  }
  // The metadata and rules are nested in this object, so they may be one level less deep.
  const json::Syntax inner{.max_depth = json::max_document_depth - 1};
  if (!schema.metadata.empty()) object["metadata"] = json::parse(schema.metadata, inner);
  if (!schema.rule_set.empty()) object["ruleSet"] = json::parse(schema.rule_set, inner);
  for (const char* field : {"metadata", "ruleSet"}) read_object_text(Input(object), field);
  return object;
}

Schema read_schema(const Input& input) {
  const auto text = input.find("schema");
  Schema schema{.text = text ? text->text() : "",
                .metadata = read_object_text(input, "metadata"),
                .rule_set = read_object_text(input, "ruleSet")};
  if (const auto type = input.find("schemaType"); type && !type->text().empty()) {
    schema.type = read_enum<SchemaType>(*type, type_names);
  }
  if (const auto list = input.find("references")) schema.references = list->list(read_reference);
  return schema;
}

std::string write_change(const Change& change) {
  const auto write = [](const auto& kind) {
    Json object = change_fields(kind);
    object["subject"] = kind.subject;
    return json::compact(object);
  };
  return std::visit(write, change);
}

Change read_change(std::string_view text, const State& state) {
  const Json document = json::parse(text);
  const Input input(document);
  const std::string kind =
      input.at("change").choice({"add", "delete", "config", "compatibility", "mode"});
  if (kind == "mode") return read_setting(input, read_mode);
  if (kind == "config") return read_setting(input, read_config);
  if (kind == "compatibility") return read_setting(input, read_level_alone);
  if (kind == "delete") return read_deletion(input, state);
  const auto guid = input.find("guid");
  AddVersion change{
      input.at("subject").text(), input.at("version").small_number(1),
      input.at("id").small_number(1),
      state.restore(read_schema(input), guid ? std::optional(guid->text()) : std::nullopt)};
  if (const auto replaces = input.find("replaces")) change.replaces = json::read_numbers(*replaces);
  state.require_free(change);
  return change;
}

}  // namespace mini_broker::registry
