#include <cctype>
#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/model/dialect.hpp"

namespace mini_broker {
namespace {

char java_capital(char letter) {
  return static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
}

std::string java_spelling(std::string_view name) {
  std::string camel;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] != '_') camel += at > 0 && name[at - 1] == '_' ? java_capital(name[at]) : name[at];
  }
  return camel;
}

// A key and a value: both as strings, or both as byte arrays.
struct JavaPair {
  JavaPair(const std::optional<std::string>& key, const std::optional<std::string>& value)
      : is_text(is_plain(key) && is_plain(value)), code(literal(key) + ", " + literal(value)) {}

  static bool is_plain(const std::optional<std::string>& bytes) {
    return !bytes || json::encode_name(*bytes) == *bytes;
  }
  [[nodiscard]] std::string literal(const std::optional<std::string>& bytes) const {
    if (!bytes) return "null";
    if (is_text) return json::prose_literal(*bytes);
    return fmt::format("java.util.Base64.getDecoder().decode(\"{}\")", json::to_base64(*bytes));
  }

  bool is_text;
  std::string code;
};

struct JavaLiteral {
  // The fixture passes names on as JSON has them, and Java reads the strings that we write there.
  std::string operator()(const std::string& name) const {
    return json::prose_literal(json::encode_name(name));
  }
  std::string operator()(bool flag) const { return fmt::to_string(flag); }
  std::string operator()(std::integral auto number) const {
    return fmt::format("{}{}", number, std::in_range<std::int32_t>(number) ? "" : "L");
  }
  std::string operator()(const Message& message) const {
    const JavaPair content(message.key, message.value);
    std::string text =
        fmt::format("Message.of{}({})", content.is_text ? "" : "Bytes", content.code);
    for (const Header& header : message.headers)
      text += fmt::format(".withHeader({})", JavaPair(header.key, header.value).code);
    if (message.partition) text += fmt::format(".withPartition({})", *message.partition);
    if (message.timestamp) text += fmt::format(".withTimestamp({})", (*this)(*message.timestamp));
    return text;
  }
  template <class Item>
  std::string operator()(const std::vector<Item>& items) const {
    std::vector<std::string> literals;
    for (const Item& item : items) literals.push_back((*this)(item));
    return fmt::format("List.of({})", fmt::join(literals, ", "));
  }
  template <class Mapped>
  std::string operator()(const std::map<std::string, Mapped>& entries) const {
    std::vector<std::string> literals;
    for (const auto& [key, value] : entries)
      literals.push_back(fmt::format("Map.entry({}, {})", (*this)(key), (*this)(value)));
    return fmt::format("Map.ofEntries({})", fmt::join(literals, ", "));
  }
};

std::string java_argument(const Arguments& given, const Parameter& parameter) {
  std::string text = std::visit(JavaLiteral{}, given.term().fields.find(parameter.field)->second);
  switch (parameter.type) {
    case ParameterType::partition:
      return fmt::format("new Partition({}, {})", JavaLiteral{}(given.text("topic")), text);
    case ParameterType::duration:
      return fmt::format("Duration.ofMillis({})", text);
    case ParameterType::stage:
      text = "Stage.";
      for (const char letter : given.text(parameter.field)) text += java_capital(letter);
      return text;
    default:
      return text;
  }
}

std::string java_plain_action(const Term& action) {
  std::string text = fmt::format("new Action(\"{}\"", action.name);
  for (const auto& [name, value] : action.fields)
    text += fmt::format(", \"{}\", {}", name, std::visit(JavaLiteral{}, value));
  return text + ')';
}

}  // namespace

// With its class before it, `fail` is never JUnit's.
const Dialect java_dialect{.point_prefix = "Points.",
                           .action_prefix = "Actions.",
                           .variable_prefix = "Rule ",
                           .statement_end = ";",
                           .gap = "null",
                           .plain_point = "new Point",
                           .spelling = java_spelling,
                           .argument = java_argument,
                           .plain_action = java_plain_action};

}  // namespace mini_broker
