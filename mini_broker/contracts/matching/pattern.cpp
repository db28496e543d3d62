#include "mini_broker/contracts/matching/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <cstdlib>
#include <limits>
#include <new>
#include <utility>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/path.hpp"
#include "mini_broker/contracts/matching/java_regex.hpp"

namespace mini_broker::pact {
namespace {

constexpr std::int64_t steps_for_any_message = 5'000'000;
constexpr std::int64_t steps_per_byte = 50;
constexpr std::uint32_t backtracking_kib = 64 << 10;

PCRE2_SPTR code_units(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

}  // namespace

PatternRun::PatternRun(std::size_t message_bytes)
    : steps_left_(steps_for_any_message + steps_per_byte * message_bytes) {}

PatternRun::~PatternRun() {
  pcre2_match_data_free(data_);
  pcre2_match_context_free(context_);
}

void PatternRun::prepare() {
  position_ = 0;
  if (data_ != nullptr) return;
  context_ = pcre2_match_context_create(nullptr);
  data_ = pcre2_match_data_create(1, nullptr);
  if (context_ == nullptr || data_ == nullptr) throw std::bad_alloc();
  pcre2_set_heap_limit(context_, backtracking_kib);
  // We count the steps ourselves: PCRE2's limit restarts for each text, and ignores scanning.
  pcre2_set_match_limit(context_, std::numeric_limits<std::uint32_t>::max());
  const auto count_steps = [](pcre2_callout_block* block, void* self) {
    auto& run = *static_cast<PatternRun*>(self);
    const auto position = static_cast<std::int64_t>(block->current_position);
    run.steps_left_ -= 1 + std::abs(position - std::exchange(run.position_, position));
    return run.exhausted() ? PCRE2_ERROR_CALLOUT : 0;
  };
  pcre2_set_callout(context_, count_steps, this);
}

Pattern::Pattern(std::string_view source, Dialect dialect) {
  const auto [pattern, unicode_classes] = from_java_regex(source);
  std::uint32_t options =
      PCRE2_UTF | PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_AUTO_CALLOUT | PCRE2_NEVER_BACKSLASH_C;
  // In the Rust library \w and its like know Unicode, and ^ and $ match at every line.
  if (dialect == Dialect::rust) options |= PCRE2_UCP | PCRE2_MULTILINE;
  if (unicode_classes) options |= PCRE2_UCP;
  const std::unique_ptr<pcre2_compile_context, void (*)(pcre2_compile_context*)> context(
      pcre2_compile_context_create(nullptr), pcre2_compile_context_free);
  if (!context) throw std::bad_alloc();
  pcre2_set_compile_extra_options(context.get(), PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
  if (dialect == Dialect::jvm) pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANYCRLF);
  int error = 0;
  PCRE2_SIZE offset = 0;
  code_.reset(
      pcre2_compile(code_units(pattern), pattern.size(), options, &error, &offset, context.get()),
      pcre2_code_free);
  if (code_) return;
  std::array<PCRE2_UCHAR, 200> reason{};
  pcre2_get_error_message(error, reason.data(), reason.size());
  refuse("{} is not a regular expression: {}{}", json::quote(source),
         reinterpret_cast<const char*>(reason.data()),
         pattern == source ? fmt::format(" at character {}", offset) : "");
}

bool Pattern::matches(std::string_view text, PatternRun& run) const {
  run.prepare();
  const int result =
      pcre2_match(code_.get(), code_units(text), text.size(), 0, 0, run.data_, run.context_);
  const bool not_utf8 = result <= PCRE2_ERROR_UTF8_ERR1 && result >= PCRE2_ERROR_UTF8_ERR21;
  if (result < PCRE2_ERROR_NOMATCH && !not_utf8) run.steps_left_ = -1;
  return result >= 0;
}

}  // namespace mini_broker::pact
