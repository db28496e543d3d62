#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <mini_broker/values.hpp>

#include "mini_broker/core/base/errors.hpp"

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
enum class SettingSource : std::int8_t { topic = 1, broker = 4, built_in = 5 };

std::span<const Setting> topic_settings();
std::span<const Setting> broker_settings();

Refusal check_topic_settings(const Settings& settings);

// The broker settings of a cluster.
class Config {
 public:
  // Throws UsageError for an unknown name or a bad value.
  explicit Config(Settings given);

  [[nodiscard]] const Settings& given() const { return given_; }
  [[nodiscard]] std::string_view text(std::string_view name) const;
  [[nodiscard]] std::int64_t number(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const;

  // A setting of a topic that was given these.
  [[nodiscard]] std::string_view topic_text(const Settings& own, std::string_view name) const;
  [[nodiscard]] std::int64_t topic_number(const Settings& own, std::string_view name) const;
  [[nodiscard]] bool topic_flag(const Settings& own, std::string_view name) const;
  [[nodiscard]] SettingSource source_of(const Settings& own, const Setting& setting) const;

 private:
  Settings given_;
};

}  // namespace mini_broker
