#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/values.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/core/release.hpp"
#include "mini_broker/core/setting.hpp"

namespace mini_broker {

// Where a value comes from, by Kafka's numbers.
enum class SettingSource : std::int8_t {
  topic = 1,
  node = 2,
  cluster = 3,
  broker = 4,
  built_in = 5,
  group = 8
};

struct SettingValue {
  std::string_view name;
  std::string_view text;
  SettingSource source;
};

// In place of a node's number, for the settings that all nodes share.
constexpr int every_node = 0;

// Whether a client may alter this broker setting while the cluster runs.
bool is_alterable(std::string_view name);
// Refuses an unknown name, a bad value or a protection that would not hold.
Refusal check_broker_setting(const std::string& name, const std::string& value);
// The names of those broker settings that change nothing here.
std::vector<std::string> ignored_settings(const Settings& given);

// The broker and group settings of a cluster.
class Config {
 public:
  // Throws UsageError.
  explicit Config(Settings given, int nodes = 1, Release release = {});

  [[nodiscard]] const Release& release() const { return release_; }
  // Whether members may use KIP-848.
  [[nodiscard]] bool has_consumer_protocol() const { return has_consumer_protocol_; }

  [[nodiscard]] const Settings& given() const { return given_; }
  // Empty if it has no value.
  [[nodiscard]] std::string_view text(std::string_view name) const;
  [[nodiscard]] std::int64_t number(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const;

  // A setting of a topic that was given these. Only topic_number and topic_value convert a time
  // that the broker was given in hours or minutes.
  [[nodiscard]] std::string_view topic_text(const Settings& own, std::string_view name) const;
  [[nodiscard]] std::int64_t topic_number(const Settings& own, std::string_view name) const;
  [[nodiscard]] bool topic_flag(const Settings& own, std::string_view name) const;
  [[nodiscard]] std::string topic_value(const Settings& own, const Setting& setting) const;
  // Whether the topic or the broker was given a value for it.
  [[nodiscard]] bool topic_is_set(const Settings& own, std::string_view name) const;
  [[nodiscard]] SettingSource source_of(const Settings& own, const Setting& setting) const;

  // A group's setting, such as "share.record.lock.duration.ms": its own value, or else the
  // broker's, or else the default.
  [[nodiscard]] std::string_view group_text(std::string_view group, std::string_view name) const;
  [[nodiscard]] std::int64_t group_number(std::string_view group, std::string_view name) const;
  [[nodiscard]] bool group_flag(std::string_view group, std::string_view name) const;
  // Whether the group or the broker was given a value for it.
  [[nodiscard]] bool group_is_set(std::string_view group, std::string_view name) const;

  // The values of a broker setting on this node, then those of its like in other units.
  [[nodiscard]] std::vector<SettingValue> values(std::string_view name, int node) const;
  // The same for a setting of a topic or a group, which was given `own`.
  [[nodiscard]] std::vector<SettingValue> values(const Settings& own, SettingSource owner,
                                                 const Setting& setting) const;

  // What clients have set for one node, or for every_node.
  [[nodiscard]] Settings altered(int node) const;
  [[nodiscard]] Refusal check_alteration(int node, const Settings& settings) const;
  // Leaves out what check_alteration refuses, which an older data folder may hold.
  void alter(int node, Settings settings);

  // What clients have set for groups, which need not exist.
  using GroupSettings = std::map<std::string, Settings, std::less<>>;
  [[nodiscard]] const GroupSettings& altered_groups() const { return groups_; }
  [[nodiscard]] const Settings& altered_group(std::string_view group) const;
  [[nodiscard]] Refusal check_group_settings(const Settings& settings) const;
  void alter_group(const std::string& group, Settings settings);

 private:
  // What the user or a client has set, or null.
  [[nodiscard]] const std::string* set_value(std::string_view name) const;
  [[nodiscard]] std::string_view text_of(const Settings& own, const Setting& setting) const;
  [[nodiscard]] std::int64_t within_bounds(const Setting& of_group, std::int64_t value) const;

  Settings given_;
  int nodes_;
  Release release_;
  bool has_consumer_protocol_;
  std::map<int, Settings> altered_;
  GroupSettings groups_;
};

}  // namespace mini_broker
