#include "mini_broker/contracts/matching/date_format.hpp"

#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <span>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/path.hpp"
#include "mini_broker/contracts/matching/ascii.hpp"

namespace mini_broker::pact {
namespace {

constexpr std::size_t max_format_length = 200;

// How often a letter may be repeated: 0 if it means nothing.
std::size_t longest_run(char letter) {
  const auto among = [&](std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
  };
  if (among("c")) return 1;
  if (among("dHhKkmsqVwWF")) return 2;
  if (among("aOz")) return 4;
  if (among("GMLQEeXxZ")) return 5;
  return among("yYuDSnAN") ? 19 : 0;
}

// Takes the quoted text that `rest` begins with. Two quotes stand for one.
std::string take_quoted(std::string_view& rest) {
  if (rest.starts_with("''")) {
    rest.remove_prefix(2);
    return "'";
  }
  std::string text;
  while (true) {
    const std::size_t end = rest.find('\'', 1);
    if (end == std::string_view::npos) refuse("a quote is not closed");
    text += rest.substr(1, end - 1);
    rest.remove_prefix(end + 1);
    if (!rest.starts_with('\'')) return text;
    text += '\'';
  }
}

DateFormat::Token take_token(std::string_view& rest) {
  const char first = rest.front();
  if (first == '\'') return {.literal = take_quoted(rest)};
  DateFormat::Token token{.letter = first};
  if (ascii::is_letter(first)) {
    token.count = std::min(rest.find_first_not_of(first), rest.size());
    if (token.count > longest_run(first)) {
      refuse("{} means nothing; put literal text in quotes", rest.substr(0, token.count));
    }
  } else if (first != '[' && first != ']') {
    token = {.literal = std::string(1, first)};
  }
  rest.remove_prefix(token.count);
  return token;
}

class DateReader {
 public:
  explicit DateReader(std::string_view text) : rest_(text) {}

  // Reads to the end of the tokens or of their section, and takes those tokens even if it fails.
  bool section(std::span<const DateFormat::Token>& tokens) {
    bool fits = true;
    while (!tokens.empty()) {
      const DateFormat::Token& token = tokens.front();
      tokens = tokens.subspan(1);
      if (token.letter == ']') break;
      if (token.letter == '[') {
        if (DateReader trial = *this; trial.section(tokens)) *this = trial;
      } else {
        fits = fits && field(token);
      }
    }
    return fits;
  }

  [[nodiscard]] bool ends_on_a_real_day() const {
    // Leap years repeat every 400 years, so only the year modulo 400 matters.
    const std::chrono::year year(static_cast<int>(year_ % 400));
    return rest_.empty() && (year / static_cast<int>(month_) / static_cast<int>(day_)).ok();
  }

 private:
  bool field(const DateFormat::Token& token) {
    const std::size_t count = token.count;
    switch (token.letter) {
      case 0:
        return literal(token.literal);
      case 'G':
        return name({"ad", "bc"});
      case 'y':
      case 'Y':
      case 'u':
        return digits(count == 1 ? 9 : count) && store(year_);
      case 'M':
      case 'L':
        return (count <= 2 ? number(2, 1, 12) : month_name(count)) && store(month_);
      case 'd':
        return number(2, 1, 31) && store(day_);
      case 'D':
        return number(3, 1, 366);
      case 'Q':
      case 'q':
        return quarter(count);
      case 'w':
        return number(2, 1, 53);
      case 'W':
      case 'F':
        return number(2, 0, 6);
      case 'E':
        return day_name(count);
      case 'e':
      case 'c':
        return count <= 2 ? number(count, 1, 7) : day_name(count);
      case 'a':
        return name({"am", "pm"});
      case 'H':
        return number(2, 0, 23);
      case 'k':
        return number(2, 1, 24);
      case 'h':
        return number(2, 1, 12);
      case 'K':
        return number(2, 0, 11);
      case 'm':
        return number(2, 0, 59);
      case 's':
        return number(2, 0, 60);
      case 'S':
        return digits(count);
      case 'X':
        return literal("Z") || offset(count);
      case 'x':
        return offset(count);
      case 'Z':
        if (token.or_x && (literal("Z") || attempt(&DateReader::offset, count))) return true;
        return zone_offset(count);
      case 'O':
        return gmt(count);
      case 'z':
        return attempt(&DateReader::gmt, 4) || zone_name(count);
      case 'V':
        return zone_id();
      default:
        return digits(19);
    }
  }

  bool store(std::uint64_t& field) const {
    field = last_;
    return true;
  }

