#include <concepts>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/model/dialect.hpp"

namespace mini_broker {
namespace {

std::string python_bytes(const std::optional<std::string>& bytes) {
  if (!bytes) return "None";
  std::string quoted = "b\"";
  for (const unsigned char byte : *bytes) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
    quoted += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02x}", byte);
  }
  return quoted + '"';
}

struct PythonLiteral {
  // The package passes names on as JSON has them, and Python reads JSON's strings.
  std::string operator()(const std::string& name) const {
    return json::prose_literal(json::encode_name(name));
  }
  std::string operator()(std::integral auto number) const { return fmt::to_string(number); }
  std::string operator()(const Header& header) const {
    return fmt::format("({}, {})", python_bytes(header.key), python_bytes(header.value));
  }
  std::string operator()(const Message& message) const {
    std::string text = "mb.Message(" + python_bytes(message.value);
    if (message.key) text += ", key=" + python_bytes(message.key);
    if (!message.headers.empty()) text += ", headers=" + (*this)(message.headers);
    if (message.partition) text += fmt::format(", partition={}", *message.partition);
    if (message.timestamp) text += fmt::format(", timestamp={}", *message.timestamp);
    return text + (as_json ? ").to_json()" : ")");
  }
  template <class Item>
  std::string operator()(const std::vector<Item>& items) const {
    std::vector<std::string> literals;
    for (const Item& item : items) literals.push_back((*this)(item));
    return fmt::format("[{}]", fmt::join(literals, ", "));
  }
  template <class Mapped>
  std::string operator()(const std::map<std::string, Mapped>& entries) const {
    std::vector<std::string> literals;
    for (const auto& [key, value] : entries)
      literals.push_back((*this)(key) + ": " + (*this)(value));
    return fmt::format("{{{}}}", fmt::join(literals, ", "));
  }

  bool as_json = false;
};

std::string python_argument(const Arguments& given, const Parameter& parameter) {
  std::string text = std::visit(PythonLiteral{}, given.term().fields.find(parameter.field)->second);
  if (parameter.type != ParameterType::partition) return text;
  return fmt::format("({}, {})", PythonLiteral{}(given.text("topic")), text);
}

std::string python_plain_action(const Term& action) {
  std::string text = fmt::format("mb.Action(\"{}\"", action.name);
  for (const auto& [name, value] : action.fields)
    text += fmt::format(", {}={}", name, std::visit(PythonLiteral{.as_json = true}, value));
  return text + ')';
}

}  // namespace

// Bare names such as `request` would hide a test's own.
const Dialect python_dialect{.imports = "import mini_broker as mb\n",
                             .point_prefix = "mb.",
                             .action_prefix = "mb.",
                             .plain_point = "mb.Point",
                             .argument = python_argument,
                             .plain_action = python_plain_action};

}  // namespace mini_broker
