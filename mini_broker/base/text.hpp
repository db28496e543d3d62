#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <mini_broker/values.hpp>

namespace mini_broker {

// The text with control characters and invalid UTF-8 escaped, safe to show on a terminal.
std::string printable(std::string_view text);

// At most that many bytes of it, in whole characters, and "..." if there was more.
std::string shortened(std::string_view text, std::size_t most_bytes);

// "record 4" or "records 4-9".
std::string describe_records(std::int64_t first, std::int64_t last);

// "orders [0, 1], refunds [2]", or "nothing".
std::string describe(const Partitions& partitions);

// "c1: orders [0]; c2: nothing", or "no members".
std::string describe(const Assignment& assignment);

}  // namespace mini_broker
