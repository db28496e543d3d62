#include "mini_broker/contracts/matching/java_regex.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <utility>

#include <fmt/format.h>

namespace mini_broker::pact {
namespace {

constexpr int max_class_depth = 40;

// What Java's named properties hold, as the items of a class.
constexpr auto java_properties = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Lower", "a-z"},
    {"Upper", "A-Z"},
    {"ASCII", R"(\x00-\x7F)"},
    {"Alpha", "a-zA-Z"},
    {"Digit", "0-9"},
    {"Alnum", "a-zA-Z0-9"},
    {"Punct", R"(!-/:-@\[-`{-~)"},
    {"Graph", "!-~"},
    {"Print", R"(\x20-~)"},
    {"Blank", R"(\x20\t)"},
    {"Cntrl", R"(\x00-\x1F\x7F)"},
    {"XDigit", "0-9a-fA-F"},
    {"Space", R"(\x20\t-\r)"},
    {"IsLetter", R"(\p{L})"},
    {"IsDigit", R"(\p{Nd})"},
    {"IsPunctuation", R"(\p{P})"},
    {"IsControl", R"(\p{Cc})"},
    {"IsAlnum", R"(\p{Alphabetic}\p{Nd})"},
    {"javaLetter", R"(\p{L})"},
    {"javaDigit", R"(\p{Nd})"},
    {"javaLetterOrDigit", R"(\p{L}\p{Nd})"},
    {"javaLowerCase", R"(\p{Lowercase})"},
    {"javaUpperCase", R"(\p{Uppercase})"},
    {"javaAlphabetic", R"(\p{Alphabetic})"},
    {"javaSpaceChar", R"(\p{Z})"},
    {"InBasicLatin", R"(\x00-\x7F)"},
    {"InLatin-1Supplement", R"(\x{80}-\x{FF})"},
    {"InLatinExtended-A", R"(\x{100}-\x{17F})"},
    {"InGreek", R"(\x{370}-\x{3FF})"},
    {"InCyrillic", R"(\x{400}-\x{4FF})"},
});

// An escape, or one byte of other text.
struct RegexPiece {
  enum Type { character, set, whole_class } type = character;
  // A whole class has its own brackets, so it cannot stand inside PCRE2's.
  std::string text;
};

// One side of an intersection.
struct ClassUnion {
  std::string items;
  // Each begins with |.
  std::string nested;

  [[nodiscard]] bool empty() const { return items.empty() && nested.empty(); }
  [[nodiscard]] std::string pattern() const {
    if (nested.empty()) return '[' + items + ']';
    return "(?>" + (items.empty() ? nested.substr(1) : '[' + items + ']' + nested) + ')';
  }
};

class JavaRegexReader {
 public:
  explicit JavaRegexReader(std::string_view source) : rest_(source) {}

  TranslatedRegex translate() && {
    while (!rest_.empty()) {
      const std::string_view before = rest_;
      if (skip("[")) {
        const auto whole = character_class(1);
        if (!whole) rest_ = {};
        out_.pattern += whole ? *whole : std::string(before);
      } else if (skip("(?")) {
        out_.pattern += "(?" + flags();
      } else {
        out_.pattern += piece().text;
      }
    }
    return std::move(out_);
  }

