#include <algorithm>
#include <chrono>
#include <ostream>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <mini_broker/history.hpp>

#include "mini_broker/base/text.hpp"

namespace mini_broker {
namespace {

// An event, with the like ones that followed it folded in.
struct TimelineRow {
  Event event;
  std::int64_t first_offset = -1;  // Of a run of commits.
  std::chrono::microseconds last_time{};
};

// The steady flow of records. Anything else starts new rows.
bool is_flow(const Event& event) {
  using enum EventKind;
  return event.kind == appended || event.kind == delivered || event.kind == committed ||
         event.kind == processed || event.kind == acknowledged;
}

bool same_stream(const Event& one, const Event& other) {
  return one.kind == other.kind && one.partition == other.partition && one.topic == other.topic &&
         one.group == other.group && one.client == other.client && one.member == other.member &&
         one.owner == other.owner && one.reason == other.reason &&
         one.delivery_count == other.delivery_count;
}

bool continues(const Event& row, const Event& next) {
  return next.kind == EventKind::committed ? next.offset >= row.offset : next.first == row.last + 1;
}

std::vector<TimelineRow> fold(const std::vector<Event>& events) {
  constexpr std::size_t streams_searched = 64;
  std::vector<TimelineRow> rows;
  std::size_t flow_start = 0;
  for (const Event& event : events) {
    // `processed` says it again, and the assignment says who joined.
    if (event.kind == EventKind::processing || event.kind == EventKind::member_joined) continue;
    if (event.kind == EventKind::rebalance_phase) continue;
    const auto open = std::min(rows.size() - flow_start, is_flow(event) ? streams_searched : 0);
    const auto end = rows.rbegin() + static_cast<std::ptrdiff_t>(open);
    const auto row = std::find_if(rows.rbegin(), end, [&](const TimelineRow& earlier) {
      return same_stream(earlier.event, event);
    });
    if (row != end && continues(row->event, event)) {
      row->event.last = event.last;
      row->event.offset = event.offset;
      row->last_time = event.time;
      continue;
    }
    rows.push_back({event, event.offset, event.time});
    if (!is_flow(event)) flow_start = rows.size();
  }
  return rows;
}

// The end, the first missing permissions, and what surrounds the faults, from the first on.
std::vector<bool> rows_to_show(const std::vector<TimelineRow>& rows, std::size_t max_lines) {
  std::vector<bool> shown(rows.size());
  std::size_t budget = std::min(max_lines, rows.size());
  const auto show = [&](std::size_t index) {
    if (budget == 0 || index >= rows.size() || shown[index]) return;
    shown[index] = true;
    --budget;
  };
  const std::size_t kept_for_others = budget * 3 / 4;
  for (std::size_t i = 0; i < rows.size() && budget > kept_for_others; ++i) {
    if (rows[i].event.kind == EventKind::permission_denied) show(i);
  }
  constexpr std::size_t before = 3;
  constexpr std::size_t after = 6;
  for (std::size_t i = 0; i < rows.size() && budget > max_lines / 3; ++i) {
    if (rows[i].event.kind != EventKind::rule_fired && rows[i].event.kind != EventKind::action)
      continue;
    for (std::size_t near = i - std::min(i, before); near <= i + after; ++near) show(near);
  }
  for (std::size_t i = rows.size(); i > 0 && budget > 0; --i) show(i - 1);
  return shown;
}

double millis_in(std::chrono::microseconds time) {
  return static_cast<double>(time.count()) / 1000;
}

std::string line_of(const TimelineRow& row) {
  std::string text = describe(row.event);
  if (row.event.kind == EventKind::committed && row.first_offset != row.event.offset) {
    text += fmt::format(", in steps from {}", row.first_offset);
  }
  // The row stands at the time of its first event, but tells of its last.
  if (row.last_time - row.event.time >= std::chrono::seconds{2})
    text += fmt::format(", until {:.1f} ms", millis_in(row.last_time));
  return fmt::format("  {:>7.1f} ms  {}\n", millis_in(row.event.time), text);
}

// Puts each decoded record under the first row that has room for it.
class RecordLines {
 public:
  RecordLines(const std::vector<DecodedRecord>& records, std::size_t per_row)
      : records_(records), per_row_(per_row) {}

  std::string under(const Event& event) {
    if (!is_flow(event) || event.kind == EventKind::committed) return {};
    const TopicPartition partition{event.topic, event.partition};
    auto record = std::ranges::lower_bound(
        records_, std::tie(partition, event.first), {},
        [](const DecodedRecord& one) { return std::tie(one.partition, one.offset); });
    std::string lines;
    for (std::size_t count = 0; count < per_row_ && record != records_.end(); ++count, ++record) {
      if (record->partition != partition || record->offset > event.last) break;
      if (event.sequence > record->after && shown_.insert(&*record).second) lines += line(*record);
    }
    return lines;
  }

 private:
  static std::string line(const DecodedRecord& record) {
    constexpr std::size_t longest = 200;
    std::string text = fmt::format("{:16}record {}:", "", record.offset);
    if (!record.key.empty()) text += " key " + shortened(record.key, longest);
    if (!record.key.empty() && !record.value.empty()) text += ", value";
    if (!record.value.empty()) text += ' ' + shortened(record.value, longest);
    return text + '\n';
  }

  const std::vector<DecodedRecord>& records_;
  std::size_t per_row_;
  std::set<const DecodedRecord*> shown_;
};

}  // namespace

std::string timeline(const History& history, std::size_t max_lines) {
  const std::vector<TimelineRow> rows = fold(history.events);
  const std::vector<bool> shown = rows_to_show(rows, max_lines);
  std::string text;
  if (history.is_virtual && !rows.empty()) text += "  (in virtual time)\n";
  if (history.dropped > 0)
    text += fmt::format("  ... {} older events were dropped\n", history.dropped);
  constexpr std::size_t most_per_row = 3;
  RecordLines records(history.records,
                      std::clamp<std::size_t>(max_lines / (rows.size() + 1), 1, most_per_row));
  std::size_t hidden = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!shown[i]) ++hidden;
    if (hidden > 0 && (shown[i] || i + 1 == rows.size()))
      text += fmt::format("  ... {} more\n", std::exchange(hidden, 0));
    if (shown[i]) text += line_of(rows[i]) + records.under(rows[i].event);
  }
  return text.empty() ? "  nothing happened\n" : text;
}

std::ostream& operator<<(std::ostream& out, const History& history) {
  // Short, because gMock prints it in every failure, and the fixture prints the timeline once.
  return out << "a history of " << history.events.size() << " events";
}

}  // namespace mini_broker
