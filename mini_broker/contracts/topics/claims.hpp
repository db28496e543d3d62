#pragma once

#include <string>
#include <vector>

#include <mini_broker/pact/pact.hpp>

#include "mini_broker/contracts/matching/path.hpp"
#include "mini_broker/contracts/pacts/compiled.hpp"

namespace mini_broker::pact {

// The interactions whose metadata names this topic, or names no topic.
std::vector<Interaction> interactions_on(const std::string& topic, const Pact& pact);

// Says which interactions a record of one topic belongs to.
class Claims {
 public:
  struct Claim {
    const Pact* pact = nullptr;
    // The record must satisfy one of these.
    std::vector<const Interaction*> interactions;
  };
  struct Found {
    std::vector<Claim> claims;
    // The record's type, safe to show, or "" if it has none.
    std::string type;
  };

  // `type_at` is that of ContractOptions. Throws UsageError.
  Claims(std::string topic, const std::vector<Pact>& pacts, const std::string& type_at);

  [[nodiscard]] Found of(const Message& record) const;

 private:
  struct Candidate {
    Interaction interaction;
    // Its rule for the type. At most one is set.
    const Node* field = nullptr;
    const ExpectedMetadata* metadata = nullptr;
  };
  struct Consumer {
    Pact pact;
    std::vector<Candidate> candidates;
    bool reads_by_type = false;
  };

  void read_type_place(const std::string& type_at);
  [[nodiscard]] Candidate candidate_for(const Interaction& interaction) const;
  [[nodiscard]] Found with_type(const Message& record, const Value* type) const;

  std::string topic_;
  std::vector<PathStep> field_;
  std::string metadata_;
  std::vector<Consumer> consumers_;
};

}  // namespace mini_broker::pact
