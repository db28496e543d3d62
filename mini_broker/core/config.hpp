#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/values.hpp>

#include "mini_broker/base/errors.hpp"

namespace mini_broker {

// One of Kafka's broker or topic settings.
struct Setting {
  enum class Type { flag, int32, int64, ratio, text, list };

  std::string_view name;
  Type type;
  std::string_view default_value;
  // For a topic setting, the broker setting that replaces its default.
  std::string_view broker_name;
  std::int64_t least = 0;
  // The valid words, with a space after each. Empty if any will do.
  std::string_view choices;
};

// Where a value comes from, by Kafka's numbers.
enum class SettingSource : std::int8_t {
  topic = 1,
  node = 2,
  cluster = 3,
  broker = 4,
  built_in = 5
};

struct SettingValue {
  std::string_view name;
  std::string_view text;
  SettingSource source;
};

// In place of a node's number, for the settings that all nodes share.
constexpr int every_node = 0;

std::span<const Setting> topic_settings();
std::span<const Setting> broker_settings();
// Null if there is none.
const Setting* setting_named(std::span<const Setting> table, std::string_view name);
// The items of a list setting.
std::vector<std::string> list_items(std::string_view value);

Refusal check_topic_settings(const Settings& settings);

// Whether a client may alter this broker setting while the cluster runs.
bool is_alterable(std::string_view name);

// The broker settings of a cluster.
class Config {
 public:
  // Throws UsageError for an unknown name or a bad value.
  explicit Config(Settings given, int nodes = 1);

  [[nodiscard]] const Settings& given() const { return given_; }
  [[nodiscard]] std::string_view text(std::string_view name) const;
  [[nodiscard]] std::int64_t number(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const;

  // A setting of a topic that was given these.
  [[nodiscard]] std::string_view topic_text(const Settings& own, std::string_view name) const;
  [[nodiscard]] std::int64_t topic_number(const Settings& own, std::string_view name) const;
  [[nodiscard]] bool topic_flag(const Settings& own, std::string_view name) const;
  [[nodiscard]] SettingSource source_of(const Settings& own, const Setting& setting) const;

  // Every value that a broker setting has on this node. The first is in force.
  [[nodiscard]] std::vector<SettingValue> values(std::string_view name, int node) const;
  // The same for a setting of a topic.
  [[nodiscard]] std::vector<SettingValue> topic_values(const Settings& own,
                                                       const Setting& setting) const;

  // What clients have set for one node, or for every_node.
  [[nodiscard]] Settings altered(int node) const;
  [[nodiscard]] Refusal check_alteration(int node, const Settings& settings) const;
  void alter(int node, Settings settings) { altered_[node] = std::move(settings); }

 private:
  Settings given_;
  int nodes_;
  std::map<int, Settings> altered_;
};

}  // namespace mini_broker
