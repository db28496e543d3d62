#include "mini_broker/registry/rest_calls.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/registry/errors.hpp"
#include "mini_broker/registry/forms.hpp"

namespace mini_broker::registry {
namespace {

using json::Json;

std::string parameter(const RestCall& call, const std::string& name) {
  return call.query.has(name) ? call.query.text(name) : "";
}

// Python's client sends "True".
bool asks_for(const RestCall& call, const std::string& name) {
  const std::string value = parameter(call, name);
  return value == "true" || value == "True" || value == "TRUE";
}

bool with_deleted(const RestCall& call) {
  return asks_for(call, "deleted") || asks_for(call, "deletedOnly");
}

Json paged(const RestCall& call, Json list) {
  const auto count = [&](const std::string& name, std::size_t otherwise) {
    const bool given = call.query.has(name) && !call.query.text(name).starts_with('-');
    return std::min(given ? call.query.small_number(name) : otherwise, list.size());
  };
  list.erase(list.begin(), list.begin() + count("offset", 0));
  list.erase(list.begin() + count("limit", list.size()), list.end());
  return list;
}

// 0 unless the text is a positive number.
int positive_number(const std::string& text) {
  int number = 0;
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data(), end, number).ptr == end ? std::max(number, 0) : 0;
}

int version_in_path(const RestCall& call) {
  if (call.second == "latest" || call.second == "-1") return -1;
  if (const int version = positive_number(call.second)) return version;
  refuse(Code::invalid_version,
         fmt::format("Invalid version {}: use a number from 1, or \"latest\"",
                     json::quote(call.second)));
}

SubjectVersion named_version(const RestCall& call) {
  const int version = version_in_path(call);
  // The latest version is a live one, as long as there is any.
  const State& state = call.store.state();
  const bool deleted =
      with_deleted(call) && (version != -1 || !state.has_subject(call.first, false));
  return {call.first, state.version_number(call.first, version, deleted)};
}

const StoredSchema& named_schema(const RestCall& call) {
  if (const int id = positive_number(call.first)) return call.store.state().schema(id);
  refuse(Code::no_schema, fmt::format("Schema {} not found", json::quote(call.first)));
}

Schema schema_in_body(const RestCall& call) {
  return refusing_as(Code::invalid_schema,
                     "Invalid schema: ", [&] { return read_schema(call.body); });
}

Json schema_reply(const RestCall& call, const Prepared& content) {
  const Schema& schema = content.schema;
  if (schema.type == SchemaType::protobuf && parameter(call, "format") == "serialized" &&
      !json::from_base64(schema.text)) {
    refuse(Code::not_permitted,
           "This Protobuf schema was added as text, and cannot be compiled for format=serialized; "
           "add it as a FileDescriptorProto in base64");
  }
  Json object = write_schema(schema);
  object["guid"] = content.guid;
  return object;
}

Json version_reply(const RestCall& call, const SubjectVersion& version) {
  const State& state = call.store.state();
  const StoredVersion& stored = state.stored(version);
  Json object = schema_reply(call, state.schema(stored.id).content);
  object["subject"] = version.first;
  object["version"] = version.second;
  object["id"] = stored.id;
  object["deleted"] = stored.deleted;
  return object;
}

Json empty_object(const RestCall& /*call*/) { return Json::object(); }

Json empty_list(const RestCall& /*call*/) { return Json::array(); }

Json get_contexts(const RestCall& /*call*/) { return Json::array({"."}); }

Json get_types(const RestCall& /*call*/) { return Json::array({"JSON", "PROTOBUF", "AVRO"}); }

Json get_schema(const RestCall& call) {
  Json object = schema_reply(call, named_schema(call).content);
  if (asks_for(call, "fetchMaxId")) object["maxId"] = call.store.state().last_id;
  return object;
}

Json get_schema_text(const RestCall& call) { return get_schema(call).at("schema"); }

Json get_schema_by_guid(const RestCall& call) {
  const State& state = call.store.state();
  const auto found = state.ids_by_guid.find(call.first);
  if (found != state.ids_by_guid.end())
    return schema_reply(call, state.schema(found->second).content);
  refuse(Code::no_schema, fmt::format("Schema {} not found", json::quote(call.first)));
}

std::vector<SubjectVersion> uses_of_schema(const RestCall& call) {
  std::vector<SubjectVersion> uses;
  for (const SubjectVersion& use : named_schema(call).uses) {
    if (with_deleted(call) || !call.store.state().stored(use).deleted) uses.push_back(use);
  }
  return uses;
}

Json get_schema_subjects(const RestCall& call) {
  std::set<std::string> subjects;
  for (const SubjectVersion& use : uses_of_schema(call)) subjects.insert(use.first);
  return paged(call, subjects);
}

Json get_schema_versions(const RestCall& call) {
  Json list = Json::array();
  for (const auto& [subject, version] : uses_of_schema(call)) {
    list.push_back({{"subject", subject}, {"version", version}});
  }
  return paged(call, list);
}

std::vector<std::string> listed_subjects(const RestCall& call) {
  const State& state = call.store.state();
  std::string prefix = parameter(call, "subjectPrefix");
  if (prefix.starts_with(":*:")) prefix.erase(0, 3);  // In any context.
  std::vector<std::string> names;
  for (const auto& [name, versions] : state.subjects) {
    if (!name.starts_with(prefix) || !state.has_subject(name, with_deleted(call))) continue;
    if (!asks_for(call, "deletedOnly") || !state.has_subject(name, false)) names.push_back(name);
  }
  return names;
}

Json get_subjects(const RestCall& call) { return paged(call, listed_subjects(call)); }

Json get_schemas(const RestCall& call) {
  Json list = Json::array();
  for (const std::string& subject : listed_subjects(call)) {
    std::vector<int> numbers = call.store.state().version_numbers(subject, with_deleted(call));
    if (asks_for(call, "latestOnly")) numbers = {numbers.back()};
    for (const int number : numbers) list.push_back(version_reply(call, {subject, number}));
  }
  return paged(call, std::move(list));
}

Json get_versions(const RestCall& call) {
  const State& state = call.store.state();
  std::vector<int> numbers = state.version_numbers(call.first, with_deleted(call));
  if (asks_for(call, "deletedOnly")) {
    std::erase_if(numbers, [&](int number) { return !state.stored({call.first, number}).deleted; });
  }
  return paged(call, numbers);
}

Json get_version(const RestCall& call) { return version_reply(call, named_version(call)); }

Json get_version_text(const RestCall& call) { return get_version(call).at("schema"); }

Json get_referrers(const RestCall& call) {
  return paged(call, call.store.state().referrers(named_version(call)));
}

Json post_version(const RestCall& call) {
  // Clients send 0 or -1 for "any".
  const auto wanted = [&](std::string_view field) {
    const auto given = call.body.find(field);
    const int number = given ? given->small_number(-1) : 0;
    return number > 0 ? std::optional(number) : std::nullopt;
  };
  const Schema schema = schema_in_body(call);
  const int version = call.store.add(call.first, schema, {wanted("id"), wanted("version")});
  return version_reply(call, {call.first, version});
}

Json post_lookup(const RestCall& call) {
  const int version = call.store.find(call.first, schema_in_body(call), with_deleted(call));
  return version_reply(call, {call.first, version});
}

Json delete_subject(const RestCall& call) {
  return call.store.delete_subject(call.first, asks_for(call, "permanent"));
}

Json delete_version(const RestCall& call) {
  return call.store.delete_version(call.first, version_in_path(call), asks_for(call, "permanent"));
}

Json post_compatibility(const RestCall& call) {
  const State& state = call.store.state();
  std::optional<int> version;
  if (!call.second.empty()) version = version_in_path(call);
  // A subject with no version accepts any schema, so a build can ask before it registers one.
  if (version == -1 && !state.has_subject(call.first, /*deleted=*/false)) version.reset();
  const auto reasons =
      call.store.incompatibilities(call.first, state.prepare(schema_in_body(call)), version);
  Json object{{"is_compatible", reasons.empty()}};
  if (asks_for(call, "verbose")) object["messages"] = reasons;
  return object;
}

template <class Value>
void require_own(const RestCall& call, const std::map<std::string, Value>& values, Code code) {
  if (call.first.empty() || values.contains(call.first) || asks_for(call, "defaultToGlobal"))
    return;
  refuse(code, fmt::format("Subject {} has no setting of its own", json::quote(call.first)));
}

Json get_config(const RestCall& call) {
  require_own(call, call.store.state().levels, Code::no_subject_level);
  return {{"compatibilityLevel", name_of(call.store.level(call.first))}};
}

Json put_config(const RestCall& call) {
  // An unsupported setting is refused, not ignored. "normalize" is accepted, as it is always on.
  for (const auto& [name, value] : call.body.entries()) {
    if (name == "compatibility" || name == "normalize" || value.value().is_null()) continue;
    refuse(Code::not_permitted, fmt::format("The setting {} is not supported", json::quote(name)));
  }
  if (!call.body.find("compatibility") && call.body.find("normalize")) return call.body.value();
  const Compatibility level = refusing_as(
      Code::invalid_level,
      "Invalid compatibility level: ", [&] { return read_level(call.body.at("compatibility")); });
  call.store.set(Setting<Compatibility>{call.first, level});
  return {{"compatibility", name_of(level)}};
}

Json delete_config(const RestCall& call) {
  require_own(call, call.store.state().levels, Code::no_subject);
  Json former = get_config(call);
  call.store.set(Setting<Compatibility>{call.first});
  return former;
}

Json get_mode(const RestCall& call) {
  require_own(call, call.store.state().modes, Code::no_subject_mode);
  return {{"mode", name_of(call.store.mode(call.first))}};
}

Json put_mode(const RestCall& call) {
  const Mode mode = refusing_as(Code::invalid_mode,
                                "Invalid mode: ", [&] { return read_mode(call.body.at("mode")); });
  call.store.set(Setting<Mode>{call.first, mode});
  return {{"mode", name_of(mode)}};
}

Json delete_mode(const RestCall& call) {
  require_own(call, call.store.state().modes, Code::no_subject);
  Json former = get_mode(call);
  call.store.set(Setting<Mode>{call.first});
  return former;
}

}  // namespace

