#include <mini_broker/term.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/model/arguments.hpp"

namespace mini_broker {
namespace {

struct ValueText {
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(const std::vector<std::string>& texts) const {
    return fmt::format("[{}]", list_of(texts));
  }
  std::string operator()(const Assignment& assignment) const {
    return fmt::format("{{{}}}", describe(assignment));
  }
  std::string operator()(const std::vector<Message>& records) const {
    return std::to_string(records.size());
  }
  std::string operator()(const auto& plain) const { return fmt::format("{}", plain); }
};

}  // namespace

std::string to_string(const TopicPartition& partition) {
  return fmt::format("{}/{}", partition.topic, partition.partition);
}

std::vector<Message> numbered(std::int64_t count) {
  if (count < 0) refuse("numbered({}): the count is negative", count);
  std::vector<Message> messages(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < messages.size(); ++i) messages[i].value = std::to_string(i);
  return messages;
}

// Out of line, so that a test file need not instantiate the variant's members.
Term::Term() = default;
Term::Term(std::string name) : name(std::move(name)) {}
Term::Term(std::string name, std::map<std::string, Value, std::less<>> fields)
    : name(std::move(name)), fields(std::move(fields)) {}
Term::Term(const Term&) = default;
Term::Term(Term&&) noexcept = default;
Term& Term::operator=(const Term&) = default;
Term& Term::operator=(Term&&) noexcept = default;
Term::~Term() = default;

bool operator==(const Term& left, const Term& right) {
  return left.name == right.name && left.fields == right.fields;
}

std::string to_string(const Term& term) {
  std::vector<std::string> parts;
  const auto add = [&](const std::string& field, const Value& value) {
    parts.push_back(
        value == Value(true) ? field : fmt::format("{} {}", field, std::visit(ValueText{}, value)));
  };
  const Arguments given(term);
  const bool has_partition = given.has("topic") && given.has("partition");
  if (given.has("group")) add("group", term.fields.at("group"));
  if (has_partition) parts.push_back(to_string(given.partition()));
  if (given.has("record")) add("record", term.fields.at("record"));
  for (const auto& [field, value] : term.fields) {
    const bool shown = field == "group" || field == "record" ||
                       (has_partition && (field == "topic" || field == "partition"));
    if (!shown) add(field, value);
  }
  return printable(fmt::format("{}({})", term.name, fmt::join(parts, ", ")));
}

}  // namespace mini_broker
