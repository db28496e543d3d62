#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mini_broker/registry/state.hpp"

namespace mini_broker::registry {

// What an import asks for. Nothing means the next one.
struct WantedNumbers {
  std::optional<int> id;
  std::optional<int> version;
};

// Decides which changes a registry makes. Refusals throw RegistryError. It is not thread-safe.
class Store {
 public:
  explicit Store(const RegistryOptions& options);

  [[nodiscard]] const State& state() const { return state_; }
  // The subject's own, else the registry's.
  [[nodiscard]] Compatibility level(const std::string& subject) const;
  [[nodiscard]] Mode mode(const std::string& subject) const;

  // These return the version's number.
  int add(const std::string& subject, const Schema& schema, const WantedNumbers& wanted = {});
  [[nodiscard]] int find(const std::string& subject, const Schema& schema, bool deleted) const;
  int delete_version(const std::string& subject, int version, bool permanent);
  std::vector<int> delete_subject(const std::string& subject, bool permanent);
  void set(const Setting<Compatibility>& setting);
  void set(const Setting<Mode>& setting);

  // Against one version, or else against those that the level names.
  [[nodiscard]] std::vector<std::string> incompatibilities(const std::string& subject,
                                                           const Prepared& content,
                                                           std::optional<int> version = {}) const;

 private:
  // Every change passes through here.
  void commit(Change change);
  void require_writable(const std::string& subject) const;
  void remove(DeleteVersions change);
  [[nodiscard]] std::optional<int> version_with(const std::string& subject, const Prepared& content,
                                                bool deleted) const;
  [[nodiscard]] int id_for(const Prepared& content) const;

  State state_;
  Compatibility default_level_;
  std::function<void(const std::string&)> on_change_;
};

}  // namespace mini_broker::registry
