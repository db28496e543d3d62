#include "mini_broker/registry/store.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/registry/errors.hpp"
#include "mini_broker/registry/forms.hpp"
#include "mini_broker/registry/metadata.hpp"

namespace mini_broker::registry {
namespace {

constexpr std::size_t max_subject_bytes = 4096;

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

bool is_blank(const std::string& text) {
  return text.find_first_not_of(" \t\r\n") == std::string::npos;
}

bool has_same_text(const Prepared& given, const Prepared& stored) {
  const auto key = [](const SchemaReference& each) {
    return std::tie(each.name, each.subject, each.version);
  };
  return std::ranges::equal(given.schema.references, stored.schema.references, {}, key, key)
             ? given.parsed->finds(*stored.parsed)
             : given.parsed->inlines(*stored.parsed);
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

Config Store::config(const std::string& subject) const {
  Config merged;
  for (const std::string& scope : {std::string(), subject}) {
    const auto found = state_.configs.find(scope);
    if (found == state_.configs.end()) continue;
    // As in Confluent's registry, settings without a level do not inherit the registry's.
    merged.level.reset();
    merged.update(found->second);
  }
  merged.level = merged.level.value_or(default_level_);
  return merged;
}

Mode Store::mode(const std::string& subject) const {
  const auto own = state_.modes.find(subject);
  const auto shared = state_.modes.find("");
  const Mode general = shared == state_.modes.end() ? Mode::read_write : shared->second;
  return own == state_.modes.end() || general == Mode::read_only_override ? general : own->second;
}

void Store::require_writable(const std::string& subject) const {
  const Mode now = mode(subject);
  if (now != Mode::read_only && now != Mode::read_only_override) return;
  refuse(Code::not_permitted, fmt::format("The mode is {}", name_of(now)));
}

Prepared Store::prepare(const std::string& subject, const Schema& schema, bool normalize) const {
  return state_.prepare(schema, mode(subject) != Mode::import &&
                                    (normalize || config(subject).normalize.value_or(false)));
}

const Schema* Store::latest(const std::string& subject) const {
  if (!state_.has_subject(subject, /*deleted=*/false)) return nullptr;
  return &state_.content({subject, state_.version_number(subject, -1, /*deleted=*/false)}).schema;
}

// A new version takes from the latest one whatever it does not bring itself, even its text.
void Store::complete(const std::string& subject, Schema& schema, int version,
                     bool is_asked_for) const {
  if (const Schema* former = latest(subject)) {
    if (is_blank(schema.text))
      std::tie(schema.text, schema.type, schema.references) =
          std::tie(former->text, former->type, former->references);
    inherit_metadata(schema, *former);
  }
  refusing_as_invalid_schema([&] {
    if (is_asked_for || metadata_property(schema, version_property))
      set_metadata_property(schema, version_property, std::to_string(version));
  });
}

std::optional<int> Store::version_with(const std::string& subject, const Prepared& content,
                                       bool deleted) const {
  if (!state_.has_subject(subject, deleted)) return {};
  std::vector<int> numbers = state_.version_numbers(subject, deleted);
  std::ranges::reverse(numbers);
  for (const int number : numbers) {
    const Prepared& stored = state_.content({subject, number});
    if (has_same_text(content, stored) && metadata_finds(content.schema, stored.schema, number))
      return number;
  }
  return {};
}

// The version that makes an `add` needless.
std::optional<int> Store::present(const std::string& subject, const Prepared& content,
                                  const AddOptions& options) const {
  const auto found = version_with(subject, content, /*deleted=*/false);
  if (!found || (options.id && *options.id != state_.stored({subject, *found}).id)) return {};
  if (!options.version) return found;
  const int wanted = *options.version == -1 ? state_.version_number(subject, -1, /*deleted=*/false)
                                            : *options.version;
  const auto& versions = state_.subjects.at(subject);
  const auto same = versions.find(wanted);
  const bool has_it =
      same != versions.end() && !same->second.deleted && same->second.id == versions.at(*found).id;
  return has_it && (options.id || *options.version == -1) ? std::optional(wanted) : std::nullopt;
}

int Store::id_for(const Prepared& content) const {
  const auto known = state_.ids_by_digest.lower_bound(content.digest);
  const bool is_known = known != state_.ids_by_digest.end() && known->first == content.digest;
  return is_known ? known->second : next_number(state_.last_id);
}

int Store::add(const std::string& subject, Schema schema, const AddOptions& options) {
  require_subject_name(subject);
  std::optional<Prepared> content;
  if (!is_blank(schema.text) || latest(subject) == nullptr) {
    content = prepare(subject, schema, options.normalize);
    if (const auto version = present(subject, *content, options)) return *version;
  }
  require_writable(subject);
  const bool is_import = mode(subject) == Mode::import;
  if (is_import != options.id.has_value()) {
    refuse(Code::not_permitted, is_import ? "In the mode IMPORT, a schema needs an id"
                                          : "Choosing an id needs the mode IMPORT");
  }
  const Versions none;
  const Versions& versions = state_.subjects.contains(subject) ? state_.subjects.at(subject) : none;
  const int last = versions.empty() ? 0 : versions.rbegin()->first;
  const int version = options.version > 0 ? *options.version : next_number(last);
  if (!is_import) complete(subject, schema, version, options.version.has_value());
  if (!content || content->schema.metadata != schema.metadata ||
      content->schema.rule_set != schema.rule_set) {
    content = prepare(subject, schema, options.normalize);
    if (const auto known = options.version ? std::nullopt : present(subject, *content, options))
      return *known;
  }
  if (!is_import) {
    if (const auto reasons = compare(subject, *content, {}); !reasons.empty()) {
      refuse(Code::incompatible,
             fmt::format("The schema is incompatible with subject {} under {}: {}",
                         json::quote(subject), name_of(*config(subject).level),
                         fmt::join(reasons, "; ")));
    }
    if (version - 1 != last)
      refuse(Code::invalid_schema,
             fmt::format("Invalid schema: version {} does not follow version {}", version, last));
  }
  const int id = options.id ? *options.id : id_for(*content);
  AddVersion change{subject, version, id, std::move(*content)};
  for (const auto& [number, old] : versions) {
    if (old.deleted && old.id == id && number < version &&
        state_.referrers({subject, number}, /*deleted=*/true).empty())
      change.replaces.push_back(number);
  }
  state_.require_free(change);
  commit(std::move(change));
  return version;
}

int Store::find(const std::string& subject, const Schema& schema, bool deleted,
                bool normalize) const {
  static_cast<void>(state_.version_numbers(subject, deleted));
  Prepared content = prepare(subject, schema, normalize);
  if (const auto version = version_with(subject, content, deleted)) return *version;
  // A serializer knows only the text, and learns the metadata and rules from the answer.
  if (const Schema* former = latest(subject)) inherit_metadata(content.schema, *former);
  if (const auto version = version_with(subject, content, deleted)) return *version;
  refuse(Code::no_schema, fmt::format("Schema not found in subject {}", json::quote(subject)));
}

bool Store::holds(const std::string& subject, const Schema& schema) const {
  return version_with(subject, prepare(subject, schema, /*normalize=*/false), /*deleted=*/false)
      .has_value();
}

std::vector<std::string> Store::incompatibilities(const std::string& subject, const Schema& schema,
                                                  std::optional<int> version,
                                                  bool normalize) const {
  return compare(subject, prepare(subject, schema, normalize), version);
}

// The latest first.
std::vector<int> Store::versions_to_compare(const std::string& subject, const Schema& schema,
                                            std::optional<int> version) const {
  using enum Compatibility;
  const Config settings = config(subject);
  std::vector<int> numbers;
  if (version) {
    numbers = {state_.version_number(subject, *version, /*deleted=*/false)};
  } else if (state_.has_subject(subject, /*deleted=*/false)) {
    numbers = state_.version_numbers(subject, /*deleted=*/false);
  }
  if (settings.level == none) return {};
  std::ranges::reverse(numbers);
  std::erase_if(numbers, [&](int number) {
    return settings.group &&
           metadata_property(state_.content({subject, number}).schema, *settings.group) !=
               metadata_property(schema, *settings.group);
  });
  if (settings.level == backward || settings.level == forward || settings.level == full)
    numbers.resize(std::min<std::size_t>(numbers.size(), 1));
  return numbers;
}

std::vector<std::string> Store::compare(const std::string& subject, const Prepared& content,
                                        std::optional<int> version) const {
  using enum Compatibility;
  if (const std::string objection = content.parsed->objection(); !objection.empty())
    refuse(Code::invalid_schema, "Invalid schema: " + objection);
  const Compatibility level = *config(subject).level;
  const Policy policy = config(subject).policy.value_or(Policy::strict);
  std::map<Verdict, std::vector<std::string>> reasons;
  const auto note = [&](const Outcome& outcome, const std::string& direction) {
    for (const std::string& reason : outcome.reasons) {
      reasons[outcome.verdict].push_back(direction + ": " + reason);
    }
  };
  for (const int number : versions_to_compare(subject, content.schema, version)) {
    const Prepared& old = state_.content({subject, number});
    if (has_same_text(content, old)) continue;
    if (level != forward && level != forward_transitive) {
      note(content.parsed->reads(*old.parsed, policy), fmt::format("reading version {}", number));
    }
    if (level != backward && level != backward_transitive) {
      note(old.parsed->reads(*content.parsed, policy), fmt::format("read by version {}", number));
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

void Store::require_unreferenced(const DeleteVersions& change, bool whole_subject) const {
  for (const int version : change.versions) {
    for (const SubjectVersion& other :
         state_.referrers({change.subject, version}, change.permanent)) {
      if (whole_subject && other.first == change.subject) continue;
      refuse(
          Code::still_referenced,
          fmt::format("Version {} of subject {} is referenced by version {} of subject {}", version,
                      json::quote(change.subject), other.second, json::quote(other.first)));
    }
  }
}

int Store::delete_version(const std::string& subject, int version, bool permanent) {
  const int number = state_.version_number(subject, version, permanent || version != -1);
  if (state_.stored({subject, number}).deleted != permanent) {
    refuse(permanent ? Code::version_not_soft_deleted : Code::version_soft_deleted,
           fmt::format("Version {} of subject {} {}", number, json::quote(subject),
                       permanent ? "must be soft-deleted first" : "is soft-deleted already"));
  }
  const DeleteVersions change{
      subject, {number}, permanent, permanent && state_.subjects.at(subject).size() == 1};
  require_writable(subject);
  require_unreferenced(change, /*whole_subject=*/false);
  commit(change);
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
  const DeleteVersions change{subject, numbers, permanent, permanent};
  require_writable(subject);
  require_unreferenced(change, /*whole_subject=*/true);
  commit(change);
  return numbers;
}

void Store::configure(const std::string& subject, const Config& changes) {
  if (!subject.empty()) require_subject_name(subject);
  require_writable(subject);
  Config own = state_.configs.contains(subject) ? state_.configs.at(subject) : Config{};
  own.update(changes);
  commit(Setting<Config>{subject, own});
}

void Store::clear_config(const std::string& subject) {
  require_writable(subject);
  commit(Setting<Config>{subject});
}

// Soft-deleted versions go for good, so that the import may use their ids.
void Store::clear_for_import(const std::string& subject) {
  std::vector<DeleteVersions> changes;
  for (const auto& [name, versions] : state_.subjects) {
    if (!subject.empty() && name != subject) continue;
    if (state_.has_subject(name, /*deleted=*/false)) {
      refuse(Code::not_permitted,
             fmt::format("Subject {} has versions, so the mode IMPORT needs force=true",
                         json::quote(name)));
    }
    changes.push_back({name, state_.version_numbers(name, /*deleted=*/true), /*permanent=*/true});
  }
  for (const DeleteVersions& change : changes)
    require_unreferenced(change, /*whole_subject=*/false);
  for (const DeleteVersions& change : changes) commit(change);
}

void Store::set_mode(const Setting<Mode>& setting, bool force) {
  if (!setting.subject.empty()) require_subject_name(setting.subject);
  if (setting.value == Mode::import && mode(setting.subject) != Mode::import && !force)
    clear_for_import(setting.subject);
  commit(setting);
}

}  // namespace mini_broker::registry
