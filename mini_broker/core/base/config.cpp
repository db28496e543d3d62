#include "mini_broker/core/base/config.hpp"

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
    {"compression.type", Kind::text, "producer", "", 0,
     "uncompressed zstd lz4 snappy gzip producer "},
    {"compression.zstd.level", Kind::int32, "3", "", -131072},
    {"delete.retention.ms", Kind::int64, "86400000"},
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
    {"message.timestamp.after.max.ms", Kind::int64, "3600000"},
    {"message.timestamp.before.max.ms", Kind::int64, never},
    {"message.timestamp.type", Kind::text, "CreateTime", "log.message.timestamp.type", 0,
     "CreateTime LogAppendTime "},
    {"min.cleanable.dirty.ratio", Kind::ratio, "0.5"},
    {"min.compaction.lag.ms", Kind::int64, "0"},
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
    {"default.replication.factor", Kind::int32, "1", "", 1},
    {"group.consumer.heartbeat.interval.ms", Kind::int32, "5000", "", 1},
    {"group.consumer.max.size", Kind::int32, "2147483647", "", 1},
    {"group.consumer.session.timeout.ms", Kind::int32, "45000", "", 1},
    {"group.max.session.timeout.ms", Kind::int32, "1800000", "", 1},
    {"group.max.size", Kind::int32, "2147483647", "", 1},
    {"group.min.session.timeout.ms", Kind::int32, "6000"},
    {"num.partitions", Kind::int32, "1", "", 1},
    {"offset.metadata.max.bytes", Kind::int32, "4096"},
    {"offsets.retention.minutes", Kind::int32, "10080", "", 1},
    {"replica.lag.time.max.ms", Kind::int32, "30000", "", 1},
    {"socket.request.max.bytes", Kind::int32, "104857600", "", 1},
    {"transaction.max.timeout.ms", Kind::int32, "900000", "", 1},
    {"transaction.version", Kind::text, "2", "", 0, "0 1 2 "},
    {"transactional.id.expiration.ms", Kind::int32, "604800000", "", 1},
};

const Setting* setting_named(std::span<const Setting> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Setting::name);
  return found == table.end() ? nullptr : &*found;
}

const Setting& known_setting(std::span<const Setting> table, std::string_view name) {
  const Setting* setting = setting_named(table, name);
  invariant(setting != nullptr, "no setting is named {}", name);
  return *setting;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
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
  return setting.choices.empty() ||
         fmt::format(" {}", setting.choices).find(fmt::format(" {} ", trimmed(word))) !=
             std::string::npos;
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
      for (std::size_t from = 0; from < value.size();) {
        const std::size_t to = std::min(value.find(',', from), value.size());
        if (!is_choice(setting, value.substr(from, to - from))) {
          return fmt::format("a list of: {}", trimmed(setting.choices));
        }
        from = to + 1;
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

Config::Config(Settings given) : given_(std::move(given)) {
  refuse_if(check_settings(broker_settings(), "broker", given_));
}

std::string_view Config::text(std::string_view name) const {
  const auto found = given_.find(std::string(name));
  return found != given_.end() ? found->second
                               : known_setting(broker_settings(), name).default_value;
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
  if (own.contains(std::string(setting.name))) return SettingSource::topic;
  return given_.contains(std::string(setting.broker_name)) ? SettingSource::broker
                                                           : SettingSource::built_in;
}

bool Config::topic_flag(const Settings& own, std::string_view name) const {
  return is_word(topic_text(own, name), "true");
}

std::int64_t Config::topic_number(const Settings& own, std::string_view name) const {
  return whole_number(topic_text(own, name)).value();
}

}  // namespace mini_broker
