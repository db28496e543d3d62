#include "mini_broker/core/setting.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <numeric>
#include <utility>

#include <fmt/format.h>

namespace mini_broker {
namespace {

std::string lowered_word(std::string_view text) {
  std::string word(without_outer_blanks(text));
  for (char& letter : word)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return word;
}

bool ignores_case(const Setting& setting) {
  return setting.type == Setting::Type::flag || setting.name == "group.consumer.migration.policy";
}

bool is_choice(const Setting& setting, std::string_view word) {
  if (setting.valid.choices.empty()) return true;
  return word.find(' ') == std::string_view::npos &&
         fmt::format(" {} ", setting.valid.choices).find(fmt::format(" {} ", word)) !=
             std::string::npos;
}

bool is_replica(std::string_view item) {
  return item.empty() || (std::ranges::count(item, ':') == 1 &&
                          item.find_first_not_of("0123456789:") == std::string_view::npos);
}

template <class Number>
std::optional<std::string> number_expectation(const Setting& setting, std::string_view value) {
  const auto least =
      std::max<std::int64_t>(setting.valid.least, std::numeric_limits<Number>::min());
  const auto most = std::min<std::int64_t>(setting.valid.most, std::numeric_limits<Number>::max());
  const auto number = setting_number(value);
  if (number && *number >= least && *number <= most) return std::nullopt;
  return fmt::format("a whole number from {} to {}", least, most);
}

std::optional<std::string> real_expectation(const Setting& setting, std::string_view value) {
  const std::string text(without_outer_blanks(value));
  char* end = nullptr;
  const double real = std::strtod(text.c_str(), &end);
  const bool is_number = !text.empty() && end == text.c_str() + text.size();
  const Setting::Valid& valid = setting.valid;
  if (valid.most == Setting::Valid{}.most) {
    if (is_number) return std::nullopt;
    return "a number";
  }
  if (is_number && real >= static_cast<double>(valid.least) &&
      real <= static_cast<double>(valid.most))
    return std::nullopt;
  return fmt::format("a number from {} to {}", valid.least, valid.most);
}

std::optional<std::string> list_expectation(const Setting& setting, std::string_view value) {
  for (const std::string_view item : list_item_views(value)) {
    if (!is_choice(setting, item)) return fmt::format("a list of: {}", setting.valid.choices);
    if (setting.name.ends_with("throttled.replicas") && without_outer_blanks(value) != "*" &&
        !is_replica(item))
      return "\"*\" or a list of PARTITION:NODE";
  }
  return std::nullopt;
}

// What the value should have been, or nothing if it is valid.
std::optional<std::string> expectation(const Setting& setting, std::string_view value) {
  using enum Setting::Type;
  if (setting.type == int16) return number_expectation<std::int16_t>(setting, value);
  if (setting.type == int32) return number_expectation<std::int32_t>(setting, value);
  if (setting.type == int64) return number_expectation<std::int64_t>(setting, value);
  if (setting.type == real) return real_expectation(setting, value);
  if (setting.type == list) return list_expectation(setting, value);
  const std::string word = plain_value(setting, value);
  if (setting.type == flag && word != "true" && word != "false") return "true or false";
  if (setting.name == "share.auto.offset.reset" && word != "latest" && word != "earliest" &&
      !reset_duration_ms(word)) {
    return "latest, earliest or the like of by_duration:PT1H";
  }
  if (is_choice(setting, word)) return std::nullopt;
  return fmt::format("one of: {}", setting.valid.choices);
}

std::size_t edits_between(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == other[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view without_outer_blanks(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

const Setting* setting_named(std::span<const Setting> table, std::string_view name) {
  const auto found = std::lower_bound(
      table.begin(), table.end(), name,
      [](const Setting& setting, std::string_view wanted) { return setting.name < wanted; });
  return found == table.end() || found->name != name ? nullptr : &*found;
}

const Setting* broker_setting_named(std::string_view name) {
  constexpr std::string_view prefix = "listener.name.";
  if (!name.starts_with(prefix)) return setting_named(broker_settings(), name);
  // The listener's name may be followed by a mechanism's, and both may have dots.
  for (std::size_t dot = prefix.size();
       (dot = name.find('.', dot + 1)) != std::string_view::npos;) {
    if (const Setting* setting = setting_named(broker_settings(), name.substr(dot + 1)))
      return setting;
  }
  return nullptr;
}

std::vector<std::string_view> list_item_views(std::string_view value) {
  std::vector<std::string_view> items;
  for (std::size_t from = 0; from < value.size();) {
    const std::size_t to = std::min(value.find(',', from), value.size());
    items.push_back(without_outer_blanks(value.substr(from, to - from)));
    from = to + 1;
  }
  return items;
}

std::vector<std::string> list_items(std::string_view value) {
  const std::vector<std::string_view> items = list_item_views(value);
  return {items.begin(), items.end()};
}

std::optional<std::int64_t> setting_number(std::string_view value) {
  std::string_view text = without_outer_blanks(value);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

bool setting_flag(std::string_view value) { return lowered_word(value) == "true"; }

std::optional<std::int64_t> reset_duration_ms(std::string_view value) {
  constexpr std::string_view prefix = "by_duration:";
  if (!without_outer_blanks(value).starts_with(prefix)) return std::nullopt;
  const std::string duration = lowered_word(without_outer_blanks(value).substr(prefix.size()));
  std::string_view rest = duration;
  if (rest.size() < 3 || !rest.starts_with('p') || rest.ends_with('t')) return std::nullopt;
  rest.remove_prefix(1);
  double total = 0;
  const auto take = [&](char unit, double ms, std::string_view digits) {
    const std::size_t end = rest.find_first_not_of(digits);
    if (end == 0 || end == std::string_view::npos || rest[end] != unit || rest[0] == '.' ||
        std::ranges::count(rest.substr(0, end), '.') > 1)
      return;
    total += std::strtod(std::string(rest.substr(0, end)).c_str(), nullptr) * ms;
    rest.remove_prefix(end + 1);
  };
  take('d', 86'400'000, "0123456789");
  if (rest.starts_with('t')) {
    rest.remove_prefix(1);
    take('h', 3'600'000, "0123456789");
    take('m', 60'000, "0123456789");
    take('s', 1'000, "0123456789.");
  }
  if (!rest.empty() || total > 1e18) return std::nullopt;
  return static_cast<std::int64_t>(total);
}

std::string plain_value(const Setting& setting, std::string_view value) {
  using enum Setting::Type;
  if (ignores_case(setting)) return lowered_word(value);
  if (setting.type == list) return fmt::format("{}", fmt::join(list_item_views(value), ","));
  if (setting.type == int16 || setting.type == int32 || setting.type == int64) {
    if (const auto number = setting_number(value)) return std::to_string(*number);
  }
  if (setting.type == real && setting.valid.most == 1) {
    const std::string text = fmt::format("{}", std::strtod(std::string(value).c_str(), nullptr));
    return text.size() == 1 ? text + ".0" : text;
  }
  return std::string(without_outer_blanks(value));
}

Refusal check_value(const Setting& setting, std::string_view name, const std::string& value) {
  const auto expected = expectation(setting, value);
  if (!expected) return {};
  return {ErrorCode::invalid_config,
          fmt::format("{} is \"{}\", but must be {}", name, value, *expected)};
}

Refusal unknown_setting(std::span<const Setting> table, std::string_view of,
                        std::string_view name) {
  constexpr std::size_t far = 4;
  std::pair<std::size_t, std::string_view> nearest{far, ""};
  for (const Setting& setting : table) {
    if (std::abs(std::ssize(name) - std::ssize(setting.name)) < std::ptrdiff_t{far})
      nearest = std::min(nearest, {edits_between(name, setting.name), setting.name});
  }
  std::string reason = fmt::format("unknown {} setting \"{}\"", of, name);
  if (nearest.first < far) reason += fmt::format("; did you mean {}?", nearest.second);
  return {ErrorCode::invalid_config, std::move(reason)};
}

Refusal check_topic_settings(const Settings& settings) {
  for (const auto& [name, value] : settings) {
    const Setting* setting = setting_named(topic_settings(), name);
    if (setting == nullptr) return unknown_setting(topic_settings(), "topic", name);
    if (Refusal refusal = check_value(*setting, name, value)) return refusal;
  }
  return {};
}

}  // namespace mini_broker
