#include "mini_broker/core/wire/api.hpp"
#include "tests/fuzz/broker/scene.hpp"

namespace mini_broker::fuzz {
namespace {

std::string any_text(std::string_view field, Choices& choices) {
  if (field == "topic") return choices.among(topic_names);
  if (field == "group") return choices.among(group_names);
  if (field == "transactional_id") return choices.among(transaction_names);
  if (field == "api") return std::string(name_of(choices.among(served_apis()).key));
  if (field == "principal") return choices.among({"ANONYMOUS", "*", "User:a", ""});
  if (field == "operation") return choices.among({"All", "Read", "Write", "Describe"});
  if (field == "host") return choices.one_in(2) ? choices.bytes(24) : "127.0.0.1";
  if (field == "resource")
    return choices.among({"topic:", "group:", "transactional_id:", "cluster"}) +
           (choices.one_in(4) ? choices.bytes(8) : choices.among({"*", "o*", "g", ""}));
  if (field == "stage" || field == "stop_at")
    return to_string(static_cast<Stage>(choices.below(5)));
  if (field == "error" || field == "fail_earlier_commits")
    return std::string(choices.among(protocol::error_names()));
  return choices.among(client_names);
}

std::int64_t any_number(std::string_view field, Choices& choices) {
  if (choices.one_in(16)) return choices.hostile_number();
  if (field == "ms") return choices.among<std::int64_t>({1, 600, 46'000, 400'000, 700'000'000});
  const bool from_one = field == "node" || field == "to" || field == "times" || field == "after";
  return choices.below(3) + (from_one ? 1 : 0);
}

Value any_value(std::string_view field, FieldType type, Choices& choices) {
  switch (type) {
    case FieldType::flag:
      return !choices.one_in(4);
    case FieldType::number:
      return any_number(field, choices);
    case FieldType::text:
      return any_text(field, choices);
    case FieldType::numbers:
      return choices.among<std::vector<int>>({{2, 3}, {1}, {3, 1, 2}, {3}, {1, 2}});
    case FieldType::texts:
      return std::vector<std::string>{choices.among(topic_names)};
    case FieldType::assignment: {
      Assignment members;
      for (int number = choices.below(2); number >= 0; --number)
        members[choices.among(client_names)]["orders"].push_back(number);
      return members;
    }
    case FieldType::records: {
      std::vector<Message> records = numbered(1 + choices.below(4));
      records[0] = {"k", std::nullopt, {{"h", "v"}}, choices.below(2), choices.hostile_number()};
      return records;
    }
    case FieldType::settings:
      return any_settings(true, choices);
  }
  return {};
}

}  // namespace

Term any_term(TermKind kind, Choices& choices) {
  static const std::vector<Word> words[] = {words_of(TermKind::point), words_of(TermKind::action),
                                            words_of(TermKind::condition)};
  const Word& word = choices.among(words[static_cast<int>(kind)]);
  Term term{std::string(word.name)};
  const auto add = [&](std::string_view field) {
    term.fields.emplace(field, any_value(field, type_of_field(kind, word.name, field), choices));
  };
  for (const std::string_view field : word.required) add(field);
  for (const std::string_view field : word.optional) {
    if (choices.one_in(kind == TermKind::action ? 2 : 8)) add(field);
  }
  if (kind != TermKind::action && term.fields.contains("record")) add("partition");
  if (word.name == "set_quota") {
    term.fields["config"] = Settings{{choices.among({"producer_byte_rate", "consumer_byte_rate"}),
                                      choices.one_in(4) ? choices.bytes(24) : "20"}};
  }
  if (term.fields.contains("partition")) add("topic");
  return term;
}

RuleSpec any_rule(Choices& choices) {
  RuleSpec rule;
  static_cast<Term&>(rule.when) = any_term(TermKind::point, choices);
  do {
    static_cast<Term&>(rule.then.emplace_back()) = any_term(TermKind::action, choices);
  } while (choices.one_in(4));
  return rule;
}

Settings any_settings(bool of_topic, Choices& choices) {
  const Setting& setting = choices.among(of_topic ? topic_settings() : broker_settings());
  std::string value = choices.among(
      {"1", "0", "2", "true", "compact", "compact,delete", "zstd", "LogAppendTime", "a,b,a"});
  if (setting.type == Setting::Type::int32 || setting.type == Setting::Type::int64)
    value = std::to_string(choices.one_in(2) ? choices.hostile_number() : choices.below(4));
  return {{std::string(setting.name), value}};
}

}  // namespace mini_broker::fuzz
