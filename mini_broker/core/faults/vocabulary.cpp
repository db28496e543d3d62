#include "mini_broker/model/vocabulary.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/faults/actions/action_table.hpp"
#include "mini_broker/core/faults/condition_table.hpp"
#include "mini_broker/core/faults/point_table.hpp"
#include "mini_broker/core/wire/api.hpp"
#include "mini_broker/model/arguments.hpp"

namespace mini_broker {
namespace {

constexpr std::int64_t largest_int = std::numeric_limits<int>::max();
// Offsets get 1 added, and times are kept in microseconds.
constexpr std::int64_t largest_offset = std::numeric_limits<std::int64_t>::max() - 1;
constexpr std::int64_t century_ms = 100LL * 366 * 24 * 3600 * 1000;

// A field means the same wherever it stands.
struct FieldEntry {
  std::string_view name;
  FieldType type;
  std::int64_t least = 0;
  std::int64_t most = largest_int;
};

constexpr FieldEntry field_table[] = {
    {"after", FieldType::number, 1},
    {"always", FieldType::flag},
    {"api", FieldType::text},
    {"before", FieldType::number, 0, largest_offset},
    {"client", FieldType::text},
    {"config", FieldType::settings},
    {"count", FieldType::number},
    {"deliver_through", FieldType::number, 0, largest_offset},
    {"error", FieldType::text},
    {"fail_earlier_commits", FieldType::text},
    {"gate", FieldType::text},
    {"generation", FieldType::number},
    {"group", FieldType::text},
    {"log_end", FieldType::number, 0, largest_offset},
    {"member", FieldType::text},
    {"members", FieldType::assignment},
    {"ms", FieldType::number, 0, century_ms},
    {"no_ceiling", FieldType::flag},
    {"node", FieldType::number, 1},
    {"offset", FieldType::number, 0, largest_offset},
    {"optional", FieldType::flag},
    {"partition", FieldType::number},
    {"record", FieldType::number, 0, largest_offset},
    {"records", FieldType::records},
    {"replicas", FieldType::numbers},
    {"rule", FieldType::number, 1},
    {"skip", FieldType::number},
    {"stage", FieldType::text},
    {"stop_at", FieldType::text},
    {"times", FieldType::number, 1},
    {"to", FieldType::number, 1},
    {"topic", FieldType::text},
    {"topics", FieldType::texts},
    {"transactional_id", FieldType::text},
};

constexpr std::string_view kind_names[] = {"point", "action", "condition"};
constexpr std::string_view stage_names[] = {"replicas_added", "caught_up", "in_sync",
                                            "leader_moved", "completed"};

template <class Table>
std::vector<Word> words_in(const Table& table) {
  std::vector<Word> words;
  words.reserve(table.size());
  for (const auto& entry : table) words.push_back(entry.word);
  return words;
}

const std::vector<Word>& known_words(TermKind kind) {
  static const std::vector<Word> words[] = {words_in(point_table()), words_in(action_table()),
                                            words_in(condition_table())};
  return words[static_cast<int>(kind)];
}

const FieldEntry& field_entry(TermKind kind, std::string_view name, std::string_view field) {
  const Word& word = word_named(kind, name);
  if (std::ranges::count(word.required, field) + std::ranges::count(word.optional, field) == 0) {
    std::vector<std::string_view> fields = word.required;
    fields.insert(fields.end(), word.optional.begin(), word.optional.end());
    refuse("{} has no field \"{}\"; its fields are {}", name, field, list_of(fields));
  }
  const auto* entry = std::ranges::find(field_table, field, &FieldEntry::name);
  invariant(entry != std::end(field_table), "the field {} has no type", field);
  return *entry;
}

void check_choice(const Term& term, const std::string& field, const std::string& value,
                  const std::vector<std::string_view>& choices) {
  if (std::ranges::count(choices, value) != 0) return;
  refuse("{}: \"{}\" is \"{}\"; the choices are {}", term.name, field, value, list_of(choices));
}

void check_text(const Term& term, const std::string& field, const std::string& value) {
  if (value.empty()) refuse("{}: \"{}\" is empty", term.name, field);
  if (field == "error" || field == "fail_earlier_commits") {
    auto names = protocol::error_names();
    std::erase(names, name_of(ErrorCode::none));
    check_choice(term, field, value, names);
  } else if (field == "api") {
    std::vector<std::string_view> names;
    for (const Api& api : served_apis()) names.push_back(name_of(api.key));
    check_choice(term, field, value, names);
  } else if (field == "stage" || field == "stop_at") {
    check_choice(term, field, value, {std::begin(stage_names), std::end(stage_names)});
  }
}

void check_assignment(const Term& term, const Assignment& assignment) {
  std::map<std::string_view, std::map<int, std::string_view>> owners;
  for (const auto& [member, partitions] : assignment) {
    for (const auto& [topic, numbers] : partitions) {
      auto& of_topic = owners[topic];
      for (const int number : numbers) {
        if (number < 0)
          refuse("{}: \"members\" gives {} partition {} of {}", term.name, member, number, topic);
        const auto [owner, is_new] = of_topic.try_emplace(number, member);
        if (is_new) continue;
        refuse("{}: \"members\" gives {} twice, to {} and to {}", term.name,
               TopicPartition{topic, number}, owner->second, member);
      }
    }
  }
}

}  // namespace

std::vector<Word> words_of(TermKind kind) { return known_words(kind); }

const Word& word_named(TermKind kind, std::string_view name) {
  const std::vector<Word>& words = known_words(kind);
  const auto found = std::ranges::find(words, name, &Word::name);
  if (found != words.end()) return *found;
  std::vector<std::string_view> names;
  names.reserve(words.size());
  for (const Word& word : words) names.push_back(word.name);
  refuse("unknown {} \"{}\"; the choices are {}", kind_names[static_cast<int>(kind)], name,
         list_of(names));
}

FieldType type_of_field(TermKind kind, std::string_view name, std::string_view field) {
  return field_entry(kind, name, field).type;
}

void check_fields(TermKind kind, const Term& term) {
  word_named(kind, term.name);
  for (const auto& [field, value] : term.fields) {
    const FieldEntry& entry = field_entry(kind, term.name, field);
    if (value.index() != static_cast<std::size_t>(entry.type)) {
      refuse("{}: \"{}\" has the wrong type", term.name, field);
    }
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      if (*number >= entry.least && *number <= entry.most) continue;
      refuse("{}: \"{}\" is {}, but must be from {} to {}", term.name, field, *number, entry.least,
             entry.most);
    }
    if (const auto* text = std::get_if<std::string>(&value)) check_text(term, field, *text);
    if (const auto* assignment = std::get_if<Assignment>(&value))
      check_assignment(term, *assignment);
  }
  if (kind == TermKind::action) return;
  const Arguments given(term);
  if (given.has("record") && !(given.has("topic") && given.has("partition"))) {
    refuse("{}: \"record\" needs \"topic\" and \"partition\"", term.name);
  }
  if (given.has("partition") && !given.has("topic"))
    refuse("{}: \"partition\" needs \"topic\"", term.name);
}

void check_complete(TermKind kind, const Term& term) {
  for (const std::string_view field : word_named(kind, term.name).required) {
    if (!term.fields.contains(field)) refuse("{} needs \"{}\"", term.name, field);
  }
}

std::string to_string(Stage stage) { return std::string(stage_names[static_cast<int>(stage)]); }

std::optional<Stage> Arguments::stage(std::string_view field) const {
  if (!has(field)) return std::nullopt;
  return static_cast<Stage>(std::ranges::find(stage_names, text(field)) - std::begin(stage_names));
}

}  // namespace mini_broker
