#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include <mini_broker/values.hpp>

namespace mini_broker::json {

constexpr std::size_t max_records_file_bytes = std::size_t{256} << 20;
constexpr std::size_t max_records_in_file = 2'000'000;

enum class LineForm {
  record,  // The record's form, which may also name a topic, and have any JSON as a key or value.
  value,   // The line itself is the value.
};

struct RecordLine {
  std::size_t number = 0;
  // Empty if the line names none.
  std::string topic;
  Message message;
};

// Hands each record of some JSON Lines to `take`. A UsageError, also one from there, names the
// line.
void read_record_lines(std::string_view text, LineForm form,
                       const std::function<void(RecordLine)>& take);

}  // namespace mini_broker::json
