#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <mini_broker/registry.hpp>

namespace mini_broker::registry {

// A zero and the id, or a one and the GUID.
constexpr std::size_t id_frame_bytes = 5;
constexpr std::size_t guid_frame_bytes = 17;

// What names the schema of a key or value: its header, else the front of `bytes`, which then lose
// it. Empty if there is neither.
std::string_view take_frame(std::string_view& bytes, const std::vector<Header>& headers,
                            RecordPart part);
// What follows the frame in that header, where Protobuf keeps its message indexes.
std::optional<std::string_view> after_frame(const std::vector<Header>& headers, RecordPart part);

}  // namespace mini_broker::registry