 private:
  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::string take(std::size_t count) {
    std::string taken(rest_.substr(0, count));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // Takes all that is left if there is no such end.
  std::string take_through(std::string_view end) {
    return take(std::min(rest_.find(end), rest_.size()) + end.size());
  }

  // Leaves out the flags that PCRE2 lacks or reads otherwise.
  std::string flags() {
    const std::size_t end = rest_.find_first_not_of("idmsuxU-");
    if (end == std::string_view::npos || (rest_[end] != ')' && rest_[end] != ':')) return {};
    std::string letters = take(end);
    if (letters.find('U') < letters.find('-')) out_.unicode_classes = true;
    std::erase_if(letters, [](char c) { return c == 'd' || c == 'u' || c == 'U'; });
    return letters;
  }

  std::optional<unsigned> utf16_unit(unsigned least, unsigned most) {
    if (rest_.size() < 6 || !rest_.starts_with("\\u")) return {};
    unsigned unit = 0;
    const char* const end = rest_.data() + 6;
    if (std::from_chars(rest_.data() + 2, end, unit, 16).ptr != end) return {};
    if (unit < least || unit > most) return {};
    rest_.remove_prefix(6);
    return unit;
  }

  RegexPiece property() {
    const bool negated = take(3)[1] == 'P';
    std::string name = take_through("}");
    for (const auto& [known, items] : java_properties) {
      if (name == std::string(known) + '}')
        return {RegexPiece::whole_class, fmt::format("[{}{}]", negated ? "^" : "", items)};
    }
    for (const std::string_view prefix : {"Is", "gc=", "general_category="}) {
      if (name.starts_with(prefix)) name.erase(0, prefix.size());
    }
    return {RegexPiece::set, (negated ? "\\P{" : "\\p{") + name};
  }

  RegexPiece piece() {
    if (!rest_.starts_with('\\')) return {.text = take(1)};
    if (auto code = utf16_unit(0, 0xFFFF)) {
      const auto low = *code >> 10 == 0xD800 >> 10 ? utf16_unit(0xDC00, 0xDFFF) : std::nullopt;
      if (low) code = 0x10000 + ((*code & 0x3FF) << 10) + (*low & 0x3FF);
      return {.text = fmt::format("\\x{{{:X}}}", *code)};
    }
    if (rest_.starts_with("\\p{") || rest_.starts_with("\\P{")) return property();
    if (rest_.starts_with("\\p") || rest_.starts_with("\\P")) return {RegexPiece::set, take(3)};
    if (rest_.starts_with("\\Q")) return {.text = take_through("\\E")};
    if (rest_.starts_with("\\c")) return {.text = take(3)};
    if (skip("\\0")) {
      const std::string_view most = rest_.substr(0, rest_.substr(0, 1) <= "3" ? 3 : 2);
      return {.text =
                  "\\o{0" + take(std::min(most.find_first_not_of("01234567"), most.size())) + '}'};
    }
    const bool is_set = rest_.substr(1, 1).find_first_of("dDsSwWhHvV") == 0;
    return {is_set ? RegexPiece::set : RegexPiece::character, take(2)};
  }

  // [:alpha:] is not Java's, but the Rust library reads it.
  [[nodiscard]] bool at_posix_class() const {
    if (!rest_.starts_with("[:")) return false;
    const std::size_t end = rest_.find_first_not_of("^abcdefghijklmnopqrstuvwxyz", 2);
    return end != std::string_view::npos && end > 2 && rest_.substr(end).starts_with(":]");
  }

  // Reads up to && or ]. At the start of a class, ] is itself.
  std::optional<ClassUnion> class_union(int depth, bool at_start) {
    ClassUnion side;
    bool may_start_range = false;
    for (; !rest_.empty(); at_start = false) {
      if (!at_start && (rest_.starts_with(']') || rest_.starts_with("&&"))) return side;
      RegexPiece next;
      if (at_posix_class()) {
        next = {RegexPiece::set, take_through(":]")};
      } else if (skip("[")) {
        const auto inner = character_class(depth + 1);
        if (!inner) return {};
        next = {RegexPiece::whole_class, *inner};
      } else {
        next = piece();
      }
      const bool is_range = next.text == "-" && may_start_range && !rest_.starts_with('[');
      const bool is_special = next.text.size() == 1 && next.text.find_first_of("-^]:.=") == 0;
      if (is_special && !is_range) next.text.insert(0, 1, '\\');
      may_start_range = next.type == RegexPiece::character;
      if (next.type == RegexPiece::whole_class) {
        side.nested += '|' + next.text;
      } else {
        side.items += next.text;
      }
    }
    return {};
  }

  // After its [. A pattern for one character, or nothing if the class is not closed.
  std::optional<std::string> character_class(int depth) {
    if (depth > max_class_depth) return {};
    const bool negated = skip("^");
    auto last = class_union(depth, true);
    std::string lookaheads;
    while (last && skip("&&")) {
      auto next = class_union(depth, false);
      if (next && next->empty()) continue;
      lookaheads += "(?=" + last->pattern() + ')';
      last = std::move(next);
    }
    if (!last || !skip("]")) return {};
    if (lookaheads.empty() && last->nested.empty())
      return (negated ? "[^" : "[") + last->items + ']';
    const std::string all = lookaheads + last->pattern();
    return negated ? "(?:(?!" + all + ")(?s:.))" : "(?:" + all + ')';
  }

  std::string_view rest_;
  TranslatedRegex out_;
};

}  // namespace

TranslatedRegex from_java_regex(std::string_view source) {
  return JavaRegexReader(source).translate();
}

}  // namespace mini_broker::pact
