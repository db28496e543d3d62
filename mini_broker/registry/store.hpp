#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mini_broker/registry/state.hpp"

namespace mini_broker::registry {

// What a call to add a schema may ask for.
struct AddOptions {
  // Only for an import.
  std::optional<int> id;
  // -1 asks that the schema be the latest version, even if an earlier one has it.
  std::optional<int> version;
  bool normalize = false;
};

// Decides which changes a registry makes. Refusals throw RegistryError. It is not thread-safe.
class Store {
 public:
  explicit Store(const RegistryOptions& options);

  [[nodiscard]] const State& state() const { return state_; }
  // The subject's own, else the registry's. The registry's READONLY_OVERRIDE wins over any mode.
  [[nodiscard]] Config config(const std::string& subject) const;
  [[nodiscard]] Mode mode(const std::string& subject) const;

  // These return the version's number.
  int add(const std::string& subject, Schema schema, const AddOptions& options = {});
  [[nodiscard]] int find(const std::string& subject, const Schema& schema, bool deleted,
                         bool normalize) const;
  int delete_version(const std::string& subject, int version, bool permanent);
  std::vector<int> delete_subject(const std::string& subject, bool permanent);

  // Changes the settings that `changes` has, and leaves the others.
  void configure(const std::string& subject, const Config& changes);
  void clear_config(const std::string& subject);
  // Without `force`, IMPORT is only for what has no versions.
  void set_mode(const Setting<Mode>& setting, bool force = false);

  // Whether `add` would find the schema there already.
  [[nodiscard]] bool holds(const std::string& subject, const Schema& schema) const;
  // Against one version, or else against those that the level names.
  [[nodiscard]] std::vector<std::string> incompatibilities(const std::string& subject,
                                                           const Schema& schema,
                                                           std::optional<int> version = {},
                                                           bool normalize = false) const;

 private:
  // Every change passes through here.
  void commit(Change change);
  void require_writable(const std::string& subject) const;
  void require_unreferenced(const DeleteVersions& change, bool whole_subject) const;
  void clear_for_import(const std::string& subject);
  [[nodiscard]] Prepared prepare(const std::string& subject, const Schema& schema,
                                 bool normalize) const;
  [[nodiscard]] const Schema* latest(const std::string& subject) const;
  void complete(const std::string& subject, Schema& schema, int version, bool is_asked_for) const;
  [[nodiscard]] std::optional<int> version_with(const std::string& subject, const Prepared& content,
                                                bool deleted) const;
  [[nodiscard]] std::optional<int> present(const std::string& subject, const Prepared& content,
                                           const AddOptions& options) const;
  [[nodiscard]] std::vector<int> versions_to_compare(const std::string& subject,
                                                     const Schema& schema,
                                                     std::optional<int> version) const;
  [[nodiscard]] std::vector<std::string> compare(const std::string& subject,
                                                 const Prepared& content,
                                                 std::optional<int> version) const;
  [[nodiscard]] int id_for(const Prepared& content) const;

  State state_;
  Compatibility default_level_;
  std::function<void(const std::string&)> on_change_;
};

}  // namespace mini_broker::registry
