#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <mini_broker/registry.hpp>

#include "mini_broker/registry/formats/parsed_schema.hpp"

namespace mini_broker::registry {

// A schema in its canonical form, whose references name their versions by number.
struct Prepared {
  Schema schema;
  std::shared_ptr<const ParsedSchema> parsed;
  // Follows from the content. Schemas that have the same one share an id.
  std::string digest;
  // The digest, except for a schema that was stored with another.
  std::string guid;
};

enum class Mode { read_write, read_only, import, read_only_override };

// The settings of /config. Each may be left to the registry's own, or to its default.
struct Config {
  // Takes the settings that `other` has.
  void update(const Config& other);

  std::optional<Compatibility> level;
  std::optional<bool> normalize;
  std::optional<Policy> policy;
  // A metadata property. Only versions with the same value of it are compared.
  std::optional<std::string> group;
};

// An empty subject stands for the whole registry, and no value takes the setting away.
template <class Value>
struct Setting {
  std::string subject;
  std::optional<Value> value;
};

struct AddVersion {
  std::string subject;
  int version = 0;
  int id = 0;
  Prepared content;
  // Soft-deleted versions with the same id, which go for good.
  std::vector<int> replaces;
};

struct DeleteVersions {
  std::string subject;
  std::vector<int> versions;
  bool permanent = false;
  // The subject loses its config and mode too.
  bool clears_settings = false;
};

using Change = std::variant<AddVersion, DeleteVersions, Setting<Config>, Setting<Mode>>;

struct StoredVersion {
  int id = 0;
  bool deleted = false;
};

using Versions = std::map<int, StoredVersion>;
using SubjectVersion = std::pair<std::string, int>;

struct StoredSchema {
  Prepared content;
  // The versions that use it, soft-deleted ones too. It is removed with the last of them.
  std::set<SubjectVersion> uses;
};

// All that a registry knows.
struct State {
  // Every change of the state goes through this.
  void apply(Change change);

  // These throw RegistryError for what is missing. Version -1 is the latest.
  [[nodiscard]] const StoredSchema& schema(int id) const;
  [[nodiscard]] std::vector<int> version_numbers(const std::string& subject, bool deleted) const;
  [[nodiscard]] int version_number(const std::string& subject, int version, bool deleted) const;
  [[nodiscard]] const StoredVersion& stored(const SubjectVersion& version) const;
  [[nodiscard]] SchemaVersion describe(const SubjectVersion& version) const;
  [[nodiscard]] const Prepared& content(const SubjectVersion& version) const;
  [[nodiscard]] Prepared prepare(Schema given, bool normalize = false) const;
  // For a schema that was accepted once, and must load whatever today's rules say of it. Formats 1
  // and 2 stored no GUID.
  [[nodiscard]] Prepared restore(Schema given, const std::optional<std::string>& guid) const;
  // Throws RegistryError if the version is taken, or the id is another schema's.
  void require_free(const AddVersion& change) const;

  // With `deleted`, soft-deleted versions count.
  [[nodiscard]] bool has_subject(const std::string& subject, bool deleted) const;
  // The versions whose schemas refer to this one.
  [[nodiscard]] std::vector<SubjectVersion> referrers(const SubjectVersion& version,
                                                      bool deleted) const;

  std::map<std::string, Versions> subjects;
  std::map<int, StoredSchema> schemas;
  std::multimap<std::string, int> ids_by_guid;
  std::multimap<std::string, int> ids_by_digest;
  std::map<std::string, Config> configs;
  std::map<std::string, Mode> modes;
  int last_id = 0;
};

}  // namespace mini_broker::registry
