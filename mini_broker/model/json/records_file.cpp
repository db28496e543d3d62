#include "mini_broker/model/json/records_file.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/source_text.hpp"
#include "mini_broker/base/json/syntax.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::json {
namespace {

// Written anew, a payload would lose the order of its keys and the digits of its numbers.
void keep_payloads_as_spelled(std::string_view line, Json& record) {
  for (const char* field : {"key", "value"}) {
    const auto found = record.find(field);
    if (found == record.end() || found->is_string() || found->is_null()) continue;
    *found = field_of(line, field);
  }
}

RecordLine read_record_line(std::size_t number, std::string_view line, LineForm form) {
  Json document = parse(line, {.one_line = true});
  if (form == LineForm::value) return {number, "", {.value = std::string(line)}};
  const Input input(document);
  const auto topic = input.find("topic");
  std::string name = topic ? topic->name() : "";
  document.erase("topic");
  keep_payloads_as_spelled(line, document);
  return {number, std::move(name), read_message(input)};
}

}  // namespace

void read_record_lines(std::string_view text, LineForm form,
                       const std::function<void(RecordLine)>& take) {
  constexpr std::string_view blanks = " \t\r";
  std::size_t records = 0;
  for (std::size_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line = line.substr(0, line.find_last_not_of(blanks) + 1);
    if (line.empty()) continue;
    line.remove_prefix(line.find_first_not_of(blanks));
    try {
      if (++records > max_records_in_file)
        throw UsageError(fmt::format("a file may hold at most {} records", max_records_in_file));
      take(read_record_line(number, line, form));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("line {}: {}", number, error.what()));
    }
  }
}

}  // namespace mini_broker::json
