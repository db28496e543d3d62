#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/values.hpp>

#include "mini_broker/base/errors.hpp"

namespace mini_broker {

// One of Kafka's broker, topic or group settings. setting_tables.cpp has them all.
struct Setting {
  enum class Effect : std::int8_t {
    applied,
    ignored,  // It is checked and reported, and changes nothing.
    refused,  // It would protect something in Kafka and not here, so only its default will do.
  };
  // By Kafka's numbers.
  enum class Type : std::int8_t {
    flag = 1,
    text,
    int32,
    int16,
    int64,
    real,
    list,
    java_class,
    password
  };
  // Whether clients may alter it. DescribeConfigs gives an unlisted one only if it was set.
  enum class Access : std::int8_t { fixed, alterable, unlisted, unlisted_alterable };
  struct Valid {
    std::int64_t least = std::numeric_limits<std::int64_t>::min();
    std::int64_t most = std::numeric_limits<std::int64_t>::max();
    // The valid words, with spaces between them. Empty if any will do.
    std::string_view choices;
  };

  [[nodiscard]] bool has_default() const { return default_value.data() != nullptr; }
  [[nodiscard]] bool is_listed() const {
    return access == Access::fixed || access == Access::alterable;
  }

  std::string_view name;
  Effect effect;
  Type type;
  std::string_view default_value;
  Access access;
  Valid valid;
  // For a topic or group setting, the broker setting that replaces its default.
  std::string_view broker_name;
};

std::span<const Setting> topic_settings();
std::span<const Setting> group_settings();
std::span<const Setting> broker_settings();
// Null if there is none.
const Setting* setting_named(std::span<const Setting> table, std::string_view name);
// The same for a broker setting that may be for one listener, as in listener.name.NAME.SETTING.
const Setting* broker_setting_named(std::string_view name);

// Without the blanks at either end.
std::string_view without_outer_blanks(std::string_view text);
// The items of a list setting.
std::vector<std::string> list_items(std::string_view value);
// The same, as parts of the value.
std::vector<std::string_view> list_item_views(std::string_view value);
std::optional<std::int64_t> setting_number(std::string_view value);
bool setting_flag(std::string_view value);
// The milliseconds of a valid share.auto.offset.reset of the form by_duration:PnDTnHnMn.nS.
std::optional<std::int64_t> reset_duration_ms(std::string_view value);
// A valid value as Kafka would print it, so that "TRUE" is "true" and "+07" is "7".
std::string plain_value(const Setting& setting, std::string_view value);

// `name` is the setting's, or has a listener's prefix.
Refusal check_value(const Setting& setting, std::string_view name, const std::string& value);
// `of` is "topic", "group" or "broker".
Refusal unknown_setting(std::span<const Setting> table, std::string_view of, std::string_view name);
Refusal check_topic_settings(const Settings& settings);

}  // namespace mini_broker
