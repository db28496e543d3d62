#include "mini_broker/analysis/page/page_data.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/model/arguments.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker {
namespace {

// The latest, and before those only what the lanes need to show who owned what.
std::vector<const Event*> events_for_page(const History& history) {
  constexpr std::size_t most_recent = 200'000;
  constexpr std::size_t most_in_all = 220'000;
  std::vector<const Event*> kept;
  for (auto event = history.events.rbegin();
       event != history.events.rend() && kept.size() < most_in_all; ++event) {
    using enum EventKind;
    constexpr EventKind structural[] = {member_joined, member_left, rebalance_started,
                                        group_stable,  group_empty, leader_changed,
                                        rule_fired,    action};
    if (kept.size() < most_recent || std::ranges::count(structural, event->kind) != 0)
      kept.push_back(&*event);
  }
  std::ranges::reverse(kept);
  return kept;
}

json::Json write_described_event(const Event* event) {
  json::Json object = json::write_event(*event);
  // The page reads none of these, and they would be a fifth of its size.
  for (const char* field : {"topic_id", "api", "producer_id", "transactional_id"})
    object.erase(field);
  if (!event->topic.empty()) object.erase("connection");
  object["text"] = describe(*event);
  if (event->kind == EventKind::action) {
    const std::string client = Arguments(event->extra->term).text("client");
    if (!client.empty()) object["target"] = json::encode_name(client);
  }
  return object;
}

json::Json write_decoded_record(const DecodedRecord& record) {
  return {{"topic", record.partition.topic},
          {"partition", record.partition.partition},
          {"offset", record.offset},
          {"after", record.after},
          {"key", record.key},
          {"value", record.value}};
}

std::string described_report(const Report& report) {
  json::Json object = json::write_report(report);
  for (std::size_t index = 0; index < report.findings.size(); ++index) {
    json::Json& events = object["findings"][index]["events"] = json::Json::array();
    for (const Event& event : report.findings[index].events)
      events.push_back(write_described_event(&event));
  }
  return json::compact(object);
}

}  // namespace

std::string page_data(const History& history, const Snapshot& snapshot,
                      const std::optional<Report>& report, const PageText& text) {
  const std::vector<const Event*> events = events_for_page(history);
  return fmt::format(R"({{"title":{},"failures":{},"started_at_us":{},"taken_at_us":{},)"
                     R"("virtual":{},"snapshot":{},"report":{},"records":{},"events":{}}})",
                     json::prose_literal(text.title),
                     json::compact(json::write_prose(text.failures)), history.started_at.count(),
                     history.taken_at.count(), history.is_virtual, to_json(snapshot),
                     report ? described_report(*report) : "null",
                     json::list_text(history.records, write_decoded_record),
                     json::list_text(events, write_described_event));
}

}  // namespace mini_broker
