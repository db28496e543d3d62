#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <mini_broker/pact/folder.hpp>
#include <mini_broker/scopes.hpp>

namespace mini_broker {
struct Inspector;
}  // namespace mini_broker

namespace mini_broker::pact {

struct ContractOptions {
  // What tells a record's type: a field such as "$.type", or "metadata.NAME". Without it, each
  // record belongs to every consumer.
  std::string type_at;
  // With `type_at`, a record of a type that no consumer reads is no violation.
  bool allow_unclaimed = false;
  // The producer gets INVALID_RECORD, and nothing of that batch is stored.
  bool reject = false;
  // A violation is a failure of the cluster.
  bool fail = true;
};

struct ContractReport {
  std::int64_t checked = 0;
  std::int64_t violated = 0;
  // The first 100.
  std::vector<std::string> violations;
};

// While it lives, each record that a client produces to the topic is checked before it is stored.
// The cluster's registry decodes framed ones. The cluster must outlive it.
// See docs/topic-contracts.md.
class TopicContract {
 public:
  // Throws UsageError for an unknown topic, or if no interaction is for this topic.
  TopicContract(Cluster& cluster, const std::string& topic, const std::vector<Pact>& pacts,
                const ContractOptions& options = {}, SourceLine where = SourceLine::here());

  [[nodiscard]] ContractReport report() const;

 private:
  Cluster* cluster_;
  std::shared_ptr<Inspector> inspector_;
  Scope binding_;
};

// The pacts of the consumer versions that are live. Throws UsageError if there are none.
std::vector<Pact> live_consumers(const PactFolder& folder, const std::string& provider,
                                 const std::string& environment = {});

}  // namespace mini_broker::pact
