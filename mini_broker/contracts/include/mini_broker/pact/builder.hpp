#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include <mini_broker/pact/pact.hpp>
#include <mini_broker/pact/shape.hpp>

namespace mini_broker::pact {

enum class Specification { v3, v4 };

struct PactOptions {
  std::string consumer;
  std::string version;
  std::string provider;
  // The consumer's deserialiser rejects fields that it does not know.
  bool strict = false;
  Specification specification = Specification::v4;
  std::set<Tolerance> tolerates;
};

// Declares what a consumer expects. The calls that follow `expects` describe that message.
class PactBuilder {
 public:
  explicit PactBuilder(PactOptions options);

  PactBuilder& expects(std::string description);
  PactBuilder& given(std::string state, const std::vector<Field>& params = {});
  // A state that carries the cluster's layout, for a failed verification to compare with.
  PactBuilder& given_snapshot(std::string state, const Snapshot& snapshot);
  PactBuilder& json(const Shape& payload);
  // A payload that is not JSON, as a string or a rule on one.
  PactBuilder& text(const Shape& payload, std::string content_type = "text/plain");
  PactBuilder& tombstone();
  PactBuilder& key(const Shape& key);
  PactBuilder& header(std::string name, const Shape& value);
  PactBuilder& topic(const std::string& name);

  // Throws UsageError if an example breaks its own rules.
  [[nodiscard]] Pact build() const;

  struct Expectation {
    std::string description;
    // Each state's name and parameters.
    std::vector<Field> states;
    std::optional<Shape> payload;
    std::string content_type;
    std::vector<Field> metadata;
  };

 private:
  Expectation& current();

  PactOptions options_;
  std::vector<Expectation> expectations_;
};

}  // namespace mini_broker::pact
