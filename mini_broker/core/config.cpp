#include "mini_broker/core/config.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/format.h>

namespace mini_broker {
namespace {

// A broker setting that stands in for one in milliseconds while that has no value.
struct OtherUnit {
  std::string_view of;
  std::string_view name;
  std::int64_t ms;
};
constexpr OtherUnit other_units[] = {
    {"log.flush.interval.ms", "log.flush.scheduler.interval.ms", 1},
    {"log.retention.ms", "log.retention.minutes", 60'000},
    {"log.retention.ms", "log.retention.hours", 3'600'000},
    {"log.roll.jitter.ms", "log.roll.jitter.hours", 3'600'000},
    {"log.roll.ms", "log.roll.hours", 3'600'000},
};

// Settings that Kafka has dropped, and those of vendors' builds, container images and plug-ins.
// Files written for those have them. One that ends in a dot stands for all names that start so.
constexpr std::string_view foreign_names[] = {
    "advertised.host.name",
    "advertised.port",
    "auto.include.jmx.reporter",
    "broker.id.generation.enable",
    "cluster.id",
    "config.providers.",
    "confluent.",
    "control.plane.listener.name",
    "controlled.shutdown.max.retries",
    "controlled.shutdown.retry.backoff.ms",
    "create.topics",
    "group.coordinator.new.enable",
    "host.name",
    "inter.broker.protocol.version",
    "leader.imbalance.per.broker.percentage",
    "log.message.downconversion.enable",
    "log.message.format.version",
    "log.message.timestamp.difference.max.ms",
    "offsets.commit.required.acks",
    "port",
    "reserved.broker.max.id",
    "rlmm.config.",
    "rsm.config.",
    "ssl.key.credentials",
    "ssl.keystore.credentials",
    "ssl.keystore.filename",
    "ssl.truststore.credentials",
    "ssl.truststore.filename",
    "zookeeper.",
};

bool is_foreign_setting(std::string_view name) {
  return std::ranges::any_of(foreign_names, [&](std::string_view foreign) {
    return foreign.ends_with('.') ? name.starts_with(foreign) : name == foreign;
  });
}

const Setting& known_setting(std::span<const Setting> table, std::string_view name) {
  const Setting* setting = setting_named(table, name);
  invariant(setting != nullptr, "no setting is named {}", name);
  return *setting;
}

const std::string* value_in(const Settings& settings, std::string_view name) {
  if (settings.empty()) return nullptr;
  const auto found = settings.find(std::string(name));
  return found == settings.end() ? nullptr : &found->second;
}

}  // namespace

Refusal check_broker_setting(const std::string& name, const std::string& value) {
  const Setting* setting = broker_setting_named(name);
  if (setting == nullptr)
    return is_foreign_setting(name) ? Refusal{}
                                    : unknown_setting(broker_settings(), "broker", name);
  if (Refusal refusal = check_value(*setting, name, value)) return refusal;
  if (setting->effect == Setting::Effect::refused &&
      plain_value(*setting, value) != setting->default_value) {
    return {ErrorCode::invalid_config,
            fmt::format("{} is a security setting that mini-broker would not enforce; leave it out",
                        name)};
  }
  if (name == "process.roles" && plain_value(*setting, value) == "controller") {
    return {ErrorCode::invalid_config,
            "process.roles is controller, which serves no clients; give a broker's settings"};
  }
  return {};
}

bool is_alterable(std::string_view name) {
  const Setting* setting = broker_setting_named(name);
  return setting == nullptr || setting->access == Setting::Access::alterable ||
         setting->access == Setting::Access::unlisted_alterable;
}

std::vector<std::string> ignored_settings(const Settings& given) {
  std::vector<std::string> names;
  for (const auto& [name, value] : given) {
    const Setting* setting = broker_setting_named(name);
    // Nodes are numbered from 1, whatever these say.
    if ((name == "node.id" || name == "broker.id") && value == "1") continue;
    if (setting == nullptr || setting->effect != Setting::Effect::applied) names.push_back(name);
  }
  return names;
}

Config::Config(Settings given, int nodes, Release release)
    : given_(std::move(given)),
      nodes_(nodes),
      release_(release),
      has_consumer_protocol_(release >= Release{4, 0}) {
  for (auto& [name, value] : given_) {
    refuse_if(check_broker_setting(name, value));
    if (const Setting* setting = broker_setting_named(name)) value = plain_value(*setting, value);
  }
  if (const std::string* protocols = value_in(given_, "group.coordinator.rebalance.protocols"))
    has_consumer_protocol_ = protocols->find("consumer") != std::string::npos;
  if (release < Release{4, 0} &&
      given_.try_emplace("transaction.version", "0").first->second != "0")
    refuse("transaction.version must be 0 before Kafka 4.0");
  // Share groups were a preview in 4.1, which an operator had to switch on.
  if (release < Release{4, 2})
    given_.try_emplace("share.version", flag("group.share.enable") ? "1" : "0");
  if (release < Release{4, 1} && number("share.version") != 0)
    refuse("share.version and group.share.enable cannot switch share groups on before Kafka 4.1");
  if (const std::string* racks = value_in(given_, "broker.rack")) {
    const auto count = std::ssize(list_item_views(*racks));
    if (count != 1 && count != nodes) {
      refuse("broker.rack is \"{}\", but must be one rack, or a rack for each of the {} nodes",
             *racks, nodes);
    }
  }
}

const std::string* Config::set_value(std::string_view name) const {
  // Only the node of a one-node cluster can have a value of its own for a setting that is applied.
  for (const int node : {1, every_node}) {
    const auto found = altered_.find(node);
    if (found == altered_.end()) continue;
    if (const std::string* value = value_in(found->second, name)) return value;
  }
  return value_in(given_, name);
}

std::string_view Config::text(std::string_view name) const {
  const Setting& setting = known_setting(broker_settings(), name);
  const std::string* value = set_value(name);
  return value != nullptr ? *value : setting.default_value;
}

std::int64_t Config::number(std::string_view name) const {
  return setting_number(text(name)).value();
}

bool Config::flag(std::string_view name) const { return setting_flag(text(name)); }

std::string_view Config::text_of(const Settings& own, const Setting& setting) const {
  const std::string* value = value_in(own, setting.name);
  if (value == nullptr && !setting.broker_name.empty()) value = set_value(setting.broker_name);
  return value != nullptr ? *value : setting.default_value;
}

std::string_view Config::topic_text(const Settings& own, std::string_view name) const {
  return text_of(own, known_setting(topic_settings(), name));
}

std::int64_t Config::topic_number(const Settings& own, std::string_view name) const {
  const Setting& setting = known_setting(topic_settings(), name);
  for (const OtherUnit& unit : other_units) {
    if (unit.of != setting.broker_name || value_in(own, name) || set_value(unit.of)) continue;
    if (set_value(unit.name) == nullptr) continue;
    return number(unit.name) < 0 ? -1 : number(unit.name) * unit.ms;
  }
  return setting_number(text_of(own, setting)).value();
}

bool Config::topic_flag(const Settings& own, std::string_view name) const {
  return setting_flag(topic_text(own, name));
}

std::string Config::topic_value(const Settings& own, const Setting& setting) const {
  if (setting.type == Setting::Type::int64) return std::to_string(topic_number(own, setting.name));
  return plain_value(setting, text_of(own, setting));
}

bool Config::topic_is_set(const Settings& own, std::string_view name) const {
  const std::string_view broker_name = known_setting(topic_settings(), name).broker_name;
  return value_in(own, name) || set_value(broker_name) ||
         std::ranges::any_of(other_units, [&](const OtherUnit& unit) {
           return unit.of == broker_name && set_value(unit.name) != nullptr;
         });
}

SettingSource Config::source_of(const Settings& own, const Setting& setting) const {
  const std::vector<SettingValue> all = values(own, SettingSource::topic, setting);
  return all.empty() ? SettingSource::built_in : all.front().source;
}

std::string_view Config::group_text(std::string_view group, std::string_view name) const {
  return text_of(altered_group(group), known_setting(group_settings(), name));
}

// The bounds may have changed since the group's value was checked and saved.
std::int64_t Config::group_number(std::string_view group, std::string_view name) const {
  const std::int64_t value = setting_number(group_text(group, name)).value();
  if (value_in(altered_group(group), name) == nullptr) return value;
  return within_bounds(known_setting(group_settings(), name), value);
}

bool Config::group_flag(std::string_view group, std::string_view name) const {
  return setting_flag(group_text(group, name));
}

bool Config::group_is_set(std::string_view group, std::string_view name) const {
  return value_in(altered_group(group), name) ||
         set_value(known_setting(group_settings(), name).broker_name);
}

// The bounds of KIND.REST are group.KIND.min.REST and group.KIND.max.REST, where those exist.
std::int64_t Config::within_bounds(const Setting& of_group, std::int64_t value) const {
  const std::size_t dot = of_group.name.find('.');
  std::string_view rest = of_group.name.substr(dot + 1);
  if (rest.starts_with("num.")) rest.remove_prefix(4);
  const auto bound = [&](std::string_view which) {
    const std::string name =
        fmt::format("group.{}.{}.{}", of_group.name.substr(0, dot), which, rest);
    return setting_named(broker_settings(), name) != nullptr ? number(name) : value;
  };
  return value < bound("min") ? bound("min") : std::min(value, bound("max"));
}

std::vector<SettingValue> Config::values(std::string_view name, int node) const {
  std::string_view first = name;
  for (const OtherUnit& unit : other_units) {
    if (unit.name == name && unit.ms != 1) first = unit.of;
  }
  std::vector<std::string_view> names{first};
  for (const OtherUnit& unit : other_units) {
    if (unit.of == first) names.push_back(unit.name);
  }
  if (const Setting* base = broker_setting_named(name); base != nullptr && base->name != name)
    names.push_back(base->name);

  std::vector<SettingValue> all;
  const auto look_in = [&](const Settings& settings, SettingSource source) {
    for (const std::string_view each : names) {
      const auto found = settings.find(std::string(each));
      if (found != settings.end()) all.push_back({found->first, found->second, source});
    }
  };
  if (node != every_node && altered_.contains(node))
    look_in(altered_.at(node), SettingSource::node);
  if (altered_.contains(every_node)) look_in(altered_.at(every_node), SettingSource::cluster);
  look_in(given_, SettingSource::broker);
  if (name == "broker.rack" && !all.empty() && node != every_node) {
    const std::vector<std::string_view> racks = list_item_views(all.back().text);
    all.back().text = racks.at(static_cast<std::size_t>(node - 1) % racks.size());
  }
  for (const std::string_view each : names) {
    const Setting* setting = setting_named(broker_settings(), each);
    if (setting != nullptr && setting->has_default() && setting->is_listed())
      all.push_back({setting->name, setting->default_value, SettingSource::built_in});
  }
  all.erase(all.begin(), std::ranges::find(all, name, &SettingValue::name));
  return all;
}

std::vector<SettingValue> Config::values(const Settings& own, SettingSource owner,
                                         const Setting& setting) const {
  std::vector<SettingValue> all;
  if (!setting.broker_name.empty()) {
    all = values(setting.broker_name, 1);
  } else if (owner == SettingSource::group) {
    all.push_back({setting.name, setting.default_value, SettingSource::built_in});
  }
  if (const std::string* value = value_in(own, setting.name))
    all.insert(all.begin(), {setting.name, *value, owner});
  return all;
}

Settings Config::altered(int node) const {
  return altered_.contains(node) ? altered_.at(node) : Settings{};
}

// As in Kafka, a name that the broker does not know is stored unchecked.
Refusal Config::check_alteration(int node, const Settings& settings) const {
  for (const auto& [name, value] : settings) {
    if (name.empty()) return {ErrorCode::invalid_request, "a setting has no name"};
    const Setting* setting = broker_setting_named(name);
    if (setting == nullptr) continue;
    const bool guards_listeners =
        setting->effect == Setting::Effect::refused || setting->name.starts_with("listener") ||
        setting->name.starts_with("sasl.") || setting->name.starts_with("ssl.");
    if (!is_alterable(name) || guards_listeners) {
      return {ErrorCode::invalid_request,
              fmt::format("{} cannot change while the cluster runs", name)};
    }
    if (setting->effect == Setting::Effect::applied && node != every_node && nodes_ > 1) {
      return {ErrorCode::invalid_request,
              fmt::format("mini-broker keeps one {} for all nodes; set it as the cluster default",
                          name)};
    }
    if (Refusal refusal = check_value(*setting, name, value))
      return {ErrorCode::invalid_request, std::move(refusal.reason)};
  }
  return {};
}

void Config::alter(int node, Settings settings) {
  std::erase_if(settings, [&](const auto& entry) {
    return static_cast<bool>(check_alteration(node, {entry}));
  });
  altered_[node] = std::move(settings);
}

const Settings& Config::altered_group(std::string_view group) const {
  static const Settings none;
  const auto found = groups_.find(group);
  return found == groups_.end() ? none : found->second;
}

Refusal Config::check_group_settings(const Settings& settings) const {
  for (const auto& [name, value] : settings) {
    const Setting* setting = setting_named(group_settings(), name);
    if (setting == nullptr) return unknown_setting(group_settings(), "group", name);
    if (Refusal refusal = check_value(*setting, name, value)) return refusal;
    if (setting->type != Setting::Type::int32) continue;
    const std::int64_t given = setting_number(value).value();
    if (const std::int64_t allowed = within_bounds(*setting, given); allowed != given) {
      return {ErrorCode::invalid_config,
              fmt::format("{} is {}, but the broker's settings allow {} {}", name, given,
                          allowed > given ? "no less than" : "no more than", allowed)};
    }
  }
  for (const std::string_view kind : {"consumer", "share", "streams"}) {
    const std::string session = fmt::format("{}.session.timeout.ms", kind);
    const std::string heartbeat = fmt::format("{}.heartbeat.interval.ms", kind);
    if (!settings.contains(session) && !settings.contains(heartbeat)) continue;
    if (setting_number(text_of(settings, known_setting(group_settings(), session))) <=
        setting_number(text_of(settings, known_setting(group_settings(), heartbeat)))) {
      return {ErrorCode::invalid_config,
              fmt::format("{} must be more than {}", session, heartbeat)};
    }
  }
  return {};
}

void Config::alter_group(const std::string& group, Settings settings) {
  if (settings.empty()) {
    groups_.erase(group);
  } else {
    groups_[group] = std::move(settings);
  }
}

}  // namespace mini_broker
