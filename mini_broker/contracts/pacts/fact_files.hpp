#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include <mini_broker/pact/folder.hpp>

#include "mini_broker/base/json/input.hpp"

namespace mini_broker::pact {

// Where a pact folder keeps each fact. No file holds a time or a list, so two branches conflict
// only where they disagree.
class FactFiles {
 public:
  using Path = std::filesystem::path;

  explicit FactFiles(Path root) : root_(std::move(root)) {}

  [[nodiscard]] const Path& root() const { return root_; }
  [[nodiscard]] Path version(const Version& version) const;
  [[nodiscard]] Path retirement(const Version& version) const;
  [[nodiscard]] Path pacts(const Version& consumer) const;
  [[nodiscard]] Path pact(const Version& consumer, const std::string& provider) const;
  [[nodiscard]] Path verification(const Pact& pact, const Version& provider) const;
  [[nodiscard]] Path delivery(const Pact& pact, const Interaction& interaction) const;
  [[nodiscard]] Path tags(const std::string& tag) const;
  [[nodiscard]] Path tag(const std::string& application, const std::string& tag) const;
  [[nodiscard]] Path environment(const std::string& name) const;
  [[nodiscard]] Path deployment(const std::string& environment, const std::string& application,
                                const std::string& instance) const;
  [[nodiscard]] Path release(const std::string& environment, const Version& version) const;

  // The deployments and releases of one environment, or with "" of all.
  [[nodiscard]] std::vector<Path> live_files(const std::string& environment) const;
  [[nodiscard]] std::set<Version> live(const std::string& environment) const;

  // A misspelt name must not read as "nothing there to break", so these throw UsageError.
  void require_folder() const;
  void require(const Version& version) const;
  void require_environment(const std::string& name) const;

 private:
  [[nodiscard]] Path folder_of(std::initializer_list<std::string_view> names) const;
  [[nodiscard]] Path file_of(std::initializer_list<std::string_view> names) const;

  Path root_;
};

// The JSON files at any depth in a folder that need not exist, in order.
std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder);
std::set<Version> versions_under(const std::filesystem::path& folder);

void read_fact(const std::filesystem::path& file,
               const std::function<void(const json::Input&)>& read);
void write_fact(const std::filesystem::path& file, const json::Json& fact);
Version read_version(const std::filesystem::path& file);
void write_version(const std::filesystem::path& file, const Version& version);

}  // namespace mini_broker::pact
