#include "mini_broker/registry/rest_calls.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/registry/errors.hpp"
#include "mini_broker/registry/forms.hpp"
#include "mini_broker/registry/metadata.hpp"
#include "mini_broker/runtime/http/query.hpp"

namespace mini_broker::registry {
namespace {

using json::Json;

// A parameter may be repeated.
std::vector<std::string> parameters(const RestCall& call, const std::string& name) {
  std::vector<std::string> values;
  for (std::size_t start = 0; start < call.query.size();) {
    const std::size_t end = std::min(call.query.find('&', start), call.query.size());
    const http::Query one(call.query.substr(start, end - start));
    if (one.has(name)) values.push_back(one.text(name));
    start = end + 1;
  }
  return values;
}

std::string parameter(const RestCall& call, const std::string& name) {
  const std::vector<std::string> values = parameters(call, name);
  return values.empty() ? "" : values.front();
}

// Python's client sends "True".
bool asks_for(const RestCall& call, const std::string& name) {
  const std::string value = parameter(call, name);
  return value == "true" || value == "True" || value == "TRUE";
}

bool with_deleted(const RestCall& call) {
  return asks_for(call, "deleted") || asks_for(call, "deletedOnly") ||
         asks_for(call, "deletedAsNegative");
}

Json paged(const RestCall& call, Json list) {
  const auto count = [&](const std::string& name, std::size_t otherwise) {
    const std::string text = parameter(call, name);
    if (text.empty() || text.starts_with('-')) return otherwise;
    return std::min<std::size_t>(http::Query(call.query).small_number(name), list.size());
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
  return refusing_as_invalid_schema([&] { return read_schema(call.body); });
}

Json schema_reply(const RestCall& call, const Prepared& content) {
  Json object = write_schema(content.schema);
  object["schema"] = refusing_as_invalid_schema(
      [&] { return content.parsed->formatted(parameter(call, "format")); });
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

Json get_cluster_id(const RestCall& /*call*/) {
  const Json clusters{{"kafka-cluster", "mini-broker"},
                      {"schema-registry-cluster", "schema-registry"}};
  return {{"scope", {{"path", Json::array()}, {"clusters", clusters}}}, {"id", ""}};
}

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
  for (int& number : numbers) {
    if (asks_for(call, "deletedAsNegative") && state.stored({call.first, number}).deleted)
      number = -number;
  }
  return paged(call, numbers);
}

Json get_version(const RestCall& call) { return version_reply(call, named_version(call)); }

Json get_version_text(const RestCall& call) { return get_version(call).at("schema"); }

Json get_by_metadata(const RestCall& call) {
  const State& state = call.store.state();
  const std::vector<std::string> keys = parameters(call, "key");
  const std::vector<std::string> values = parameters(call, "value");
  if (keys.size() != values.size()) throw UsageError("Each key needs one value");
  std::vector<int> numbers = state.version_numbers(call.first, with_deleted(call));
  std::ranges::reverse(numbers);
  for (const int number : numbers) {
    const Schema& schema = state.content({call.first, number}).schema;
    const auto holds = [&](const std::string& key, const std::string& value) {
      return metadata_property(schema, key) == value;
    };
    if (!schema.metadata.empty() && std::ranges::equal(keys, values, holds))
      return version_reply(call, {call.first, number});
  }
  refuse(Code::no_schema,
         fmt::format("No version of subject {} has that metadata", json::quote(call.first)));
}

Json get_referrers(const RestCall& call) {
  const State& state = call.store.state();
  std::set<int> ids;
  for (const SubjectVersion& other : state.referrers(named_version(call), /*deleted=*/false))
    ids.insert(state.stored(other).id);
  return paged(call, ids);
}

Json post_version(const RestCall& call) {
  const auto number = [&](std::string_view field) {
    const auto given = call.body.find(field);
    return given ? given->small_number(-1) : 0;
  };
  // Clients send 0 for any version, and 0 or -1 for any id.
  AddOptions options{.normalize = asks_for(call, "normalize")};
  if (number("id") > 0) options.id = number("id");
  if (number("version") != 0) options.version = number("version");
  const int version = call.store.add(call.first, schema_in_body(call), options);
  return version_reply(call, {call.first, version});
}

Json post_lookup(const RestCall& call) {
  const int version = call.store.find(call.first, schema_in_body(call), with_deleted(call),
                                      asks_for(call, "normalize"));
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
  std::vector<std::string> reasons;
  try {
    reasons = call.store.incompatibilities(call.first, schema_in_body(call), version,
                                           asks_for(call, "normalize"));
  } catch (const RegistryError& error) {
    if (error.code() != static_cast<int>(Code::invalid_schema) || !asks_for(call, "verbose")) throw;
    reasons = {json::encode_prose(error.what())};
  }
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
  require_own(call, call.store.state().configs, Code::no_subject_level);
  return write_config(call.store.config(call.first), "compatibilityLevel");
}

Json put_config(const RestCall& call) {
  // These would change verdicts, so they are refused. Names that Confluent does not know are
  // ignored.
  for (const char* name : {"alias", "validateFields", "validateNewSchemas", "defaultMetadata",
                           "overrideMetadata", "defaultRuleSet", "overrideRuleSet"}) {
    const auto given = call.body.find(name);
    const bool is_on_by_default = std::string_view(name) == "validateNewSchemas";
    if (!given || given->value().empty() || given->value() == is_on_by_default ||
        (given->value().is_string() && given->text().empty()))
      continue;
    refuse(Code::not_permitted, fmt::format("The setting {} is not supported", json::quote(name)));
  }
  const Config changes =
      refusing_as(Code::invalid_level, "Invalid setting: ", [&] { return read_config(call.body); });
  call.store.configure(call.first, changes);
  return write_config(changes);
}

Json delete_config(const RestCall& call) {
  require_own(call, call.store.state().configs, Code::no_subject);
  Json former = get_config(call);
  call.store.clear_config(call.first);
  return former;
}

Json get_mode(const RestCall& call) {
  require_own(call, call.store.state().modes, Code::no_subject_mode);
  return {{"mode", name_of(call.store.mode(call.first))}};
}

Json put_mode(const RestCall& call) {
  const Mode mode = refusing_as(Code::invalid_mode,
                                "Invalid mode: ", [&] { return read_mode(call.body.at("mode")); });
  call.store.set_mode({call.first, mode}, asks_for(call, "force"));
  return {{"mode", name_of(mode)}};
}

Json delete_mode(const RestCall& call) {
  require_own(call, call.store.state().modes, Code::no_subject);
  Json former = get_mode(call);
  call.store.set_mode({call.first});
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
      {"GET", "/v1/metadata/id", get_cluster_id},
      {"GET", "/subjects/*/metadata", get_by_metadata},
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
