#pragma once

#include <compare>
#include <iosfwd>
#include <string>
#include <vector>

#include <mini_broker/pact/pact.hpp>
#include <mini_broker/pact/provider.hpp>

namespace mini_broker::pact {

struct DeliveryVerification;

struct Version {
  std::string application;
  std::string number;

  friend auto operator<=>(const Version&, const Version&) = default;
};

// The versions that are in any of these environments, have any of these tags, or are named. An
// empty selection means every version that is live, tagged or not yet retired.
struct Selection {
  std::vector<std::string> environments;
  std::vector<std::string> tags;
  std::vector<Version> versions;
};

enum class RowResult { passed, failed, unverified, provider_absent };

struct MatrixRow {
  Version consumer;
  Version provider;
  RowResult outcome = RowResult::unverified;
  // The mismatches of a verification that failed, or what it could not check.
  std::vector<std::string> reasons;
  // The row is about what the consumer tolerates, and no version of the provider has a part in it.
  bool delivery = false;
};

// The answer to can-i-deploy.
struct Matrix {
  Version version;
  bool version_known = false;
  std::vector<MatrixRow> rows;

  [[nodiscard]] bool deployable() const;
};

std::string to_string(const Matrix& matrix);
std::string to_json(const Matrix& matrix);
std::ostream& operator<<(std::ostream& out, const Matrix& matrix);

// Pacts, versions, tags, environments and verification results, as one small file for each fact.
// Every call reads the files afresh. An unknown version, tag or environment is a UsageError.
class PactFolder {
 public:
  explicit PactFolder(std::string path);

  enum class IfChanged { refuse, replace };
  // The pact must have a version.
  void publish(const Pact& pact, IfChanged if_changed = IfChanged::refuse) const;
  // Makes the version known to the folder. Publishing and verifying also do that.
  void create_version(const Version& version) const;
  // Makes the environment known. Recording a deployment or release also does that.
  void create_environment(const std::string& environment) const;
  // Moves the application's tag to this version.
  void tag(const Version& version, const std::string& tag) const;

  // Replaces, and so retires, what the application had on that instance of the environment.
  void record_deployment(const Version& version, const std::string& environment,
                         const std::string& instance = {}) const;
  // Releases stay live side by side until they are retired.
  void record_release(const Version& version, const std::string& environment) const;
  // Ends a version's deployments and releases in one environment, or in all.
  void retire(const Version& version, const std::string& environment = {}) const;

  // The versions that are deployed or released in one environment, or in any.
  [[nodiscard]] std::vector<Version> live_versions(const std::string& environment = {}) const;
  [[nodiscard]] std::vector<Pact> live_pacts(const std::string& provider,
                                             const std::string& environment = {}) const;
  [[nodiscard]] std::vector<Pact> pacts(const std::string& provider,
                                        const Selection& selection = {}) const;

  // Verifies the selected pacts, and records the results under the provider's version.
  [[nodiscard]] Verification verify(const Provider& provider,
                                    const Selection& selection = {}) const;
  // A pact counts as verified only if the result holds all of its interactions, and they passed.
  void record(const Verification& verification, const Version& provider) const;
  // Records the result under the pact's consumer version, unless the exploration was cancelled.
  void record(const DeliveryVerification& verification) const;

  // Whether a version works with every version in `target`, as a consumer and as a provider, and
  // has shown that it tolerates what its pacts say.
  [[nodiscard]] Matrix can_i_deploy(const Version& version, const Selection& target,
                                    const std::vector<std::string>& ignore = {}) const;

 private:
  std::string path_;
};

}  // namespace mini_broker::pact
