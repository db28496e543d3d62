#include <algorithm>
#include <filesystem>
#include <set>

#include <nlohmann/json.hpp>

#include <mini_broker/pact/delivery.hpp>
#include <mini_broker/pact/folder.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/contracts/pacts/fact_files.hpp"
#include "mini_broker/contracts/pacts/files.hpp"
#include "mini_broker/contracts/pacts/reports.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::pact {
namespace {

namespace fs = std::filesystem;

std::set<Version> selected(const FactFiles& facts, const Selection& selection) {
  std::set<Version> versions(selection.versions.begin(), selection.versions.end());
  for (const Version& version : versions) facts.require(version);
  for (const std::string& environment : selection.environments) {
    // To FactFiles, an empty name means every environment.
    facts.require_environment(environment);
    versions.merge(facts.live(environment));
  }
  for (const std::string& tag : selection.tags) {
    auto tagged = versions_under(facts.tags(tag));
    if (tagged.empty()) refuse("{} has no tag {}", facts.root().string(), json::quote(tag));
    versions.merge(tagged);
  }
  return versions;
}

bool is_empty(const Selection& selection) {
  return selection.environments.empty() && selection.tags.empty() && selection.versions.empty();
}

std::set<Version> current_versions(const FactFiles& facts) {
  std::set<Version> versions = facts.live({});
  versions.merge(versions_under(facts.root() / "tags"));
  for (const Version& version : versions_under(facts.root() / "versions")) {
    if (!fs::exists(facts.retirement(version))) versions.insert(version);
  }
  return versions;
}

std::vector<Pact> pacts_of(const FactFiles& facts, const std::set<Version>& consumers,
                           const std::string& provider) {
  std::vector<Pact> pacts;
  for (const Version& consumer : consumers) {
    // Without its version's file, a folder that was merged in part would seem to have no pact.
    facts.require(consumer);
    const fs::path file = facts.pact(consumer, provider);
    if (fs::exists(file)) pacts.push_back(Pact::load(file).with_version(consumer.number));
  }
  return pacts;
}

void write_result(const fs::path& file, const std::vector<std::string>& reasons) {
  write_fact(file, {{"passed", reasons.empty()}, {"reasons", json::write_prose(reasons)}});
}

// Fails a row that has passed so far, unless this result exists and passed too.
void add_result(const fs::path& file, MatrixRow& row) {
  if (!fs::exists(file)) {
    if (row.outcome == RowResult::passed) row.outcome = RowResult::unverified;
    return;
  }
  read_fact(file, [&](const json::Input& result) {
    if (!result.at("passed").flag()) row.outcome = RowResult::failed;
    for (std::string& reason : result.at("reasons").list(
             [](const json::Input& line) { return printable(line.text()); })) {
      // The interactions of a topic share one result.
      if (!row.delivery || std::ranges::count(row.reasons, reason) == 0)
        row.reasons.push_back(std::move(reason));
    }
  });
}

MatrixRow row_for(const FactFiles& facts, const Pact& pact, const Version& provider) {
  MatrixRow row{{pact.consumer(), pact.version()}, provider, RowResult::passed};
  add_result(facts.verification(pact, provider), row);
  if (row.outcome != RowResult::passed) return row;
  for (const std::string& description : pact.other_interactions()) {
    row.outcome = RowResult::unverified;
    row.reasons.push_back(json::quote(description) +
                          ": it is not a message, so it was not checked");
  }
  return row;
}

MatrixRow delivery_row_for(const FactFiles& facts, const Pact& pact) {
  MatrixRow row{{pact.consumer(), pact.version()}, {pact.provider()}, RowResult::passed, {}, true};
  for (const Interaction& interaction : pact.interactions())
    add_result(facts.delivery(pact, interaction), row);
  return row;
}

std::string cause_of(const RunResult& run) {
  const std::string message = run.reasons.empty() ? "" : run.reasons.front().message;
  return fmt::format("{}: {}", run.schedule.name, message.substr(0, message.find('\n')));
}

std::vector<std::string> causes_of(const Exploration& found) {
  if (found.baseline.outcome != Outcome::passed) return {cause_of(found.baseline)};
  std::vector<std::string> causes;
  for (const Problem& problem : found.problems) causes.push_back(cause_of(problem.smallest));
  if (!found.inconclusive.empty()) causes.push_back(found.inconclusive);
  return causes;
}

}  // namespace

bool Matrix::deployable() const {
  return version_known && std::ranges::all_of(rows, [](const MatrixRow& row) {
           return row.outcome == RowResult::passed;
         });
}

PactFolder::PactFolder(std::string path) : path_(std::move(path)) {
  if (path_.empty()) refuse("the pact folder needs a path");
}

void PactFolder::publish(const Pact& pact, IfChanged if_changed) const {
  if (pact.version().empty()) refuse("the pact of {} needs a version", pact.consumer());
  const Version consumer{pact.consumer(), pact.version()};
  const fs::path file = FactFiles(path_).pact(consumer, pact.provider());
  if (if_changed == IfChanged::refuse && fs::exists(file) &&
      Pact::load(file).fingerprint() != pact.fingerprint()) {
    refuse("{} has already published another pact with {}; use a new version, or replace it",
           name_of(consumer), pact.provider());
  }
  replace_file(file, pact.to_json());
  create_version(consumer);
}

