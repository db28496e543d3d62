#pragma once

#include <string>
#include <string_view>

namespace mini_broker::pact {

struct TranslatedRegex {
  std::string pattern;
  // It has Java's flag (?U).
  bool unicode_classes = false;
};

// Rewrites what Java's syntax has and PCRE2's lacks: \u escapes, nested classes and their
// intersections, and Java's names of properties. Whatever is broken stays, for PCRE2 to refuse.
TranslatedRegex from_java_regex(std::string_view source);

}  // namespace mini_broker::pact
