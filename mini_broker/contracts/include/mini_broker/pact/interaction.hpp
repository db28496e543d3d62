#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/snapshot.hpp>
#include <mini_broker/values.hpp>

namespace mini_broker::pact {

// One way in which a message breaks an interaction. Each part is safe to show on a terminal.
struct Mismatch {
  // "$.items[2].price" in the payload, or "metadata.NAME".
  std::string path;
  std::string expected;
  std::string actual;

  friend bool operator==(const Mismatch&, const Mismatch&) = default;
};

// "$.amount: expected a decimal number, but got 12"
std::string to_string(const Mismatch& mismatch);

// What the provider must set up before it makes a message.
struct State {
  std::string name;
  // A string stands as itself, and any other value as JSON.
  std::map<std::string, std::string> params;
  // All parameters as one JSON object.
  std::string params_json = "{}";

  // The snapshot that PactBuilder::given_snapshot stored. Throws UsageError if it is broken.
  [[nodiscard]] std::optional<Snapshot> snapshot() const;
};

enum class Part { all, payload, metadata };

struct CheckOptions {
  // Where the message is sent, for an interaction whose metadata names a topic.
  std::string_view topic;
  Part part = Part::all;
};

// One message that a consumer expects, with its rules compiled. It never changes, is cheap to copy,
// and may be used by many threads at once.
class Interaction {
 public:
  struct Compiled;
  explicit Interaction(std::shared_ptr<const Compiled> compiled);

  [[nodiscard]] const std::string& description() const;
  [[nodiscard]] const std::vector<State>& states() const;
  // The same for interactions that have the same description and states, in any pact.
  [[nodiscard]] const std::string& id() const;
  // A pending interaction is checked, but does not fail the provider's test.
  [[nodiscard]] bool pending() const;
  // The names of the metadata that a message must have.
  [[nodiscard]] std::vector<std::string> required_metadata() const;
  // The topic that the metadata names, or "".
  [[nodiscard]] const std::string& topic() const;
  // The example as a record, to seed a topic with.
  [[nodiscard]] const Message& example() const;

  // Stops at the first mismatch, and builds no text.
  [[nodiscard]] bool matches(const Message& message, const CheckOptions& options = {}) const;
  // The first 100 mismatches.
  [[nodiscard]] std::vector<Mismatch> check(const Message& message,
                                            const CheckOptions& options = {}) const;

  // For the library's own use.
  [[nodiscard]] const Compiled& compiled() const { return *compiled_; }

 private:
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace mini_broker::pact
