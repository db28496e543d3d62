#include "mini_broker/base/text.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mini_broker {

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; })) {
    return std::string(text);
  }
  // fmt's debug form, less its quotes and the escapes that only they need.
  const std::string quoted = fmt::format("{:?}", text);
  std::string plain;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\' && (quoted[i + 1] == '"' || quoted[i + 1] == '\\')) ++i;
    plain += quoted[i];
  }
  return plain;
}

std::string shortened(std::string_view text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) return std::string(text);
  const auto continues_character = [](unsigned char byte) { return (byte & 0xC0U) == 0x80U; };
  while (most_bytes > 0 && continues_character(text[most_bytes])) --most_bytes;
  return std::string(text.substr(0, most_bytes)) + "...";
}

std::string describe_records(std::int64_t first, std::int64_t last) {
  return first == last ? fmt::format("record {}", first)
                       : fmt::format("records {}-{}", first, last);
}

std::string describe(const Partitions& partitions) {
  std::vector<std::string> parts;
  for (const auto& [topic, numbers] : partitions) {
    if (!numbers.empty()) parts.push_back(fmt::format("{} {}", topic, numbers));
  }
  return parts.empty() ? "nothing" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe(const Assignment& assignment) {
  std::vector<std::string> parts;
  for (const auto& [member, partitions] : assignment) {
    parts.push_back(fmt::format("{}: {}", member, describe(partitions)));
  }
  return parts.empty() ? "no members" : fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace mini_broker
