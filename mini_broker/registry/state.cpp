#include "mini_broker/registry/state.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/crypto.hpp"
#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/input.hpp"
#include "mini_broker/registry/errors.hpp"
#include "mini_broker/registry/formats/uuid_text.hpp"
#include "mini_broker/registry/forms.hpp"

namespace mini_broker::registry {
namespace {

void apply_to(State& state, AddVersion change) {
  const auto [stored, is_new] = state.schemas.try_emplace(change.id);
  if (is_new) {
    state.ids_by_guid.emplace(change.content.guid, change.id);
    stored->second.content = std::move(change.content);
  }
  stored->second.uses.emplace(change.subject, change.version);
  state.subjects[change.subject][change.version] = {.id = change.id};
  state.last_id = std::max(state.last_id, change.id);
}

void erase_version(State& state, const SubjectVersion& version) {
  const int id = state.stored(version).id;
  StoredSchema& schema = state.schemas.at(id);
  schema.uses.erase(version);
  if (schema.uses.empty()) {
    auto entry = state.ids_by_guid.lower_bound(schema.content.guid);
    while (entry->second != id) ++entry;
    state.ids_by_guid.erase(entry);
    state.schemas.erase(id);
  }
  Versions& versions = state.subjects.at(version.first);
  versions.erase(version.second);
  if (versions.empty()) state.subjects.erase(version.first);
}

void apply_to(State& state, const DeleteVersions& change) {
  for (const int version : change.versions) {
    const int number = state.version_number(change.subject, version, /*deleted=*/true);
    state.subjects.at(change.subject).at(number).deleted = true;
    if (change.permanent) erase_version(state, {change.subject, number});
  }
  if (state.has_subject(change.subject, /*deleted=*/false)) return;
  state.levels.erase(change.subject);
  state.modes.erase(change.subject);
}

template <class Value>
void store_setting(std::map<std::string, Value>& values, const Setting<Value>& change) {
  values.erase(change.subject);
  if (change.value) values.emplace(change.subject, *change.value);
}

void apply_to(State& state, const Setting<Compatibility>& change) {
  store_setting(state.levels, change);
}

void apply_to(State& state, const Setting<Mode>& change) { store_setting(state.modes, change); }

}  // namespace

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

std::set<int> State::referrers(const SubjectVersion& version) const {
  const auto names_it = [&](const SchemaReference& reference) {
    return reference.subject == version.first && reference.version == version.second;
  };
  const auto is_live = [&](const SubjectVersion& use) { return !stored(use).deleted; };
  std::set<int> ids;
  for (const auto& [id, other] : schemas) {
    if (std::ranges::any_of(other.content.schema.references, names_it) &&
        std::ranges::any_of(other.uses, is_live)) {
      ids.insert(id);
    }
  }
  return ids;
}

void State::require_free(const AddVersion& change) const {
  const auto holder = schemas.find(change.id);
  if (holder != schemas.end() && holder->second.content.guid != change.content.guid) {
    refuse(Code::not_permitted, fmt::format("Another schema has the id {}", change.id));
  }
  const auto versions = subjects.find(change.subject);
  if (versions != subjects.end() && versions->second.contains(change.version)) {
    refuse(Code::not_permitted, fmt::format("Subject {} has a version {} already",
                                            json::quote(change.subject), change.version));
  }
}

Prepared State::prepare(Schema given) const {
  ParsedSchema::References references;
  std::string referred;
  for (SchemaReference& reference : given.references) {
    const std::string lead = fmt::format("Invalid reference {}: ", json::quote(reference.name));
    if (!json::is_utf8(reference.name)) refuse(Code::invalid_schema, lead + "it is not UTF-8");
    try {
      reference.version = version_number(reference.subject, reference.version, /*deleted=*/false);
    } catch (const RegistryError& error) {
      refuse(Code::invalid_schema, lead + error.what());
    }
    const Prepared& target = schema(stored({reference.subject, reference.version}).id).content;
    references.emplace(reference.name, target.parsed);
    referred += target.guid;
  }
  return refusing_as(Code::invalid_schema, "Invalid schema: ", [&] {
    given.text = std::string(without_bom(given.text));
    auto parsed = std::make_shared<const ParsedSchema>(given.type, given.text, references);
    // A comment may hold anything, and the text goes out in JSON.
    if (!json::is_utf8(given.text)) throw UsageError("the text is not UTF-8");
    json::Json identity = write_schema(given);
    identity["schema"] = parsed->canonical();
    const auto guid_now = [&] {
      return uuid_text(crypto::hash("SHA256", referred + json::compact(identity)).substr(0, 16));
    };
    Prepared prepared{std::move(given), std::move(parsed), guid_now()};
    const bool had_extras = identity.erase("metadata") + identity.erase("ruleSet") > 0;
    prepared.text_guid = had_extras ? guid_now() : prepared.guid;
    return prepared;
  });
}

}  // namespace mini_broker::registry
