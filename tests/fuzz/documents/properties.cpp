#include "mini_broker/base/properties.hpp"

#include <string>

#include "mini_broker/core/config.hpp"
#include "tests/fuzz/target.hpp"

namespace mini_broker::fuzz {
namespace {

std::string escaped_property(std::string_view text) {
  std::string out;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    out += byte >= 128 ? std::string(1, letter) : fmt::format("\\u{:04x}", byte);
  }
  return out;
}

void use_as_settings(const Settings& settings) {
  for (const auto& [name, value] : settings) {
    accepts([&, &name = name] { Release::named(name); });
    (void)setting_of_variable(name);
    (void)reset_duration_ms(value);
    if (check_broker_setting(name, value)) continue;
    accepts([given = Settings{{name, value}}] {
      const Config config(given);
      (void)config.values(given.begin()->first, 1);
      for (const Setting& setting : topic_settings()) (void)config.topic_value({}, setting);
    });
  }
  (void)Config({}).check_group_settings(settings);
}

void run_properties(std::string_view input) {
  Settings settings;
  if (!accepts([&] { settings = parse_properties(input); })) return;
  std::string written = "#\n";
  for (const auto& [name, value] : settings)
    written += escaped_property(name) + " = " + escaped_property(value) + "\r\n";
  expect(parse_properties(written) == settings, "settings are read back as they were written");
  use_as_settings(settings);
}

Seeds properties_seeds(Random& random) {
  Seeds seeds{"# a\\\n! b\n  a\\ b : c\\\n   d\\u00e9\\ud83d\\ude00\\t\r\ne\n3.9.1\nKAFKA_A___B__C",
              "share.auto.offset.reset=by_duration:P1DT2H3M4.5S", "log.retention.hours=2147483647"};
  while (seeds.size() < 60) {
    const auto table = random() % 4 == 0 ? group_settings() : broker_settings();
    const Setting& setting = table[random() % table.size()];
    seeds.push_back(fmt::format("{}={}\n", setting.name, setting.default_value));
  }
  return seeds;
}

}  // namespace

FuzzTarget properties_target() { return {"properties", run_properties, properties_seeds}; }

}  // namespace mini_broker::fuzz