void PactFolder::create_version(const Version& version) const {
  write_version(FactFiles(path_).version(version), version);
}

void PactFolder::create_environment(const std::string& environment) const {
  write_fact(FactFiles(path_).environment(environment), {{"environment", environment}});
}

void PactFolder::tag(const Version& version, const std::string& tag) const {
  const FactFiles facts(path_);
  facts.require(version);
  write_version(facts.tag(version.application, tag), version);
}

void PactFolder::record_deployment(const Version& version, const std::string& environment,
                                   const std::string& instance) const {
  const FactFiles facts(path_);
  facts.require(version);
  const fs::path file = facts.deployment(environment, version.application, instance);
  const Version previous = fs::exists(file) ? read_version(file) : version;
  create_environment(environment);
  write_version(file, version);
  if (previous != version) write_version(facts.retirement(previous), previous);
}

void PactFolder::record_release(const Version& version, const std::string& environment) const {
  const FactFiles facts(path_);
  facts.require(version);
  create_environment(environment);
  write_version(facts.release(environment, version), version);
}

void PactFolder::retire(const Version& version, const std::string& environment) const {
  const FactFiles facts(path_);
  facts.require(version);
  std::vector<fs::path> files = facts.live_files(environment);
  std::erase_if(files, [&](const fs::path& file) { return read_version(file) != version; });
  if (files.empty() && !environment.empty()) {
    refuse("{} is not live in {}", name_of(version), environment);
  }
  write_version(facts.retirement(version), version);
  for (const fs::path& file : files) fs::remove(file);
}

std::vector<Version> PactFolder::live_versions(const std::string& environment) const {
  const auto versions = FactFiles(path_).live(environment);
  return {versions.begin(), versions.end()};
}

std::vector<Pact> PactFolder::live_pacts(const std::string& provider,
                                         const std::string& environment) const {
  const FactFiles facts(path_);
  return pacts_of(facts, facts.live(environment), provider);
}

std::vector<Pact> PactFolder::pacts(const std::string& provider, const Selection& selection) const {
  const FactFiles facts(path_);
  return pacts_of(facts, is_empty(selection) ? current_versions(facts) : selected(facts, selection),
                  provider);
}

Verification PactFolder::verify(const Provider& provider, const Selection& selection) const {
  if (provider.version().empty()) refuse("{} needs a version to be recorded", provider.name());
  Verification verification = provider.verify(pacts(provider.name(), selection));
  record(verification, {provider.name(), provider.version()});
  return verification;
}

void PactFolder::record(const Verification& verification, const Version& provider) const {
  for (const auto& [pact, results] : verification.pacts) {
    if (pact.provider() != provider.application) {
      refuse("the pact of {} is with {}, not {}", pact.consumer(), pact.provider(),
             provider.application);
    }
  }
  create_version(provider);
  for (const auto& [pact, results] : verification.pacts) {
    std::vector<std::string> reasons;
    std::set<std::string> checked;
    for (const InteractionResult& result : results) {
      checked.insert(result.interaction.id());
      for (const std::string& reason : reasons_of(result)) {
        reasons.push_back(json::quote(result.interaction.description()) + ": " + reason);
      }
    }
    for (const Interaction& interaction : pact.interactions()) {
      if (checked.contains(interaction.id())) continue;
      reasons.push_back(json::quote(interaction.description()) + ": it was not checked");
    }
    write_result(FactFiles(path_).verification(pact, provider), reasons);
  }
}

void PactFolder::record(const DeliveryVerification& verification) const {
  const Pact& pact = verification.pact;
  if (pact.version().empty()) refuse("the pact of {} needs a version", pact.consumer());
  if (verification.exploration.cancelled) return;
  const std::vector<std::string> causes = causes_of(verification.exploration);
  for (const Interaction& interaction : verification.interactions)
    write_result(FactFiles(path_).delivery(pact, interaction), causes);
}

Matrix PactFolder::can_i_deploy(const Version& version, const Selection& target,
                                const std::vector<std::string>& ignore) const {
  if (is_empty(target)) refuse("can-i-deploy needs an environment, a tag or versions to check");
  const FactFiles facts(path_);
  facts.require_folder();
  std::set<Version> there = selected(facts, target);
  Matrix matrix{version, fs::exists(facts.version(version))};
  if (!matrix.version_known) return matrix;
  const auto ignored = [&](const std::string& name) {
    return std::ranges::count(ignore, name) > 0;
  };
  std::erase_if(there,
                [&](const Version& one) { return one == version || ignored(one.application); });

  for (const Pact& pact : pacts_of(facts, there, version.application)) {
    matrix.rows.push_back(row_for(facts, pact, version));
  }
  // An application that reads its own messages is its own provider.
  there.insert(version);
  for (const fs::path& file : files_under(facts.pacts(version))) {
    const Pact pact = Pact::load(file).with_version(version.number);
    if (!pact.tolerances().empty()) matrix.rows.push_back(delivery_row_for(facts, pact));
    if (ignored(pact.provider())) continue;
    const std::size_t rows_before = matrix.rows.size();
    for (const Version& one : there) {
      if (one.application == pact.provider()) matrix.rows.push_back(row_for(facts, pact, one));
    }
    if (matrix.rows.size() == rows_before) {
      matrix.rows.push_back({version, {pact.provider()}, RowResult::provider_absent});
    }
  }
  return matrix;
}

}  // namespace mini_broker::pact
