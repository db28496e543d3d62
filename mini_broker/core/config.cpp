#include "mini_broker/core/config.hpp"

#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <optional>
#include <vector>

namespace mini_broker {
namespace {

using Kind = Setting::Type;
constexpr std::string_view never = "9223372036854775807";
constexpr auto no_least = std::numeric_limits<std::int64_t>::min();

constexpr Setting topic_table[] = {
    {"cleanup.policy", Kind::list, "delete", "log.cleanup.policy", 0, "compact delete "},
    {"compression.gzip.level", Kind::int32, "-1", "", -1},
    {"compression.lz4.level", Kind::int32, "9", "", 1},
    {"compression.type", Kind::text, "producer", "compression.type", 0,
     "uncompressed zstd lz4 snappy gzip producer "},
    {"compression.zstd.level", Kind::int32, "3", "", -131072},
    {"delete.retention.ms", Kind::int64, "86400000", "log.cleaner.delete.retention.ms"},
    {"file.delete.delay.ms", Kind::int64, "60000"},
    {"flush.messages", Kind::int64, never, "", 1},
    {"flush.ms", Kind::int64, never},
    {"follower.replication.throttled.replicas", Kind::list, ""},
    {"index.interval.bytes", Kind::int32, "4096"},
    {"leader.replication.throttled.replicas", Kind::list, ""},
    {"local.retention.bytes", Kind::int64, "-2", "", -2},
    {"local.retention.ms", Kind::int64, "-2", "", -2},
    {"max.compaction.lag.ms", Kind::int64, never, "", 1},
    {"max.message.bytes", Kind::int32, "1048588", "message.max.bytes"},
    {"message.timestamp.after.max.ms", Kind::int64, "3600000",
     "log.message.timestamp.after.max.ms"},
    {"message.timestamp.before.max.ms", Kind::int64, never, "log.message.timestamp.before.max.ms"},
    {"message.timestamp.type", Kind::text, "CreateTime", "log.message.timestamp.type", 0,
     "CreateTime LogAppendTime "},
    {"min.cleanable.dirty.ratio", Kind::ratio, "0.5"},
    {"min.compaction.lag.ms", Kind::int64, "0", "log.cleaner.min.compaction.lag.ms"},
    {"min.insync.replicas", Kind::int32, "1", "min.insync.replicas", 1},
    {"preallocate", Kind::flag, "false"},
    {"remote.log.copy.disable", Kind::flag, "false"},
    {"remote.log.delete.on.disable", Kind::flag, "false"},
    {"remote.storage.enable", Kind::flag, "false"},
    {"retention.bytes", Kind::int64, "-1", "log.retention.bytes", no_least},
    {"retention.ms", Kind::int64, "604800000", "log.retention.ms", -1},
    {"segment.bytes", Kind::int32, "1073741824", "", 1048576},
    {"segment.index.bytes", Kind::int32, "10485760", "", 4},
    {"segment.jitter.ms", Kind::int64, "0"},
    {"segment.ms", Kind::int64, "604800000", "", 1},
    {"unclean.leader.election.enable", Kind::flag, "false", "unclean.leader.election.enable"},
};

// Only those that take effect here. The ones that stand for a topic setting are added below.
constexpr Setting broker_table[] = {
    {"auto.create.topics.enable", Kind::flag, "true"},
    // One rack for each node, with commas between them.
    {"broker.rack", Kind::text, ""},
    {"default.replication.factor", Kind::int32, "1", "", 1},
    {"delete.topic.enable", Kind::flag, "true"},
    {"group.consumer.heartbeat.interval.ms", Kind::int32, "5000", "", 1},
    {"group.consumer.max.size", Kind::int32, "2147483647", "", 1},
    {"group.consumer.migration.policy", Kind::text, "bidirectional", "", 0,
     "bidirectional upgrade downgrade disabled "},
    {"group.consumer.session.timeout.ms", Kind::int32, "45000", "", 1},
    {"group.max.session.timeout.ms", Kind::int32, "1800000", "", 1},
    {"group.max.size", Kind::int32, "2147483647", "", 1},
    {"group.min.session.timeout.ms", Kind::int32, "6000"},
    {"max.connections", Kind::int32, "10000", "", 1},
    {"num.partitions", Kind::int32, "1", "", 1},
    {"offset.metadata.max.bytes", Kind::int32, "4096"},
    {"offsets.retention.minutes", Kind::int32, "10080", "", 1},
    {"replica.lag.time.max.ms", Kind::int32, "30000", "", 1},
    {"replica.selector.class", Kind::text, "", "", 0,
     "org.apache.kafka.common.replica.RackAwareReplicaSelector "},
    {"socket.request.max.bytes", Kind::int32, "104857600", "", 1},
    {"transaction.max.timeout.ms", Kind::int32, "900000", "", 1},
    {"transaction.version", Kind::text, "2", "", 0, "0 1 2 "},
    {"transactional.id.expiration.ms", Kind::int32, "604800000", "", 1},
};

// Reassignment tools set and clear these. They are checked and stored, and slow nothing.
constexpr Setting throttle_table[] = {
    {"follower.replication.throttled.rate", Kind::int64, never},
    {"leader.replication.throttled.rate", Kind::int64, never},
    {"replica.alter.log.dirs.io.max.bytes.per.second", Kind::int64, never},
};

const Setting& known_setting(std::span<const Setting> table, std::string_view name) {
  const Setting* setting = setting_named(table, name);
  invariant(setting != nullptr, "no setting is named {}", name);
  return *setting;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::vector<std::string_view> item_views(std::string_view value) {
  std::vector<std::string_view> items;
  for (std::size_t from = 0; from < value.size();) {
    const std::size_t to = std::min(value.find(',', from), value.size());
    items.push_back(trimmed(value.substr(from, to - from)));
    from = to + 1;
  }
  return items;
}

bool is_word(std::string_view text, const char* word) {
  return strcasecmp(std::string(trimmed(text)).c_str(), word) == 0;
}

std::optional<std::int64_t> whole_number(std::string_view given) {
  const std::string_view text = trimmed(given);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool is_choice(const Setting& setting, std::string_view word) {
  if (setting.choices.empty()) return true;
  return trimmed(word).find(' ') == std::string_view::npos &&
         fmt::format(" {}", setting.choices).find(fmt::format(" {} ", trimmed(word))) !=
             std::string::npos;
}

bool is_replica(std::string_view item) {
  return item.empty() || (std::ranges::count(item, ':') == 1 &&
                          item.find_first_not_of("0123456789:") == std::string_view::npos);
}

// What the value should have been, or nothing if it is valid.
std::optional<std::string> expectation(const Setting& setting, const std::string& value) {
  switch (setting.type) {
    case Kind::flag:
      if (is_word(value, "true") || is_word(value, "false")) break;
      return "true or false";
    case Kind::int32:
    case Kind::int64: {
      const std::int64_t most = setting.type == Kind::int32
                                    ? std::numeric_limits<std::int32_t>::max()
                                    : std::numeric_limits<std::int64_t>::max();
      const auto number = whole_number(value);
      if (number && *number >= setting.least && *number <= most) break;
      return fmt::format("a whole number from {} to {}", setting.least, most);
    }
    case Kind::ratio: {
      char* end = nullptr;
      const double ratio = std::strtod(value.c_str(), &end);
      if (!value.empty() && *end == '\0' && ratio >= 0 && ratio <= 1) break;
      return "a number from 0 to 1";
    }
    case Kind::text:
      if (is_choice(setting, value)) break;
      return fmt::format("one of: {}", trimmed(setting.choices));
    case Kind::list:
      for (const std::string& item : list_items(value)) {
        if (!is_choice(setting, item))
          return fmt::format("a list of: {}", trimmed(setting.choices));
        if (setting.name.ends_with("throttled.replicas") && trimmed(value) != "*" &&
            !is_replica(item)) {
          return "\"*\" or a list of PARTITION:NODE";
        }
      }
  }
  return std::nullopt;
}

Refusal check_settings(std::span<const Setting> table, std::string_view of, const Settings& given) {
  for (const auto& [name, value] : given) {
    const Setting* setting = setting_named(table, name);
    if (setting == nullptr) {
      std::vector<std::string_view> names;
      for (const Setting& known : table) names.push_back(known.name);
      return {
          ErrorCode::invalid_config,
          fmt::format("unknown {} setting \"{}\"; the choices are {}", of, name, list_of(names))};
    }
    if (const auto expected = expectation(*setting, value)) {
      return {ErrorCode::invalid_config,
              fmt::format("{} is \"{}\", but must be {}", name, value, *expected)};
    }
  }
  return {};
}

}  // namespace

const Setting* setting_named(std::span<const Setting> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Setting::name);
  return found == table.end() ? nullptr : &*found;
}

std::vector<std::string> list_items(std::string_view value) {
  const std::vector<std::string_view> items = item_views(value);
  return {items.begin(), items.end()};
}

std::span<const Setting> topic_settings() { return topic_table; }

std::span<const Setting> broker_settings() {
  static const std::vector<Setting> all = [] {
    std::vector<Setting> settings(std::begin(broker_table), std::end(broker_table));
    for (Setting setting : topic_table) {
      if (setting.broker_name.empty()) continue;
      setting.name = setting.broker_name;
      settings.push_back(setting);
    }
    return settings;
  }();
  return all;
}

Refusal check_topic_settings(const Settings& settings) {
  return check_settings(topic_table, "topic", settings);
}

bool is_alterable(std::string_view name) { return setting_named(broker_table, name) == nullptr; }

Config::Config(Settings given, int nodes) : given_(std::move(given)), nodes_(nodes) {
  refuse_if(check_settings(broker_settings(), "broker", given_));
  if (const auto racks = given_.find("broker.rack");
      racks != given_.end() && std::ssize(item_views(racks->second)) != nodes) {
    refuse("broker.rack is \"{}\", but must be a list with a rack for each of the {} nodes",
           racks->second, nodes);
  }
}

std::string_view Config::text(std::string_view name) const {
  // Only the node of a one-node cluster can have a value of its own for such a setting.
  return values(known_setting(broker_settings(), name).name, 1).front().text;
}

std::vector<SettingValue> Config::values(std::string_view name, int node) const {
  std::vector<SettingValue> all;
  const auto look_in = [&](const Settings& settings, SettingSource source) {
    const auto found = settings.find(std::string(name));
    if (found != settings.end()) all.push_back({found->first, found->second, source});
  };
  if (node != every_node && altered_.contains(node))
    look_in(altered_.at(node), SettingSource::node);
  if (altered_.contains(every_node)) look_in(altered_.at(every_node), SettingSource::cluster);
  look_in(given_, SettingSource::broker);
  if (name == "broker.rack" && !all.empty() && node != every_node) {
    all.back().text = item_views(all.back().text).at(static_cast<std::size_t>(node - 1));
  }
  if (const Setting* setting = setting_named(broker_settings(), name)) {
    all.push_back({setting->name, setting->default_value, SettingSource::built_in});
  }
  return all;
}

std::vector<SettingValue> Config::topic_values(const Settings& own, const Setting& setting) const {
  std::vector<SettingValue> all = values(setting.broker_name, 1);
  if (all.empty()) all.push_back({setting.name, setting.default_value, SettingSource::built_in});
  if (const auto found = own.find(std::string(setting.name)); found != own.end()) {
    all.insert(all.begin(), {setting.name, found->second, SettingSource::topic});
  }
  return all;
}

Settings Config::altered(int node) const {
  return altered_.contains(node) ? altered_.at(node) : Settings{};
}

// As in Kafka, a name that the broker does not know is stored unchecked.
Refusal Config::check_alteration(int node, const Settings& settings) const {
  for (const auto& [name, value] : settings) {
    if (name.empty()) return {ErrorCode::invalid_request, "a setting has no name"};
    if (!is_alterable(name)) {
      return {ErrorCode::invalid_request,
              fmt::format("{} cannot change while the cluster runs", name)};
    }
    const bool takes_effect = setting_named(broker_settings(), name) != nullptr;
    if (takes_effect && node != every_node && nodes_ > 1) {
      return {ErrorCode::invalid_request,
              fmt::format("mini-broker keeps one {} for all nodes; set it as the cluster default",
                          name)};
    }
    const std::span<const Setting> table = takes_effect ? broker_settings() : throttle_table;
    if (setting_named(table, name) == nullptr) continue;
    if (Refusal refusal = check_settings(table, "broker", {{name, value}})) {
      return {ErrorCode::invalid_request, std::move(refusal.reason)};
    }
  }
  return {};
}

std::int64_t Config::number(std::string_view name) const {
  return whole_number(text(name)).value();
}

bool Config::flag(std::string_view name) const { return is_word(text(name), "true"); }

std::string_view Config::topic_text(const Settings& own, std::string_view name) const {
  if (const auto found = own.find(std::string(name)); found != own.end()) return found->second;
  const Setting& setting = known_setting(topic_table, name);
  return setting.broker_name.empty() ? setting.default_value : text(setting.broker_name);
}

SettingSource Config::source_of(const Settings& own, const Setting& setting) const {
  return topic_values(own, setting).front().source;
}

bool Config::topic_flag(const Settings& own, std::string_view name) const {
  return is_word(topic_text(own, name), "true");
}

std::int64_t Config::topic_number(const Settings& own, std::string_view name) const {
  return whole_number(topic_text(own, name)).value();
}

}  // namespace mini_broker
