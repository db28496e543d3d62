#include "mini_broker/base/properties.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>

#include "mini_broker/base/errors.hpp"

namespace mini_broker {
namespace {

constexpr std::string_view property_blanks = " \t\f";

void skip_blanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(property_blanks), text.size()));
}

// Without its indentation.
std::string_view take_property_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  skip_blanks(line);
  return line;
}

bool is_continued(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

// The four digits after "\u".
std::uint32_t take_code_unit(std::string_view& text, int line) {
  std::uint32_t unit = 0;
  if (text.size() < 4 ||
      std::from_chars(text.data(), text.data() + 4, unit, 16).ptr != text.data() + 4)
    refuse("line {}: \\u needs four hexadecimal digits; write a backslash as \\\\", line);
  text.remove_prefix(4);
  return unit;
}

void take_escaped_character(std::string_view& text, int line, std::string& out) {
  std::uint32_t code = take_code_unit(text, line);
  if (code >> 10 == 0x36 && text.starts_with("\\u")) {
    text.remove_prefix(2);
    const std::uint32_t low = take_code_unit(text, line);
    if (low >> 10 == 0x37) code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
  }
  if (code >> 11 == 0x1B) refuse("line {}: \\u gives half of a character", line);
  const int more = (code >= 0x80 ? 1 : 0) + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  constexpr std::uint32_t leads[] = {0, 0xC0, 0xE0, 0xF0};
  out += static_cast<char>(leads[more] | code >> (6 * more));
  for (int i = more - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

// Up to the first of `ends` that is not escaped.
std::string take_unescaped(std::string_view& text, std::string_view ends, int line) {
  std::string out;
  while (!text.empty() && ends.find(text.front()) == std::string_view::npos) {
    const bool escaped = text.front() == '\\' && text.size() > 1;
    const char letter = text[escaped ? 1 : 0];
    text.remove_prefix(escaped ? 2 : 1);
    const std::size_t control = std::string_view("tnrf").find(letter);
    if (escaped && letter == 'u') {
      take_escaped_character(text, line, out);
    } else {
      out += escaped && control != std::string_view::npos ? "\t\n\r\f"[control] : letter;
    }
  }
  return out;
}

}  // namespace

Settings parse_properties(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      text.find('\0') != std::string_view::npos)
    refuse("the file is UTF-16 or no text; save it as UTF-8");
  Settings settings;
  for (int lines = 0; !text.empty();) {
    std::string_view part = take_property_line(text);
    const int line = ++lines;
    if (part.empty() || part.front() == '#' || part.front() == '!') continue;
    std::string whole;
    for (; is_continued(part); part = take_property_line(text), ++lines)
      whole += part.substr(0, part.size() - 1);
    whole += part;
    if (whole.empty()) continue;

    std::string_view rest = whole;
    const std::string name = take_unescaped(rest, "=: \t\f", line);
    if (name.empty()) refuse("line {}: the setting has no name", line);
    skip_blanks(rest);
    if (rest.starts_with('=') || rest.starts_with(':')) rest.remove_prefix(1);
    skip_blanks(rest);
    settings[name] = take_unescaped(rest, "", line);
  }
  return settings;
}

std::optional<std::string> setting_of_variable(std::string_view variable) {
  if (!variable.starts_with("KAFKA_")) return std::nullopt;
  variable.remove_prefix(variable.starts_with("KAFKA_CFG_") ? 10 : 6);
  // These are for the JVM, the images' scripts and clients, or come from Kubernetes.
  for (const std::string_view start : {"JMX_", "LOG4J_", "TOOLS_", "KRAFT_", "PORT_", "SERVICE_"}) {
    if (variable.starts_with(start)) return std::nullopt;
  }
  for (const std::string_view whole :
       {"", "OPTS", "HOME", "VERSION", "LOG", "DEBUG", "ENABLE_KRAFT", "BOOTSTRAP_SERVERS"}) {
    if (variable == whole) return std::nullopt;
  }
  if (variable.ends_with("_OPTS")) return std::nullopt;

  std::string name;
  while (!variable.empty()) {
    const std::string_view start = variable.substr(0, 3);
    const std::size_t marks = std::min(start.find_first_not_of('_'), start.size());
    name += marks > 0
                ? "._-"[marks - 1]
                : static_cast<char>(std::tolower(static_cast<unsigned char>(variable.front())));
    variable.remove_prefix(std::max<std::size_t>(marks, 1));
  }
  return name;
}

}  // namespace mini_broker