const std::vector<RestRoute>& rest_routes() {
  static const std::vector<RestRoute> routes{
      {"GET", "/schemas/ids/*", get_schema},
      {"POST", "/subjects/*/versions", post_version},
      {"POST", "/subjects/*", post_lookup},
      {"GET", "/subjects/*/versions/*", get_version},
      {"GET", "/associations/resources/*/*", empty_list},
      {"GET", "/", empty_object},
      {"GET", "/contexts", get_contexts},
      {"GET", "/schemas", get_schemas},
      {"GET", "/schemas/types", get_types},
      {"GET", "/schemas/guids/*", get_schema_by_guid},
      {"GET", "/schemas/ids/*/schema", get_schema_text, true},
      {"GET", "/schemas/ids/*/subjects", get_schema_subjects},
      {"GET", "/schemas/ids/*/versions", get_schema_versions},
      {"GET", "/subjects", get_subjects},
      {"DELETE", "/subjects/*", delete_subject},
      {"GET", "/subjects/*/versions", get_versions},
      {"DELETE", "/subjects/*/versions/*", delete_version},
      {"GET", "/subjects/*/versions/*/schema", get_version_text, true},
      {"GET", "/subjects/*/versions/*/referencedby", get_referrers},
      {"POST", "/compatibility/subjects/*/versions", post_compatibility},
      {"POST", "/compatibility/subjects/*/versions/*", post_compatibility},
      {"GET", "/config", get_config},
      {"PUT", "/config", put_config},
      {"DELETE", "/config", delete_config},
      {"GET", "/config/*", get_config},
      {"PUT", "/config/*", put_config},
      {"DELETE", "/config/*", delete_config},
      {"GET", "/mode", get_mode},
      {"PUT", "/mode", put_mode},
      {"GET", "/mode/*", get_mode},
      {"PUT", "/mode/*", put_mode},
      {"DELETE", "/mode/*", delete_mode},
  };
  return routes;
}

}  // namespace mini_broker::registry
