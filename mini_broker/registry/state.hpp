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

// A valid schema, whose references name their versions by number.
struct Prepared {
  Schema schema;
  std::shared_ptr<const ParsedSchema> parsed;
  // Follows from the content, so it also tells whether two schemas are the same.
  std::string guid;
  // The GUID that the schema would have without its metadata and rules.
  std::string text_guid;
};

enum class Mode { read_write, read_only, import };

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
};

struct DeleteVersions {
  std::string subject;
  std::vector<int> versions;
  bool permanent = false;
};

using Change = std::variant<AddVersion, DeleteVersions, Setting<Compatibility>, Setting<Mode>>;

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
  [[nodiscard]] Prepared prepare(Schema given) const;
  // Throws RegistryError if the version is taken, or the id is another schema's.
  void require_free(const AddVersion& change) const;

  // With `deleted`, soft-deleted versions count.
  [[nodiscard]] bool has_subject(const std::string& subject, bool deleted) const;
  // The ids of the schemas in live versions that refer to this one.
  [[nodiscard]] std::set<int> referrers(const SubjectVersion& version) const;

  std::map<std::string, Versions> subjects;
  std::map<int, StoredSchema> schemas;
  std::multimap<std::string, int> ids_by_guid;
  std::map<std::string, Compatibility> levels;
  std::map<std::string, Mode> modes;
  int last_id = 0;
};

}  // namespace mini_broker::registry
