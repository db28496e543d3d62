#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

struct pcre2_real_code_8;
struct pcre2_real_match_context_8;
struct pcre2_real_match_data_8;

namespace mini_broker::pact {

// The library that wrote a pact, for the few rules to which the two give different meanings.
enum class Dialect { rust, jvm };

// The memory and the allowance of steps that all patterns, and the pairing of items in any order,
// share while one message is checked.
class PatternRun {
 public:
  explicit PatternRun(std::size_t message_bytes);
  PatternRun(const PatternRun&) = delete;
  PatternRun& operator=(const PatternRun&) = delete;
  ~PatternRun();

  [[nodiscard]] bool take_step() { return --steps_left_ >= 0; }
  // Whether a check has given up.
  [[nodiscard]] bool exhausted() const { return steps_left_ < 0; }

 private:
  friend class Pattern;
  void prepare();

  std::int64_t steps_left_;
  std::int64_t position_ = 0;
  pcre2_real_match_context_8* context_ = nullptr;
  pcre2_real_match_data_8* data_ = nullptr;
};

// A regular expression that a whole text must match.
class Pattern {
 public:
  // Throws UsageError.
  Pattern(std::string_view source, Dialect dialect);

  [[nodiscard]] bool matches(std::string_view text, PatternRun& run) const;

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
};

}  // namespace mini_broker::pact
