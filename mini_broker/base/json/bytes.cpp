#include "mini_broker/base/json/bytes.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/dataflow_exception.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/locale/utf.hpp>

#include "mini_broker/base/text.hpp"

namespace mini_broker::json {
namespace {

namespace iterators = boost::archive::iterators;

constexpr std::string_view encoded_name_prefix = "base64:";

}  // namespace

bool is_utf8(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  const char* const end = bytes.data() + bytes.size();
  for (const char* next = bytes.data(); next != end;) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, end))) return false;
  }
  return true;
}

std::string to_base64(std::string_view bytes) {
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  std::string text(Encoder(bytes.data()), Encoder(bytes.data() + bytes.size()));
  text.append((4 - text.size() % 4) % 4, '=');
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  using Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  if (text.size() % 4 != 0) return {};
  try {
    std::string bytes(Decoder(text.data()), Decoder(text.data() + text.size()));
    // The decoder reads padding as zero bits, wherever it stands.
    if (text.ends_with('=')) bytes.pop_back();
    if (text.ends_with("==")) bytes.pop_back();
    if (to_base64(bytes) != text) return {};
    return bytes;
  } catch (const iterators::dataflow_exception&) {
    return {};
  }
}

std::string encode_name(std::string_view name) {
  if (is_utf8(name) && !name.starts_with(encoded_name_prefix)) return std::string(name);
  return std::string(encoded_name_prefix) + to_base64(name);
}

std::optional<std::string> decode_name(std::string_view text) {
  if (!text.starts_with(encoded_name_prefix)) return std::string(text);
  return from_base64(text.substr(encoded_name_prefix.size()));
}

std::string encode_prose(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  // Line by line, so that a timeline keeps its shape.
  std::string escaped;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    escaped += printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return escaped + printable(text);
}

void append_literal(std::string& out, std::string_view utf8) {
  constexpr std::string_view special = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  const auto needs_escape = [](unsigned char byte) {
    return byte < ' ' || byte == '"' || byte == '\\';
  };
  out += '"';
  while (true) {
    const std::size_t plain = std::ranges::find_if(utf8, needs_escape) - utf8.begin();
    out.append(utf8.data(), plain);
    if (plain == utf8.size()) break;
    out += '\\';
    if (const std::size_t known = special.find(utf8[plain]); known != std::string_view::npos) {
      out += letters[known];
    } else {
      out += fmt::format("u{:04x}", static_cast<int>(utf8[plain]));
    }
    utf8.remove_prefix(plain + 1);
  }
  out += '"';
}

std::string prose_literal(std::string_view text) {
  std::string literal;
  append_literal(literal, encode_prose(text));
  return literal;
}

}  // namespace mini_broker::json
