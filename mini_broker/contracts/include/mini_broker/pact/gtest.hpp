#pragma once

#include <gmock/gmock.h>

#include <ostream>
#include <string>
#include <string_view>
#include <utility>

#include <mini_broker/pact.hpp>

// gMock matchers for contracts. A test that includes this links gMock itself.
namespace mini_broker::pact {

class SatisfiesMatcher {
 public:
  using is_gtest_matcher = void;

  SatisfiesMatcher(Pact pact, std::string description)
      : pact_(std::move(pact)), description_(std::move(description)) {}

  // Leaves the headers, key and topic unchecked.
  [[nodiscard]] SatisfiesMatcher payload_only() const {
    SatisfiesMatcher changed = *this;
    changed.part_ = Part::payload;
    return changed;
  }

  bool MatchAndExplain(const Message& message, std::ostream* out) const {
    return explain(message, "", out);
  }
  bool MatchAndExplain(const Produced& produced, std::ostream* out) const {
    return explain(produced.message, produced.topic, out);
  }
  bool MatchAndExplain(std::string_view payload, std::ostream* out) const {
    Message message;
    message.value = payload;
    return explain(message, "", out);
  }
  void DescribeTo(std::ostream* out) const { *out << "satisfies the pact of " << pact_.consumer(); }
  void DescribeNegationTo(std::ostream* out) const {
    *out << "breaks the pact of " << pact_.consumer();
  }

 private:
  bool explain(const Message& message, std::string_view topic, std::ostream* out) const {
    const Verification result{{check(pact_, message, {topic, part_}, description_)}};
    if (out != nullptr) *out << result;
    return result.pacts.front().interactions.front().passed();
  }

  Pact pact_;
  std::string description_;
  Part part_ = Part::all;
};

// Matches a Message, a Produced or a string that satisfies the named interaction, or any. A string
// is a record with no key or headers.
inline SatisfiesMatcher Satisfies(Pact pact, std::string description = {}) {
  return {std::move(pact), std::move(description)};
}

// Matches a Verification or a DeliveryVerification.
MATCHER(Verified, negation ? "breaks a pact" : "honours every pact") { return arg.passed(); }

// Matches a Matrix.
MATCHER(Deployable, negation ? "cannot be deployed" : "can be deployed") {
  return arg.deployable();
}

}  // namespace mini_broker::pact
