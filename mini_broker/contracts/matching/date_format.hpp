#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace mini_broker::pact {

// A pattern of Java's DateTimeFormatter, read as Pact's libraries read it: numbers need no
// leading zeros, names are English in any case, and a weekday need not fit the date.
class DateFormat {
 public:
  // A run of one letter, a bracket of an optional section, or (with letter 0) literal text.
  struct Token {
    char letter = 0;
    std::size_t count = 1;
    std::string literal;
    // For Z: it may also be read as X.
    bool or_x = false;
  };

  // Throws UsageError.
  explicit DateFormat(std::string_view format, bool is_timestamp = false);

  [[nodiscard]] bool matches(std::string_view text) const;

 private:
  std::vector<Token> tokens_;
};

}  // namespace mini_broker::pact