  bool literal(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  template <class Fits>
  std::string_view take_while(Fits fits, std::size_t most = std::string_view::npos) {
    const std::string_view head = rest_.substr(0, most);
    const std::string_view taken(head.begin(), std::ranges::find_if_not(head, fits));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool digits(std::size_t most) {
    const std::string_view taken = take_while(ascii::is_digit, most);
    last_ = 0;
    for (const char digit : taken) last_ = last_ * 10 + (digit - '0');
    return !taken.empty();
  }

  bool number(std::size_t most_digits, std::uint64_t min, std::uint64_t max) {
    return digits(most_digits) && last_ >= min && last_ <= max;
  }

  bool name(std::initializer_list<std::string_view> names, std::size_t most_letters = 20) {
    last_ = 0;
    for (const std::string_view whole : names) {
      ++last_;
      const std::string_view name = whole.substr(0, most_letters);
      if (ascii::same_in_any_case(rest_.substr(0, name.size()), name)) {
        rest_.remove_prefix(name.size());
        return true;
      }
    }
    return false;
  }

  bool month_name(std::size_t count) {
    return name({"january", "february", "march", "april", "may", "june", "july", "august",
                 "september", "october", "november", "december"},
                count == 3 ? 3 : 20);
  }

  bool day_name(std::size_t count) {
    return name({"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"},
                count <= 3 ? 3 : 20);
  }

  bool quarter(std::size_t count) {
    if (count <= 2) return number(2, 1, 4);
    if (count == 3) return name({"q1", "q2", "q3", "q4"});
    return name({"1st", "2nd", "3rd", "4th"}) && name({" quarter"});
  }

  bool sixtieths(std::string_view separator) { return literal(separator) && number(2, 0, 59); }

  bool optional_sixtieths(std::string_view separator) {
    if (DateReader trial = *this; trial.sixtieths(separator)) *this = trial;
    return true;
  }

  bool signed_hours() { return (literal("+") || literal("-")) && number(2, 0, 18); }

  // By count: +01 or +0130, +0130, +01:30, +0130[15], +01:30[:15].
  bool offset(std::size_t count) {
    const std::string_view separator = count == 3 || count == 5 ? ":" : "";
    if (!signed_hours()) return false;
    if (count == 1) return optional_sixtieths(separator);
    return sixtieths(separator) && (count < 4 || optional_sixtieths(separator));
  }

  bool gmt(std::size_t count) {
    if (!literal("GMT") && !literal("UTC")) return false;
    if (!rest_.starts_with('+') && !rest_.starts_with('-')) return true;
    return signed_hours() && (count == 4 ? sixtieths(":") : optional_sixtieths(":"));
  }

  // Reads nothing unless it succeeds.
  bool attempt(bool (DateReader::*read)(std::size_t), std::size_t count) {
    DateReader trial = *this;
    if (!(trial.*read)(count)) return false;
    *this = trial;
    return true;
  }

  // The forms of Z in DateTimeFormatter, and in Commons Lang, which pact-jvm also tries.
  bool zone_offset(std::size_t count) {
    if (attempt(&DateReader::offset, 2)) return true;
    if (count == 2 || count == 5) return literal("Z") || offset(count == 2 ? 3 : 5);
    return gmt(4);
  }

  // Zones are known by their form alone, so that the verdict needs no time zone database.
  bool zone_name(std::size_t count) {
    if (count < 4) return take_while(ascii::is_upper, 5).size() >= 3;
    const std::size_t end = rest_.find(" Time");
    if (end == std::string_view::npos || !ascii::is_upper(rest_.front())) return false;
    rest_.remove_prefix(end);
    return literal(" Time");
  }

  bool zone_id() {
    if (name({"Africa/", "America/", "Antarctica/", "Arctic/", "Asia/", "Atlantic/", "Australia/",
              "Brazil/", "Canada/", "Chile/", "Etc/", "Europe/", "Indian/", "Mexico/", "Pacific/",
              "US/"})) {
      return !take_while([](char c) { return ascii::is_word(c) || c == '/' || c == '+'; }).empty();
    }
    return literal("Z") || gmt(4) || offset(3);
  }

  std::string_view rest_;
  std::uint64_t last_ = 0;
  std::uint64_t year_ = 2000;
  std::uint64_t month_ = 1;
  std::uint64_t day_ = 1;
};

}  // namespace

DateFormat::DateFormat(std::string_view format, bool is_timestamp) {
  json::at_place("the date format " + json::quote(format), [&] {
    if (format.size() > max_format_length) refuse("it is longer than {}", max_format_length);
    int open_sections = 0;
    for (std::string_view rest = format; !rest.empty();) {
      const char letter = tokens_.emplace_back(take_token(rest)).letter;
      if (letter == '[') ++open_sections;
      if (letter == ']' && --open_sections < 0) refuse("a ] has no [");
    }
    // As in pact-jvm, a fraction may have more digits than letters unless a number follows it, and
    // a timestamp's last Z may be an X.
    for (auto token = tokens_.begin(); token != tokens_.end(); ++token) {
      const bool abuts =
          token + 1 != tokens_.end() &&
          std::string_view("yYuMLdDHhKkms").find(token[1].letter) != std::string_view::npos;
      token->or_x = is_timestamp && format.ends_with('Z');
      if (token->letter == 'S' && !abuts) token->count = std::max<std::size_t>(token->count, 9);
    }
  });
}

bool DateFormat::matches(std::string_view text) const {
  DateReader reader(text);
  std::span<const Token> tokens = tokens_;
  return reader.section(tokens) && reader.ends_on_a_real_day();
}

}  // namespace mini_broker::pact
