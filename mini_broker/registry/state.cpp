#include "mini_broker/registry/state.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/crypto.hpp"
#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/path.hpp"
#include "mini_broker/registry/errors.hpp"
#include "mini_broker/registry/formats/uuid_text.hpp"
#include "mini_broker/registry/forms.hpp"

namespace mini_broker::registry {
namespace {

void erase_id(std::multimap<std::string, int>& ids, const std::string& key, int id) {
  auto entry = ids.lower_bound(key);
  while (entry->second != id) ++entry;
  ids.erase(entry);
}

void erase_version(State& state, const SubjectVersion& version) {
  const int id = state.stored(version).id;
  StoredSchema& schema = state.schemas.at(id);
  schema.uses.erase(version);
  if (schema.uses.empty()) {
    erase_id(state.ids_by_guid, schema.content.guid, id);
    erase_id(state.ids_by_digest, schema.content.digest, id);
    state.schemas.erase(id);
  }
  Versions& versions = state.subjects.at(version.first);
  versions.erase(version.second);
  if (versions.empty()) state.subjects.erase(version.first);
}

void apply_to(State& state, AddVersion change) {
  const auto [stored, is_new] = state.schemas.try_emplace(change.id);
  if (is_new) {
    state.ids_by_guid.emplace(change.content.guid, change.id);
    state.ids_by_digest.emplace(change.content.digest, change.id);
    stored->second.content = std::move(change.content);
  }
  stored->second.uses.emplace(change.subject, change.version);
  state.subjects[change.subject][change.version] = {.id = change.id};
  state.last_id = std::max(state.last_id, change.id);
  for (const int version : change.replaces)
    erase_version(
        state, {change.subject, state.version_number(change.subject, version, /*deleted=*/true)});
}

void apply_to(State& state, const DeleteVersions& change) {
  for (const int version : change.versions) {
    const int number = state.version_number(change.subject, version, /*deleted=*/true);
    state.subjects.at(change.subject).at(number).deleted = true;
    if (change.permanent) erase_version(state, {change.subject, number});
  }
  if (!change.clears_settings) return;
  state.configs.erase(change.subject);
  state.modes.erase(change.subject);
}

template <class Value>
void store_setting(std::map<std::string, Value>& values, const Setting<Value>& change) {
  values.erase(change.subject);
  if (change.value) values.emplace(change.subject, *change.value);
}

void apply_to(State& state, const Setting<Config>& change) { store_setting(state.configs, change); }

void apply_to(State& state, const Setting<Mode>& change) { store_setting(state.modes, change); }

struct Targets {
  ParsedSchema::References schemas;
  std::string digests;
  std::string guids;
};

// Also gives each reference to the latest version its number.
Targets follow_references(const State& state, std::vector<SchemaReference>& references) {
  Targets targets;
  for (SchemaReference& reference : references) {
    const std::string lead = fmt::format("Invalid reference {}: ", json::quote(reference.name));
    if (!json::is_utf8(reference.name)) refuse(Code::invalid_schema, lead + "it is not UTF-8");
    try {
      reference.version =
          state.version_number(reference.subject, reference.version, /*deleted=*/false);
    } catch (const RegistryError& error) {
      refuse(Code::invalid_schema, lead + error.what());
    }
    const Prepared& target = state.content({reference.subject, reference.version});
    targets.schemas.emplace(reference.name, target.parsed);
    targets.digests += target.digest;
    targets.guids += target.guid;
  }
  return targets;
}

std::string digest_of(const std::string& lead, const Schema& schema) {
  return uuid_text(
      crypto::hash("SHA256", lead + json::compact(write_schema(schema))).substr(0, 16));
}

Prepared prepared_from(Schema schema, std::shared_ptr<const ParsedSchema> parsed,
                       const Targets& targets) {
  schema.text = parsed->canonical();
  // The word keeps these apart from the GUIDs of formats 1 and 2.
  const std::string digest = digest_of("canonical" + targets.digests, schema);
  return {std::move(schema), std::move(parsed), digest, digest};
}

void put_in_order(std::vector<SchemaReference>& references) {
  const auto key = [](const SchemaReference& each) {
    return std::tie(each.subject, each.version, each.name);
  };
  std::ranges::sort(references, {}, key);
  references.erase(std::ranges::unique(references, {}, key).begin(), references.end());
}

}  // namespace

void Config::update(const Config& other) {
  if (other.level) level = other.level;
  if (other.normalize) normalize = other.normalize;
  if (other.policy) policy = other.policy;
  if (other.group) group = other.group;
}

void State::apply(Change change) {
  std::visit([this](auto& kind) { apply_to(*this, std::move(kind)); }, change);
}

const StoredSchema& State::schema(int id) const {
  const auto found = schemas.find(id);
  if (found == schemas.end()) refuse(Code::no_schema, fmt::format("Schema {} not found", id));
  return found->second;
}

bool State::has_subject(const std::string& subject, bool deleted) const {
  const auto found = subjects.find(subject);
  return found != subjects.end() && std::ranges::any_of(found->second, [&](const auto& version) {
           return deleted || !version.second.deleted;
         });
}

std::vector<int> State::version_numbers(const std::string& subject, bool deleted) const {
  if (!has_subject(subject, deleted)) {
    refuse(Code::no_subject, fmt::format("Subject {} not found", json::quote(subject)));
  }
  std::vector<int> numbers;
  for (const auto& [number, version] : subjects.at(subject)) {
    if (deleted || !version.deleted) numbers.push_back(number);
  }
  return numbers;
}

int State::version_number(const std::string& subject, int version, bool deleted) const {
  const std::vector<int> numbers = version_numbers(subject, deleted);
  if (version == -1) return numbers.back();
  if (std::ranges::binary_search(numbers, version)) return version;
  refuse(Code::no_version,
         fmt::format("Version {} of subject {} not found", version, json::quote(subject)));
}

const StoredVersion& State::stored(const SubjectVersion& version) const {
  return subjects.at(version.first).at(version.second);
}

SchemaVersion State::describe(const SubjectVersion& version) const {
  const int id = stored(version).id;
  return {version.first, version.second, id, schema(id).content.schema};
}

const Prepared& State::content(const SubjectVersion& version) const {
  return schema(stored(version).id).content;
}

std::vector<SubjectVersion> State::referrers(const SubjectVersion& version, bool deleted) const {
  const auto names_it = [&](const SchemaReference& reference) {
    return reference.subject == version.first && reference.version == version.second;
  };
  std::vector<SubjectVersion> found;
  for (const auto& [id, other] : schemas) {
    if (std::ranges::none_of(other.content.schema.references, names_it)) continue;
    for (const SubjectVersion& use : other.uses) {
      if (deleted || !stored(use).deleted) found.push_back(use);
    }
  }
  return found;
}

void State::require_free(const AddVersion& change) const {
  const auto holder = schemas.find(change.id);
  if (holder != schemas.end() && holder->second.content.guid != change.content.guid &&
      holder->second.content.digest != change.content.digest) {
    refuse(Code::not_permitted, fmt::format("Another schema has the id {}", change.id));
  }
  const auto versions = subjects.find(change.subject);
  if (versions != subjects.end() && versions->second.contains(change.version)) {
    refuse(Code::not_permitted, fmt::format("Subject {} has a version {} already",
                                            json::quote(change.subject), change.version));
  }
}

Prepared State::prepare(Schema given, bool normalize) const {
  if (normalize) put_in_order(given.references);
  const Targets targets = follow_references(*this, given.references);
  return refusing_as_invalid_schema([&] {
    auto parsed = std::make_shared<const ParsedSchema>(given.type, given.text, targets.schemas);
    if (normalize)
      parsed =
          std::make_shared<const ParsedSchema>(given.type, parsed->normalized(), targets.schemas);
    return prepared_from(std::move(given), std::move(parsed), targets);
  });
}

Prepared State::restore(Schema given, const std::optional<std::string>& guid) const {
  const Targets targets = follow_references(*this, given.references);
  std::shared_ptr<const ParsedSchema> parsed;
  try {
    parsed = std::make_shared<const ParsedSchema>(given.type, given.text, targets.schemas);
  } catch (const UsageError& error) {
    parsed = std::make_shared<const ParsedSchema>(
        given.type, ParsedSchema::Unreadable{given.text, error.what()});
  }
  Prepared prepared = prepared_from(given, parsed, targets);
  if (!guid) given.text = parsed->former_identity(given.text);
  prepared.guid = guid ? *guid : digest_of(targets.guids, given);
  return prepared;
}

}  // namespace mini_broker::registry
