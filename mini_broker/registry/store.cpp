#include "mini_broker/registry/store.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/registry/errors.hpp"
#include "mini_broker/registry/forms.hpp"

namespace mini_broker::registry {
namespace {

constexpr std::size_t max_subject_bytes = 4096;

template <class Value>
Value setting_for(const std::map<std::string, Value>& values, const std::string& subject,
                  Value otherwise) {
  auto found = values.find(subject);
  if (found == values.end()) found = values.find("");
  return found == values.end() ? otherwise : found->second;
}

void require_subject_name(const std::string& subject) {
  const auto is_control = [](unsigned char c) { return c < 0x20 || c == 0x7f; };
  if (!subject.empty() && subject.size() <= max_subject_bytes && json::is_utf8(subject) &&
      std::ranges::none_of(subject, is_control)) {
    return;
  }
  refuse(Code::invalid_subject,
         fmt::format(
             "Invalid subject {}: it must be 1 to {} bytes of UTF-8 without control characters",
             json::quote(subject), max_subject_bytes));
}

int next_number(int last) {
  if (last == std::numeric_limits<int>::max()) refuse(Code::not_permitted, "No number is left");
  return last + 1;
}

}  // namespace

Store::Store(const RegistryOptions& options)
    : default_level_(options.compatibility), on_change_(options.on_change) {
  for (std::size_t index = 0; index < options.replay.size(); ++index) {
    json::at_place(fmt::format("replay[{}]", index),
                   [&] { state_.apply(read_change(options.replay[index], state_)); });
  }
}

void Store::commit(Change change) {
  try {
    if (on_change_) on_change_(write_change(change));
  } catch (const std::exception& error) {
    refuse(Code::not_stored, fmt::format("The change was not stored: {}", error.what()));
  }
  state_.apply(std::move(change));
}

Compatibility Store::level(const std::string& subject) const {
  return setting_for(state_.levels, subject, default_level_);
}

Mode Store::mode(const std::string& subject) const {
  return setting_for(state_.modes, subject, Mode::read_write);
}

void Store::require_writable(const std::string& subject) const {
  if (mode(subject) == Mode::read_only) refuse(Code::not_permitted, "The mode is READONLY");
}

std::optional<int> Store::version_with(const std::string& subject, const Prepared& content,
                                       bool deleted) const {
  std::optional<int> found;
  const auto [first, last] = state_.ids_by_guid.equal_range(content.guid);
  for (auto entry = first; entry != last; ++entry) {
    const auto& uses = state_.schema(entry->second).uses;
    for (auto use = uses.lower_bound({subject, 0}); use != uses.end() && use->first == subject;
         ++use) {
      if (deleted || !state_.stored(*use).deleted) found = use->second;
    }
  }
  return found;
}

int Store::id_for(const Prepared& content) const {
  const auto known = state_.ids_by_guid.lower_bound(content.guid);
  const bool is_known = known != state_.ids_by_guid.end() && known->first == content.guid;
  return is_known ? known->second : next_number(state_.last_id);
}

int Store::add(const std::string& subject, const Schema& schema, const WantedNumbers& wanted) {
  require_subject_name(subject);
  Prepared content = state_.prepare(schema);
  if (const auto version = version_with(subject, content, /*deleted=*/false)) {
    if (!wanted.id || *wanted.id == state_.stored({subject, *version}).id) return *version;
  }
  require_writable(subject);
  const auto versions = state_.subjects.find(subject);
  const int last = versions == state_.subjects.end() ? 0 : versions->second.rbegin()->first;
  const int version = wanted.version ? *wanted.version : next_number(last);
  if (mode(subject) != Mode::import) {
    if (wanted.id || version - 1 != last) {
      refuse(Code::not_permitted, "Choosing an id or a version needs the mode IMPORT");
    }
    if (const auto reasons = incompatibilities(subject, content); !reasons.empty()) {
      refuse(Code::incompatible,
             fmt::format("The schema is incompatible with subject {} under {}: {}",
                         json::quote(subject), name_of(level(subject)), fmt::join(reasons, "; ")));
    }
  }
  const int id = wanted.id ? *wanted.id : id_for(content);
  AddVersion change{subject, version, id, std::move(content)};
  state_.require_free(change);
  commit(std::move(change));
  return version;
}

int Store::find(const std::string& subject, const Schema& schema, bool deleted) const {
  std::vector<int> numbers = state_.version_numbers(subject, deleted);
  std::ranges::reverse(numbers);
  const Prepared content = state_.prepare(schema);
  if (const auto version = version_with(subject, content, deleted)) return *version;
  // A serializer knows only the text, and learns the metadata and rules from the answer.
  if (schema.metadata.empty() && schema.rule_set.empty()) {
    for (const int number : numbers) {
      const Prepared& other = state_.schema(state_.stored({subject, number}).id).content;
      if (other.text_guid == content.text_guid) return number;
    }
  }
  refuse(Code::no_schema, fmt::format("Schema not found in subject {}", json::quote(subject)));
}

std::vector<std::string> Store::incompatibilities(const std::string& subject,
                                                  const Prepared& content,
                                                  std::optional<int> version) const {
  using enum Compatibility;
  const Compatibility level = this->level(subject);
  std::vector<int> numbers;
  if (version) {
    numbers = {state_.version_number(subject, *version, /*deleted=*/false)};
  } else if (state_.has_subject(subject, false) && !version_with(subject, content, false)) {
    numbers = state_.version_numbers(subject, /*deleted=*/false);
    if (level == backward || level == forward || level == full) numbers = {numbers.back()};
  }
  if (level == none) return {};
  std::ranges::reverse(numbers);

  std::map<Verdict, std::vector<std::string>> reasons;
  const auto note = [&](const Outcome& outcome, const std::string& direction) {
    for (const std::string& reason : outcome.reasons) {
      reasons[outcome.verdict].push_back(direction + ": " + reason);
    }
  };
  for (const int number : numbers) {
    const Prepared& old = state_.schema(state_.stored({subject, number}).id).content;
    if (old.text_guid == content.text_guid) continue;
    if (level != forward && level != forward_transitive) {
      note(content.parsed->reads(*old.parsed), fmt::format("reading version {}", number));
    }
    if (level != backward && level != backward_transitive) {
      note(old.parsed->reads(*content.parsed), fmt::format("read by version {}", number));
    }
    if (reasons.contains(Verdict::no)) return reasons[Verdict::no];
  }
  if (reasons.empty()) return {};
  refuse(
      Code::not_permitted,
      fmt::format("Cannot check {} compatibility with subject {}, so the schema is refused: {}. "
                  "Set the subject's compatibility to NONE to add it unchecked",
                  name_of(level), json::quote(subject), fmt::join(reasons.begin()->second, "; ")));
}

void Store::remove(DeleteVersions change) {
  require_writable(change.subject);
  for (const int version : change.versions) {
    const std::set<int> ids = state_.referrers({change.subject, version});
    if (ids.empty()) continue;
    refuse(Code::still_referenced,
           fmt::format("Version {} of subject {} is referenced by the schemas with ids {}", version,
                       json::quote(change.subject), fmt::join(ids, ", ")));
  }
  commit(std::move(change));
}

int Store::delete_version(const std::string& subject, int version, bool permanent) {
  const int number = state_.version_number(subject, version, permanent || version != -1);
  if (state_.stored({subject, number}).deleted != permanent) {
    refuse(permanent ? Code::version_not_soft_deleted : Code::version_soft_deleted,
           fmt::format("Version {} of subject {} {}", number, json::quote(subject),
                       permanent ? "must be soft-deleted first" : "is soft-deleted already"));
  }
  remove({subject, {number}, permanent});
  return number;
}

std::vector<int> Store::delete_subject(const std::string& subject, bool permanent) {
  std::vector<int> numbers = state_.version_numbers(subject, /*deleted=*/true);
  if (state_.has_subject(subject, /*deleted=*/false) == permanent) {
    refuse(permanent ? Code::subject_not_soft_deleted : Code::subject_soft_deleted,
           fmt::format("Subject {} {}", json::quote(subject),
                       permanent ? "must be soft-deleted first" : "is soft-deleted already"));
  }
  if (!permanent) numbers = state_.version_numbers(subject, /*deleted=*/false);
  remove({subject, numbers, permanent});
  return numbers;
}

void Store::set(const Setting<Compatibility>& setting) {
  if (!setting.subject.empty()) require_subject_name(setting.subject);
  require_writable(setting.subject);
  commit(setting);
}

void Store::set(const Setting<Mode>& setting) {
  if (!setting.subject.empty()) require_subject_name(setting.subject);
  commit(setting);
}

}  // namespace mini_broker::registry
