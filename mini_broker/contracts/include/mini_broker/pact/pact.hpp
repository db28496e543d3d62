#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/pact/interaction.hpp>

namespace mini_broker::pact {

// What a consumer says it survives. `verify_delivery` puts that to the test.
enum class Tolerance {
  // Records come again that it had not committed.
  redelivery,
  // Records come again that it had committed.
  replay,
  leader_change,
};

std::string_view name_of(Tolerance tolerance);

// A V3 or V4 message pact. It never changes, is cheap to copy, and may be used by many threads.
class Pact {
 public:
  // These throw UsageError, which names the place, for a broken pact, an unknown matcher, or a pact
  // with no message interactions.
  static Pact parse(std::string_view text);
  static Pact load(const std::string& file);

  [[nodiscard]] const std::string& consumer() const;
  // The consumer's version, or "" if the pact does not say.
  [[nodiscard]] const std::string& version() const;
  [[nodiscard]] const std::string& provider() const;
  [[nodiscard]] bool is_strict() const;
  [[nodiscard]] const std::set<Tolerance>& tolerances() const;
  [[nodiscard]] const std::vector<Interaction>& interactions() const;
  // Throws UsageError unless exactly one has that description or id.
  [[nodiscard]] const Interaction& interaction(std::string_view name) const;
  // The descriptions of HTTP and request-response interactions, which are kept but not checked.
  [[nodiscard]] const std::vector<std::string>& other_interactions() const;
  // Each interaction's example, to seed a topic with.
  [[nodiscard]] std::vector<Message> examples() const;
  // The same for pacts that demand the same, whatever their versions.
  [[nodiscard]] const std::string& fingerprint() const;

  // This pact for a consumer that rejects unknown fields, with rules that say so to any verifier.
  [[nodiscard]] Pact strict() const;
  [[nodiscard]] Pact with_version(const std::string& version) const;

  // JSON under `metadata.miniBroker.NAME`, which other tools ignore. It counts in the fingerprint.
  [[nodiscard]] std::optional<std::string> extension(const std::string& name) const;
  [[nodiscard]] Pact with_extension(const std::string& name, std::string_view json) const;

  [[nodiscard]] std::string to_json() const;
  // Replaces CONSUMER-PROVIDER.json in a folder, atomically, and returns its path.
  std::string write(const std::string& folder) const;

 private:
  struct Contents;
  explicit Pact(std::shared_ptr<const Contents> contents);

  std::shared_ptr<const Contents> contents_;
};

}  // namespace mini_broker::pact
