#include <cctype>
#include <concepts>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/model/dialect.hpp"

namespace mini_broker {
namespace {

std::string go_spelling(std::string_view name) {
  std::string exported;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool is_capital = at == 0 || name[at - 1] == '_' || name == "api" ||
                            (name.ends_with("_id") && at + 1 == name.size());
    const auto letter = static_cast<unsigned char>(name[at]);
    if (letter != '_') exported += static_cast<char>(is_capital ? std::toupper(letter) : letter);
  }
  return exported;
}

// The contents of a literal, whose type the caller writes before it.
struct GoLiteral {
  std::string operator()(const std::string& text) const {
    std::string quoted = "\"";
    for (const unsigned char byte : text) {
      const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
      quoted += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02x}", byte);
    }
    return quoted + '"';
  }
  std::string operator()(const std::optional<std::string>& bytes) const {
    return bytes ? fmt::format("[]byte({})", (*this)(*bytes)) : "nil";
  }
  std::string operator()(std::integral auto number) const { return fmt::to_string(number); }
  std::string operator()(const Header& header) const {
    return fmt::format("{{Key: {}, Value: {}}}", (*this)(header.key), (*this)(header.value));
  }
  std::string operator()(const Message& message) const {
    std::string text = fmt::format("minibroker.Message{{Key: {}, Value: {}", (*this)(message.key),
                                   (*this)(message.value));
    if (!message.headers.empty())
      text += ", Headers: []minibroker.Header" + (*this)(message.headers);
    if (message.timestamp)
      text += fmt::format(", Timestamp: time.UnixMilli({})", *message.timestamp);
    return text + (message.partition ? fmt::format("}}.To({})", *message.partition) : "}");
  }
  template <class Item>
  std::string operator()(const std::vector<Item>& items) const {
    std::vector<std::string> literals;
    for (const Item& item : items) literals.push_back((*this)(item));
    return fmt::format("{{{}}}", fmt::join(literals, ", "));
  }
  template <class Mapped>
  std::string operator()(const std::map<std::string, Mapped>& entries) const {
    std::vector<std::string> literals;
    for (const auto& [key, value] : entries)
      literals.push_back((*this)(key) + ": " + (*this)(value));
    return fmt::format("{{{}}}", fmt::join(literals, ", "));
  }
};

std::string go_value(const Value& value) {
  constexpr std::string_view types[std::variant_size_v<Value>] = {"",
                                                                  "",
                                                                  "",
                                                                  "[]int",
                                                                  "[]string",
                                                                  "minibroker.Assignment",
                                                                  "[]minibroker.Message",
                                                                  "map[string]string"};
  return std::string(types[value.index()]) + std::visit(GoLiteral{}, value);
}

std::string go_argument(const Arguments& given, const Parameter& parameter) {
  std::string text = go_value(given.term().fields.find(parameter.field)->second);
  switch (parameter.type) {
    case ParameterType::partition:
      return fmt::format("{}, {}", GoLiteral{}(given.text("topic")), text);
    case ParameterType::duration:
      return text + "*time.Millisecond";
    case ParameterType::stage:
      return "minibroker.Stage" + go_spelling(given.text(parameter.field));
    default:
      return text;
  }
}

std::string go_plain_action(const Term& action) {
  std::string text = fmt::format("minibroker.NewAction(\"{}\")", action.name);
  for (const auto& [name, value] : action.fields)
    text += fmt::format(".With(\"{}\", {})", name, go_value(value));
  return text;
}

}  // namespace

const Dialect go_dialect{.point_prefix = "minibroker.",
                         .action_prefix = "minibroker.",
                         .plain_point = "minibroker.NewPoint",
                         .spelling = go_spelling,
                         .argument = go_argument,
                         .plain_action = go_plain_action,
                         .assignment = ":=",
                         .chains_optional = true};

}  // namespace mini_broker
