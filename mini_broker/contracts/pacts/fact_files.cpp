#include "mini_broker/contracts/pacts/fact_files.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/source_text.hpp"
#include "mini_broker/contracts/pacts/compiled.hpp"
#include "mini_broker/contracts/pacts/files.hpp"
#include "mini_broker/contracts/pacts/reports.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::pact {

namespace fs = std::filesystem;

fs::path FactFiles::folder_of(std::initializer_list<std::string_view> names) const {
  fs::path path = root_;
  for (const std::string_view name : names) path /= file_name_for(name);
  return path;
}

fs::path FactFiles::file_of(std::initializer_list<std::string_view> names) const {
  return folder_of(names) += ".json";
}

fs::path FactFiles::version(const Version& version) const {
  return file_of({"versions", version.application, version.number});
}

fs::path FactFiles::retirement(const Version& version) const {
  return file_of({"retired", version.application, version.number});
}

fs::path FactFiles::pacts(const Version& consumer) const {
  return folder_of({"pacts", consumer.application, consumer.number});
}

fs::path FactFiles::pact(const Version& consumer, const std::string& provider) const {
  return pacts(consumer) / (file_name_for(provider) + ".json");
}

fs::path FactFiles::verification(const Pact& pact, const Version& provider) const {
  return file_of({"verifications", provider.application, provider.number, pact.consumer(),
                  pact.fingerprint()});
}

// A delivery result is about the consumer's code, so each version has its own file. The file's name
// depends on the example and the tolerances, but not on the matching rules.
fs::path FactFiles::delivery(const Pact& pact, const Interaction& interaction) const {
  json::Json tried{interaction.id(), interaction.topic(),
                   json::write_message(interaction.example())};
  for (const Tolerance tolerance : pact.tolerances()) tried.push_back(name_of(tolerance));
  return file_of({"deliveries", pact.consumer(), pact.version(), pact.provider(),
                  short_hash(json::compact(tried))});
}

fs::path FactFiles::tags(const std::string& tag) const { return folder_of({"tags", tag}); }

fs::path FactFiles::tag(const std::string& application, const std::string& tag) const {
  return file_of({"tags", tag, application});
}

fs::path FactFiles::environment(const std::string& name) const {
  return file_of({"environments", name});
}

fs::path FactFiles::deployment(const std::string& environment, const std::string& application,
                               const std::string& instance) const {
  if (instance.empty()) return file_of({"live", environment, application, "deployed"});
  return file_of({"live", environment, application, "instances", instance});
}

fs::path FactFiles::release(const std::string& environment, const Version& version) const {
  return file_of({"live", environment, version.application, "released", version.number});
}

std::vector<fs::path> FactFiles::live_files(const std::string& environment) const {
  require_folder();
  if (environment.empty()) return files_under(root_ / "live");
  require_environment(environment);
  return files_under(folder_of({"live", environment}));
}

std::set<Version> FactFiles::live(const std::string& environment) const {
  std::set<Version> versions;
  for (const fs::path& file : live_files(environment)) versions.insert(read_version(file));
  return versions;
}

void FactFiles::require_folder() const {
  if (!fs::is_directory(root_ / "versions")) {
    refuse("{} is not a pact folder: no version has been published or created there",
           root_.string());
  }
}

void FactFiles::require(const Version& version) const {
  require_folder();
  if (fs::exists(this->version(version))) return;
  std::vector<std::string> known;
  for (const Version& one : versions_under(folder_of({"versions", version.application}))) {
    known.push_back(one.number);
  }
  refuse("{} is unknown, so publish, verify or create that version first; its known versions: {}",
         name_of(version), list_of(known, 20));
}

void FactFiles::require_environment(const std::string& name) const {
  if (fs::exists(environment(name))) return;
  std::vector<std::string> known;
  for (const fs::path& file : files_under(root_ / "environments")) known.push_back(file.stem());
  refuse("the environment {} is unknown, so create it first; known environments: {}",
         json::quote(name), list_of(known));
}

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  if (!fs::exists(folder)) return files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (entry.path().extension() == ".json" && !hidden && !entry.is_directory()) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

std::set<Version> versions_under(const fs::path& folder) {
  std::set<Version> versions;
  for (const fs::path& file : files_under(folder)) versions.insert(read_version(file));
  return versions;
}

void read_fact(const fs::path& file, const std::function<void(const json::Input&)>& read) {
  json::with_file(file, [&](const std::string& text) {
    const json::Json fact = json::parse(text);
    read(json::Input(fact));
  });
}

void write_fact(const fs::path& file, const json::Json& fact) {
  replace_file(file, json::indented(fact) + '\n');
}

Version read_version(const fs::path& file) {
  Version version;
  read_fact(file, [&](const json::Input& fact) {
    version = {fact.at("application").text(), fact.at("version").text()};
  });
  return version;
}

void write_version(const fs::path& file, const Version& version) {
  write_fact(file, {{"application", version.application}, {"version", version.number}});
}

}  // namespace mini_broker::pact
