// Writes rules as the C++ that declares them.
#include <mini_broker/explore.hpp>

#include <algorithm>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <mini_broker/json.hpp>

namespace mini_broker {
namespace {

using Parameters = std::vector<std::string_view>;

// The functions that plans use. "partition" takes the topic with it.
const Parameters* parameters_of(const Term& term) {
  static const Parameters record{"partition", "record"};
  static const Parameters read{"group", "partition", "record"};
  static const Parameters group{"group"};
  static const Parameters member{"group", "member"};
  static const Parameters transaction{"transactional_id"};
  static const std::map<std::string_view, Parameters> table{
      {"about_to_append", record},
      {"appended", record},
      {"about_to_deliver", read},
      {"delivered", read},
      {"about_to_commit", read},
      {"committed", read},
      {"processed", read},
      {"member_joining", group},
      {"rebalance_started", group},
      {"about_to_assign", group},
      {"group_stable", group},
      {"about_to_commit_transaction", transaction},
      {"transaction_committed", transaction},
      {"about_to_abort_transaction", transaction},
      {"transaction_aborted", transaction},
      {"request", {"api"}},
      {"reply", {"api"}},
      {"rebalance", group},
      {"evict_member", member},
      {"add_member", {"group", "member", "topics"}},
      {"remove_member", member},
      {"assign", {"group", "members"}},
      {"move_coordinator", group},
      {"lose_commits", {"group", "count"}},
      {"expire_offsets", group},
      {"abort_transaction", transaction},
      {"move_transaction_coordinator", transaction},
      {"move_leader", {"partition", "to"}},
      {"elect_unclean", {"partition", "to", "log_end"}},
      {"disconnect", {"client"}},
      {"crash", {"client"}}};
  const auto found = table.find(term.name);
  if (found == table.end()) return nullptr;
  const bool delivery = term.name == "about_to_deliver" || term.name == "delivered";
  return delivery && !term.fields.contains("group") ? &record : &found->second;
}

struct Literal {
  std::string operator()(const std::string& text) const {
    std::string quoted = "\"";
    for (const unsigned char letter : text) {
      if (letter == '"' || letter == '\\') quoted += '\\';
      quoted += letter < ' ' || letter > '~' ? fmt::format("\\{:03o}", letter)
                                             : std::string(1, static_cast<char>(letter));
    }
    return quoted + '"';
  }
  std::string operator()(bool /*flag*/) const { return {}; }
  std::string operator()(int number) const { return std::to_string(number); }
  std::string operator()(std::int64_t number) const { return std::to_string(number); }
  std::string operator()(const Message& /*message*/) const { return "{}"; }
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

// Takes the field out of the term, and returns it as an argument.
std::optional<std::string> take_argument(Term& term, std::string_view field) {
  const auto found = term.fields.find(field);
  if (found == term.fields.end() || found->second == Value(false)) return std::nullopt;
  std::string text = std::visit(Literal{}, found->second);
  term.fields.erase(found);
  if (field == "partition")
    return fmt::format("{{{}, {}}}", take_argument(term, "topic").value_or("\"\""), text);
  if (field == "record" || field == "deliver_through") return fmt::format("Record{{{}}}", text);
  if (field == "log_end") return fmt::format("Offset{{{}}}", text);
  return field == "after" ? "rule" + text : text;
}

std::optional<std::string> take_call(Term& term) {
  const Parameters* parameters = parameters_of(term);
  if (parameters == nullptr) return std::nullopt;
  std::vector<std::string> arguments;
  for (const std::string_view field : *parameters)
    arguments.push_back(take_argument(term, field).value_or("{}"));
  while (!arguments.empty() && arguments.back() == "{}") arguments.pop_back();
  return fmt::format("{}({})", term.name, fmt::join(arguments, ", "));
}

std::string take_methods(Term& term, const Parameters& methods) {
  std::string text;
  for (const std::string_view method : methods) {
    if (const auto argument = take_argument(term, method))
      text += fmt::format(".{}({})", method, *argument);
  }
  return text;
}

// Nothing if the rule has a word or field that this cannot write.
std::optional<std::string> as_when(RuleSpec rule) {
  const auto point = take_call(rule.when);
  if (!point) return std::nullopt;
  const std::string filters =
      take_methods(rule.when, {"client", "member", "group", "partition", "topic", "node"});
  const std::string options = take_methods(
      rule.when, {"after", "skip", "times", "always", "optional", "deliver_through", "no_ceiling"});
  std::vector<std::string> actions;
  for (Action& action : rule.then) {
    const auto call = take_call(action);
    if (!call || !action.fields.empty()) return std::nullopt;
    actions.push_back(*call);
  }
  if (!rule.when.fields.empty()) return std::nullopt;
  return fmt::format("kafka.when({}{}){}.then({})", *point, filters, options,
                     fmt::join(actions, ", "));
}

}  // namespace

std::string to_cpp(const Schedule& schedule) {
  std::string text;
  std::int64_t number = 0;
  for (const RuleSpec& rule : schedule.rules) {
    const Value own_number = ++number;
    const bool is_awaited = std::ranges::any_of(schedule.rules, [&](const RuleSpec& other) {
      const auto after = other.when.fields.find("after");
      return after != other.when.fields.end() && after->second == own_number;
    });
    if (is_awaited) text += fmt::format("const Rule rule{} = ", number);
    text += as_when(rule).value_or(
        fmt::format("kafka.add_rule(rule_from_json({}))", Literal{}(to_json(rule))));
    const bool crashes = std::ranges::count(rule.then, "crash", &Action::name) > 0;
    text +=
        crashes ? ";  // Then stop the service, restore and advance, and start it again.\n" : ";\n";
  }
  return text;
}

}  // namespace mini_broker
