#include "mini_broker/core/ids.hpp"

#include <array>
#include <bit>
#include <random>

#include <fmt/format.h>

namespace mini_broker {
namespace {
enum IdPurpose : std::uint32_t { for_cluster, for_topic, for_member };
}

protocol::Uuid Ids::uuid(std::uint32_t purpose, std::uint32_t number) const {
  std::seed_seq mixer{static_cast<std::uint32_t>(seed_), static_cast<std::uint32_t>(seed_ >> 32U),
                      purpose, number};
  std::array<std::uint32_t, 4> words{};
  mixer.generate(words.begin(), words.end());
  protocol::Uuid id{std::bit_cast<std::array<std::uint8_t, 16>>(words)};
  id.bytes[0] &= 0x7FU;  // As in Kafka, the text never starts with a dash.
  return id;
}

std::string Ids::cluster_id() const { return to_string(uuid(for_cluster, 0)); }

protocol::Uuid Ids::new_topic_id() { return uuid(for_topic, ++counts_.topics); }

std::int64_t Ids::new_producer_id() {
  return static_cast<std::int64_t>(seed_ % 1'000'000) * 1000 + counts_.producers++;
}

std::string Ids::member_id(std::string_view name, std::uint32_t join_number) const {
  // A member from before a restart must not pass for one that has joined since.
  const auto bytes = uuid(for_member + counts_.restarts, join_number).bytes;
  const auto hex = [&](int from, int to) {
    return fmt::format("{:02x}", fmt::join(bytes.begin() + from, bytes.begin() + to, ""));
  };
  // The id must fit the protocol's 16-bit string length.
  return fmt::format("{}-{:08x}-{}-{}-{}-{}", name.substr(0, 1000), join_number, hex(4, 6),
                     hex(6, 8), hex(8, 10), hex(10, 16));
}

}  // namespace mini_broker
