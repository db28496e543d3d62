#include <concepts>
#include <optional>
#include <ranges>
#include <string>
#include <variant>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/model/dialect.hpp"

namespace mini_broker {
namespace {

struct CppLiteral {
  std::string operator()(const std::string& text) const {
    std::string quoted = "\"";
    for (const unsigned char letter : text) {
      if (letter == '"' || letter == '\\') quoted += '\\';
      quoted += letter < ' ' || letter > '~' ? fmt::format("\\{:03o}", letter)
                                             : std::string(1, static_cast<char>(letter));
    }
    quoted += '"';
    const bool has_nul = text.find('\0') != std::string::npos;
    return has_nul ? fmt::format("std::string({}, {})", quoted, text.size()) : quoted;
  }
  std::string operator()(const std::optional<std::string>& text) const {
    return text ? (*this)(*text) : "std::nullopt";
  }
  std::string operator()(std::integral auto number) const { return fmt::to_string(number); }
  std::string operator()(const Header& header) const {
    return "Header" + (*this)(std::pair(header.key, header.value));
  }
  std::string operator()(const Message& message) const {
    std::string text = fmt::format("Message{{.key = {}, .value = {}", (*this)(message.key),
                                   (*this)(message.value));
    if (!message.headers.empty()) text += ", .headers = " + (*this)(message.headers);
    if (message.partition) text += fmt::format(", .partition = {}", *message.partition);
    if (message.timestamp) text += fmt::format(", .timestamp = {}", *message.timestamp);
    return text + '}';
  }
  template <class Key, class Mapped>
  std::string operator()(const std::pair<Key, Mapped>& entry) const {
    return fmt::format("{{{}, {}}}", (*this)(entry.first), (*this)(entry.second));
  }
  template <std::ranges::range Items>
  std::string operator()(const Items& items) const {
    std::vector<std::string> literals;
    for (const auto& item : items) literals.push_back((*this)(item));
    return fmt::format("{{{}}}", fmt::join(literals, ", "));
  }
};

std::string cpp_argument(const Arguments& given, const Parameter& parameter) {
  std::string text = std::visit(CppLiteral{}, given.term().fields.find(parameter.field)->second);
  switch (parameter.type) {
    case ParameterType::partition:
      return fmt::format("{{{}, {}}}", CppLiteral{}(given.text("topic")), text);
    case ParameterType::record:
      return fmt::format("Record{{{}}}", text);
    case ParameterType::offset:
      return fmt::format("Offset{{{}}}", text);
    case ParameterType::duration:
      return fmt::format("std::chrono::milliseconds{{{}}}", text);
    case ParameterType::stage:
      return "Stage::" + given.text(parameter.field);
    default:
      return text;
  }
}

std::string cpp_plain_action(const Term& action) {
  // Braces alone do not choose an alternative of Value.
  constexpr std::string_view types[std::variant_size_v<Value>] = {"",
                                                                  "",
                                                                  "",
                                                                  "std::vector<int>",
                                                                  "std::vector<std::string>",
                                                                  "Assignment",
                                                                  "std::vector<Message>",
                                                                  "Settings"};
  std::vector<std::string> fields;
  for (const auto& [name, value] : action.fields) {
    fields.push_back(fmt::format("{{\"{}\", {}{}}}", name, types[value.index()],
                                 std::visit(CppLiteral{}, value)));
  }
  return fmt::format("Action(\"{}\", {{{}}})", action.name, fmt::join(fields, ", "));
}

}  // namespace

const Dialect cpp_dialect{.variable_prefix = "const Rule ",
                          .statement_end = ";",
                          .gap = "{}",
                          .argument = cpp_argument,
                          .plain_action = cpp_plain_action};

}  // namespace mini_broker
